/* Logs behind a History Server or in a bucket. tests/servers/ does the same against real ones. */
#include "server.h"
#include "user.h"

#include "remote/remote.h"

#include <sys/stat.h>

#define APP "local-1798216245011"
#define API "/api/v1/applications"
#define CONFIG ".config/sparktop/config"
#define OK "200 OK"
#define ABOUT_APP                                                                                                      \
    "{\"id\":\"" APP "\",\"name\":\"nightly load\",\"attempts\":[{\"startTimeEpoch\":1798216245011,\"duration\":9000," \
    "\"sparkUser\":\"etl\",\"completed\":true}]}"

static struct slice zipped_log(void)
{
    write_archive("logs.zip", (struct entry[]){{APP, sample_in_codec(1)}, {0}});
    return read_file("logs.zip");
}

static struct server *history_server(void)
{
    struct server *server = server_start();
    server_answers(server, API, OK, slice_of("[" ABOUT_APP "]"));
    server_answers(server, API "/" APP, OK, slice_of(ABOUT_APP));
    server_answers(server, API "/" APP "/logs", OK, zipped_log());
    return server;
}

static void assert_reports_the_sample(const char *run)
{
    ck_assert_str_eq(output_of("report", run), output_of("report", "--store", ":memory:", (SAMPLE_LOG)));
}

static void assert_refused(const char *run, const char *cause)
{
    struct outcome_of_command outcome = user_runs("report", run);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, cause);
}

START_TEST(the_address_of_any_page_names_its_application)
{
    static const struct {
        const char *pasted, *base, *app, *attempt;
    } cases[] = {
        {"http://h:18080", "http://h:18080"},
        {"https://h/gateway/default/spark3history/?page=2", "https://h/gateway/default/spark3history"},
        {"http://h/history/app-1/jobs/", "http://h", "app-1"},
        {"HTTP://h/history/application_1_2/2/stages/stage/?id=3#x", "http://h", "application_1_2", "2"},
        {"http://h/history/history/spark-9f/SQL/execution/?id=1", "http://h/history", "spark-9f"},
        {"http://h:8088/proxy/application_1_2/", "http://h:8088", "application_1_2"},
        {"http://h:8088/cluster/app/application_1_2", "http://h:8088", "application_1_2"},
        {"http://me:pw@h/x/api/v1/applications/app-1/1/logs", "http://h/x", "app-1", "1"},
    };
    EACH_OF (it, cases) {
        struct history_address address;
        struct error err;
        assert_ok(history_parse(&(struct remote){0}, it->pasted, &address, &test_arena, &err), err);
        ck_assert_str_eq(address.base, it->base);
        ck_assert_pstr_eq(address.app, it->app);
        ck_assert_pstr_eq(address.attempt, it->attempt);
    }
}
END_TEST

START_TEST(a_finished_run_is_fetched_once)
{
    struct server *server = history_server();
    assert_reports_the_sample(server_url(server, "/history/" APP "/jobs/"));
    const char *heard = server_heard(server);
    assert_reports_the_sample(server_url(server, "/history/" APP "/stages/stage/?id=1"));
    assert_reports_the_sample(APP);
    ck_assert_str_eq(server_heard(server), heard);
}
END_TEST

START_TEST(a_configured_server_is_asked_only_for_an_id)
{
    struct server *server = history_server();
    write_file(CONFIG, slice_of(text_of("history.server = %s\nhistory.token = t0ken\n", server_url(server, "/"))));
    output_of("report", "@planted/spill-before.zstd");
    assert_refused("no-such-file", "no-such-file");
    ck_assert_str_eq(server_heard(server), "");
    assert_reports_the_sample(APP);
    assert_contains(server_heard(server), "Authorization: Bearer t0ken");

    struct server *other = server_start();
    assert_refused(server_url(other, "/history/app-7/"), "has no application app-7");
    ck_assert(!contains(server_heard(other), "t0ken"));
}
END_TEST

START_TEST(credentials_stay_with_their_host)
{
    struct server *front = server_start();
    struct server *back = history_server();
    server_answers(front, API "/" APP, "302 Found\r\nLocation: /moved", slice_of(""));
    server_answers(front, "/moved", OK, slice_of(ABOUT_APP));
    server_answers(front, API "/" APP "/logs", text_of("307 Go\r\nLocation: %s", server_url(back, API "/" APP "/logs")),
                   slice_of(""));
    setenv("SPARKTOP_HEADER", "X-Key: hunter2", true);
    const char *url = text_of("http://me:hunter2@%s", server_url(front, "/history/" APP) + strlen("http://"));
    ck_assert(!contains(output_of("report", url, "--format", "json"), "hunter2"));
    assert_contains(strstr(server_heard(front), "GET /moved"), "X-Key: hunter2");
    assert_contains(server_heard(front), "Authorization: Basic bWU6aHVudGVyMg==");
    assert_contains(server_heard(back), "GET " API);
    ck_assert(!contains_any(server_heard(back), "hunter2|Authorization"));
    ck_assert(!contains(output_of("sql", "SELECT * FROM runs", "--format", "csv"), "hunter2"));
}
END_TEST

START_TEST(netrc_and_proxies_work_as_for_curl)
{
    struct server *server = history_server();
    write_file(".netrc", slice_of("machine 127.0.0.1 login me password hunter2\n"));
    assert_reports_the_sample(server_url(server, "/history/" APP));
    assert_contains(server_heard(server), "Authorization: Basic bWU6aHVudGVyMg==");

    struct server *proxy = server_start();
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    setenv("http_proxy", server_url(proxy, ""), true);
    assert_refused(server_url(server, "/history/app-7"), "404");
    assert_contains(server_heard(proxy), text_of("GET %s", server_url(server, API "/app-7")));
}
END_TEST

START_TEST(a_failed_download_names_its_cause)
{
    static const char empty_zip[22] = "PK\5\6";
    const struct {
        const char *head;
        struct slice body;
        const char *cause;
    } cases[] = {
        {OK, slice_of("<html>Sign in</html>"), "login page"},
        {"403 Forbidden", slice_of("no"), "refused access (403)"},
        {"401 Unauthorized", slice_of("no"), ".netrc"},
        {"500 Oops", slice_of("no"), "failed on its side (500)"},
        {OK "\r\nContent-Length: 999999", zipped_log(), "cut short"},
        {OK, {empty_zip, sizeof empty_zip}, "running driver"},
        {"302 Found\r\nLocation: logs", slice_of(""), "redirects without end"},
        {"302 Found\r\nLocation: file:///etc/passwd", slice_of(""), "Unsupported protocol"},
        {NULL, slice_of(""), "timed out"},
    };
    struct server *server = history_server();
    write_file(CONFIG, slice_of(cases[_i].head ? "" : "history.timeout = 1s\n"));
    server_answers(server, API "/" APP "/logs", cases[_i].head, cases[_i].body);
    assert_refused(server_url(server, "/history/" APP), cases[_i].cause);
    ck_assert_str_eq(output_of("sql", "SELECT count(*) AS n FROM runs", "--format", "csv"), "n\n0\n");
}
END_TEST

START_TEST(a_server_is_listed_and_imported_by_date_and_name)
{
    struct server *server = history_server();
    const char *url = server_url(server, "/");
    assert_contains(output_of(url), "nightly load");
    assert_contains(user_runs("import", url, "--name", "weekly").err, "no finished application");
    assert_contains(user_runs("import", url, "--until", "2026-01-01").err, "no finished application");
    assert_contains(output_of("import", url, "--name", "NIGHT", "--since", "2026-01-01"), "Imported run 1");
    assert_contains(server_heard(server), "minDate=");
}
END_TEST

START_TEST(the_console_picks_from_a_servers_list)
{
    struct server *server = history_server();
    user_opens(NULL, 100, 24);
    user_presses(text_of(":open_%s Enter", server_url(server, "/")));
    assert_sees("nightly load");
    user_presses("/night Enter Enter");
    assert_sees("The run is healthy");
    user_quits();
}
END_TEST

static void install_tool(void)
{
    write_file("bin/aws", slice_of("#!/bin/sh\necho \"$2 $3\" >>calls\np=bucket/${3#s3://b/}\n"
                                   "if [ \"$2\" = ls ]; then ls -p \"$p\" | sed 's/^/2026-01-01 10:00:00 12 /'\n"
                                   "else cat \"$p\"; fi\n"));
    chmod("bin/aws", S_IRWXU);
    setenv("PATH", "bin:/usr/bin:/bin", true);
}

START_TEST(a_bucket_holds_a_log_a_rolling_folder_or_many)
{
    install_tool();
    struct paths parts = paths_matching(SAMPLE_FOLDER "/*");
    EACH (part, parts)
        write_file(text_of("bucket/logs/eventlog_v2_" APP "/%s", base_name(*part)), read_file(*part));
    write_file("bucket/logs/app-2", read_file(LOGS "planted/spill-before.zstd"));
    write_file("bucket/a b;$(touch ran)", sample_in_codec(2));
    assert_reports_the_sample("s3a://b/logs/eventlog_v2_" APP);
    write_file("calls", slice_of(""));
    assert_reports_the_sample("s3a://b/logs/eventlog_v2_" APP "/");
    ck_assert_str_eq(read_file("calls").at, "");
    assert_reports_the_sample("s3://b/a b;$(touch ran)");
    ck_assert(stat("ran", &(struct stat){0}) != 0);
    output_of("import", "s3://b/logs");
    ck_assert_str_eq(output_of("sql", "SELECT count(*) AS n FROM runs", "--format", "csv"), "n\n2\n");
    assert_refused("s3://b/absent", "No such file");
}
END_TEST

START_TEST(the_config_file_adds_a_tool_and_a_missing_one_is_named)
{
    write_file("far/" APP, sample_in_codec(0));
    write_file(CONFIG, slice_of("tool.lake = cp far/{path} {to}\ntool.gs = no-such-gsutil cat {url}\n"));
    assert_reports_the_sample("lake://any/" APP);
    assert_refused("gs://b/log", "no-such-gsutil");
    setenv("PATH", "/nowhere", true);
    assert_refused("dbfs:/cluster-logs/x", "databricks");
}
END_TEST

SUITE(remote, {the_address_of_any_page_names_its_application}, {a_finished_run_is_fetched_once},
      {a_configured_server_is_asked_only_for_an_id}, {credentials_stay_with_their_host},
      {netrc_and_proxies_work_as_for_curl}, {a_failed_download_names_its_cause, 9},
      {a_server_is_listed_and_imported_by_date_and_name}, {the_console_picks_from_a_servers_list},
      {a_bucket_holds_a_log_a_rolling_folder_or_many}, {the_config_file_adds_a_tool_and_a_missing_one_is_named})
