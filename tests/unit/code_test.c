/* The user's own lines, beside what they led to. */
#include "user.h"

#include <sys/stat.h>
#include <unistd.h>

/* One task of eight takes far longer, on far more data. */
static void write_log(const char *stage_name)
{
    struct script script = script_begin(NULL);
    script_executor(&script, "1", 8, 0);
    script_job(&script, .at_ms = 1000, .stages = "0");
    script_stage(&script, .at_ms = 1000, .tasks = 8, .name = stage_name);
    script_task(&script, .count = 7, .at_ms = 1000, .ms = 2000, .metric[TASK_SHUFFLE_READ_BYTES] = 10 * MIB);
    script_task(&script, .at_ms = 1000, .ms = 90000, .metric[TASK_SHUFFLE_READ_BYTES] = 900 * MIB);
    script_stage_end(&script, NULL);
    script_job_end(&script, NULL, 91000);
    script_end(&script, 92000);
    write_file("log", script_text(&script));
}

static const char *here(const char *name)
{
    return text_of("%s/%s", getenv("HOME"), name);
}

#define CODE "import os\r\nurl = 'jdbc:postgresql://db/shop?password=hunter2'\r\nrows = df.collect()\r\n"

START_TEST(a_logged_file_is_shown_but_never_stored)
{
    write_file("etl.py", slice_of(CODE));
    write_log(text_of("collect at %s:3", here("etl.py")));
    const char *report = output_of("report", "log", "--store", "store");
    assert_contains(report, "3 ▸ rows = df.collect()\n");
    ck_assert(contains(report, "jdbc:postgresql") && !contains(report, "hunter2"));
    ck_assert(!contains(output_of("report", "log", "--format", "json"), "df.collect()"));
    ck_assert(!contains(output_of("report", "log", "--format", "markdown"), "df.collect()"));
    struct slice store = read_file("store");
    for (size_t i = 0; i < store.n; i++)
        if (slice_starts(slice_from(store, i), "df.collect()"))
            ck_abort_msg("the store has a line of the source");
}
END_TEST

START_TEST(source_finds_the_file_whose_path_is_most_alike)
{
    write_file("repo/old/etl.py", slice_of("1\n2\nwrong = 1\n"));
    write_file("repo/jobs/etl.py", slice_of(CODE));
    write_log("collect at /cluster/jobs/etl.py:3");
    ck_assert(!contains(output_of("report", "log"), "df.collect()"));
    assert_contains(output_of("report", "log", "--source", "repo", "--format", "markdown"), "df.collect()");
    write_file("repo/copy/jobs/etl.py", slice_of(CODE));
    ck_assert(!contains(output_of("report", "log", "--source", "repo"), "df.collect()"));
    assert_contains(user_runs("report", "log", "--source", "log").err, "--source takes a folder");
}
END_TEST

START_TEST(only_source_files_are_read)
{
    static const char *const named[] = {"secrets.txt", "link.py", "pipe.py"};
    write_file("secrets.txt", slice_of("private\n"));
    ck_assert(symlink("secrets.txt", "link.py") == 0 && mkfifo("pipe.py", 0600) == 0);
    write_log(text_of("collect at %s:1", here(named[_i])));
    const char *report = output_of("report", "log", "--source", ".");
    ck_assert(contains(report, named[_i]) && !contains(report, "private"));
}
END_TEST

START_TEST(the_edit_key_names_the_file_and_line_or_says_why_not)
{
    write_log(text_of("collect at %s:3", here("etl.py")));
    user_opens("log", 80, 24);
    user_presses("E");
    assert_sees("--source DIR");
    user_quits();
    write_file("etl.py", slice_of(CODE));
    struct console *console = user_opens("log", 80, 24);
    user_presses("E");
    ck_assert(ends_with(console->to_edit.path, "/etl.py") && *console->to_edit.path == '/' &&
              console->to_edit.line == 3);
    user_quits();
}
END_TEST

static bool logged_a_line(const struct analysis *analysis, int64_t stage_id)
{
    const struct stage *stage = run_stage(analysis->run, stage_id, NONE);
    const struct job *job = stage ? run_job(analysis->run, stage->job_id) : NULL;
    const struct query *query = job ? run_query(analysis->run, job->query_id) : NULL;
    return job && (contains(stage->name, ".py:") || contains(job->call_site, ".py:") ||
                   (query && contains(query->description, ".py:")));
}

START_TEST(a_finding_has_a_line_if_any_of_its_stages_jobs_or_queries_logged_one)
{
    struct paths logs = paths_matching(LOGS "[acp]*/*.zstd");
    int checked = 0;
    EACH (path, logs) {
        struct run *run = run_of_path(*path);
        struct analysis *analysis = analysis_new(run, NULL, NULL);
        const struct diagnosis *diagnosis = diagnose(analysis, NULL);
        EACH (finding, diagnosis->findings) {
            EACH (id, finding->stage_ids) {
                checked += logged_a_line(analysis, *id);
                if (!finding->call_site && logged_a_line(analysis, *id))
                    ck_abort_msg("%s in %s", finding->rule->name, *path);
            }
        }
        analysis_free(analysis);
        run_free(run);
    }
    ck_assert_int_gt(checked, 20);
}
END_TEST

SUITE(code, {a_logged_file_is_shown_but_never_stored}, {source_finds_the_file_whose_path_is_most_alike},
      {only_source_files_are_read, 3}, {the_edit_key_names_the_file_and_line_or_says_why_not},
      {a_finding_has_a_line_if_any_of_its_stages_jobs_or_queries_logged_one})
