/* Text from a log stays text in every output. */
#include "members.h"
#include "user.h"

#define NASTY "=1+1|<img src=x>[a](b)\\u001b[2J\\u009b\xff`$(id)`\\n# h"

static void write_nasty_log(void)
{
    struct script script = {.job = NONE, .stage = NONE, .query = NONE};
    script_line(&script, "{'Event':'SparkListenerApplicationStart','App Name':'%s','Timestamp':1700000000000}", NASTY);
    script_executor(&script, "1", 1, 0);
    script_job(&script, .stages = "0", .settings = "spark.job.description=" NASTY);
    script_stage(&script, .tasks = 1, .name = NASTY);
    script_task(&script, .ms = 9000, .reason = "'Reason':'ExceptionFailure','Description':'" NASTY "'");
    script_stage_end(&script, NASTY);
    script_job_end(&script, NASTY, 9000);
    script_end(&script, 9000);
    write_file("log", script_text(&script));
}

static void assert_is_harmless_utf8(const char *text)
{
    assert_contains(text, "1+1");
    ck_assert(mbstowcs(NULL, text, 0) != (size_t)-1);
    ck_assert(!contains_any(text, "\x1b|\xc2\x9b"));
}

/* Without what is in fences, where nothing is markup. */
static const char *prose_of(const char *markdown)
{
    struct buffer prose = {0};
    bool fenced = false;
    struct slice line;
    for (struct slice rest = slice_of(markdown); slice_next(&rest, '\n', &line);) {
        fenced ^= starts_with(line.at, "```");
        if (!fenced)
            buffer_printf(&prose, "%.*s\n", (int)line.n, line.at);
    }
    return buffer_finish(&prose, &test_arena);
}

static const char *const commands[][3] = {
    {"report", "log"}, {"compare", "log", "log"}, {"guide", "log"}, {"sql", "SELECT name FROM runs", "log"}};

static const char *printed(int command, const char *format)
{
    const char *text = output_of("--format", format, commands[command][0], commands[command][1], commands[command][2]);
    assert_is_harmless_utf8(text);
    return text;
}

START_TEST(in_text_markdown_and_json)
{
    write_nasty_log();
    printed(_i, "text");
    const char *prose = prose_of(printed(_i, "markdown"));
    for (const char *at = prose; (at = strpbrk(at + 1, "<|["));)
        ck_assert_msg(at[-1] == '\\' || !starts_with_any(at, "<img|[a]("), "%.60s", at);
    ck_assert(!contains(prose, "1+1|") && !contains(prose, "\n# h"));
    cJSON *json = cJSON_Parse(printed(_i, "json"));
    ck_assert_ptr_nonnull(json);
    cJSON_Delete(json);
}
END_TEST

START_TEST(in_a_spreadsheet_and_on_screen)
{
    write_nasty_log();
    assert_contains(printed(3, "csv"), "'=1+1");
    user_opens("log", 120, 30);
    assert_is_harmless_utf8(user_sees());
    user_presses("2");
    assert_is_harmless_utf8(user_sees());
    user_quits();
}
END_TEST

START_TEST(in_sql)
{
    struct error err;
    struct store *store = open_store("store");
    int64_t id = import_path(store, SAMPLE_LOG);
    assert_ok(store_label(store, id, "x'; DROP TABLE run; --", &err), err);
    ck_assert_int_eq(store_find(store, "x'; DROP TABLE run; --"), id);
    ck_assert_int_eq(store_find(store, "' OR ''='"), NONE);
    store_close(store);
}
END_TEST

SUITE(escaping, {in_text_markdown_and_json, COUNT(commands)}, {in_a_spreadsheet_and_on_screen}, {in_sql})
