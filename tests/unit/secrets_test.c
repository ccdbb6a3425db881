#include "logs.h"

#include "eventlog/redact.h"

static const struct {
    const char *before, *after; /* around the secret */
} leaks[] = {
    {"postgres://etl:", "@db.example.com/sales"},
    {"s3a://AKIA:a/b", "@bucket/path"},
    {"jdbc:mysql://db/sales?user=etl&password=", "&ssl=true"},
    {"jdbc:oracle:thin:etl/", "@db:1521"},
    {"SET fs.s3a.secret.key=", ""},
    {"set spark.my.token = '", "'"},
    {"OPTIONS (user 'etl', password '", "')"},
    {"job.py --api-key ", " --day 1"},
    {"-Djavax.net.ssl.trustStorePassword=", " -Xss4m"},
    {"{\"accessKey\": \"", "\"}"},
    {"Map(password -> ", " )"},
    {"OPTIONS (\n user \"etl\",\n password \"", "\"\n)"},
    {"OPTIONS (password\t'", "')"},
    {"OPTIONS (password  '", "')"},
    {"{\\\"password\\\":\\\"", "\\\"}"},
    {"api_key: ", "\nretries: 3"},
    {".option('password', '", "').load()"},
    {"CREATE USER etl IDENTIFIED BY '", "'"},
    {"<password>", "</password>"},
    {"https://", "@github.example.com/team/repo"},
    {"spark.redis.auth=", " spark.redis.port=6379"},
};

static const char *redacted(const char *text)
{
    struct buffer buffer = {0};
    buffer_add_redacted(&buffer, text);
    return buffer_finish(&buffer, &test_arena);
}

START_TEST(the_secret_goes_and_what_follows_stays)
{
    const char *text = redacted(text_of("%shunter2%s", leaks[_i].before, leaks[_i].after));
    ck_assert_msg(!contains(text, "hunter2") && ends_with(text, text_of(REDACTED "%s", leaks[_i].after)), "%s", text);
    ck_assert_str_eq(redacted(text), text);
}
END_TEST

START_TEST(a_private_key_goes_whole)
{
    const char *text =
        redacted("key -----BEGIN RSA PRIVATE KEY-----\nhunter2\nhunter2\n-----END RSA PRIVATE KEY----- failed");
    ck_assert_msg(!contains(text, "hunter2") && ends_with(text, " failed"), "%s", text);
}
END_TEST

static bool store_file_has(const char *part)
{
    struct slice file = read_file("store");
    for (size_t i = 0; i < file.n; i++)
        if (slice_starts(slice_from(file, i), part))
            return true;
    return false;
}

START_TEST(a_store_from_before_is_cleaned)
{
    write_file("store", plain_text_of(TESTS_FOLDER "/stores/2.sqlite.zst"));
    sql_directly("store", "UPDATE text SET text = text || ' IDENTIFIED BY ''hunter2'' '; UPDATE setting SET name = "
                          "'spark.redis.auth', value = 'hunter2' WHERE name = 'spark.app.name'");
    ck_assert(store_file_has("hunter2"));
    store_close(open_store("store"));
    ck_assert(store_file_has("IDENTIFIED BY") && !store_file_has("hunter2"));
}
END_TEST

START_TEST(innocent_text_is_untouched)
{
    static const char *const texts[] = {"hdfs://namenode:8020/user/a@b", "InvalidToken: it has expired",
                                        "spark.security.credentials.hive.enabled=false", "keys=[user_id#1]"};
    EACH_OF (text, texts)
        ck_assert_str_eq(redacted(*text), *text);
}
END_TEST

START_TEST(no_secret_reaches_the_store_file)
{
    struct script script =
        script_begin("spark.hadoop.fs.s3a.secret.key=hunter2\nspark.redaction.regex=(?i)mine\n"
                     "spark.MINE.value=hunter2\nspark.url=https://me:hunter2@host/\nspark.open=visible");
    script_query(&script, 0, "Scan JDBC|Scan jdbc://db?password=hunter2|@Location=ftp://me:hunter2@host/a", 5);
    script_job(&script, .at_ms = 10, .stages = "0",
               .settings = "spark.db.password=hunter2\nspark.job.description=SET my.token=hunter2");
    script_stage(&script, .at_ms = 10, .tasks = 1, .name = "load password=hunter2");
    script_task(&script, .at_ms = 10, .ms = 5,
                .reason = "'Reason':'ExceptionFailure','Class Name':'E','Description':'bad ftp://me:hunter2@host'");
    script_stage_end(&script, "bad secret=hunter2");
    script_job_end(&script, "bad secret=hunter2", 20);
    script_query_end(&script, "bad secret=hunter2", 20);
    write_file("log", script_text(&script));
    struct store *store = open_store("store");
    import_path(store, "log");
    store_close(store);

    ck_assert(store_file_has("visible") && !store_file_has("hunter2"));
}
END_TEST

SUITE(secrets, {the_secret_goes_and_what_follows_stays, COUNT(leaks)}, {a_private_key_goes_whole},
      {a_store_from_before_is_cleaned}, {innocent_text_is_untouched}, {no_secret_reaches_the_store_file})
