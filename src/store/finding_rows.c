#include "store/finding_rows.h"

#define OF_FINDING(member) NUMBER_AS(finding_row, it.member, #member)
#define SAID(member) TEXT_AS(finding_row, it.member, #member)

static const struct field finding_fields[] = {
    TEXT(finding_row, rule),
    NAMED(finding_row, severity, severity_names),
    NUM(finding_row, step),
    NUM(finding_row, fatal),
    SAID(summary),
    TEXT_AS(finding_row, it.where, "location"),
    SAID(figure),
    SAID(subject),
    SAID(call_site),
    SAID(unknown),
    SAID(basis),
    {"stage_ids", FIELD_IDS, offsetof(struct finding_row, it.stage_ids)},
    OF_FINDING(repeats),
    OF_FINDING(cost_ms),
    OF_FINDING(saving_low_ms),
    OF_FINDING(saving_ms),
    OF_FINDING(saving_high_ms),
    OF_FINDING(saving_core_ms),
};

static const struct field fix_fields[] = {
    NUM(fix_row, finding),
    TEXT_AS(fix_row, it.id, "fix"),
    NAMED(fix_row, level, fix_level_names),
    NUM(fix_row, by_settings),
    NUM(fix_row, in_sql),
    TEXT_AS(fix_row, it.advice, "advice"),
    TEXT_AS(fix_row, it.text, "text"),
    TEXT_AS(fix_row, it.code, "code"),
    TEXT(fix_row, settings),
    TEXT_AS(fix_row, it.caution, "caution"),
};

void add_fields(field_vec *fields, const struct field *more, size_t count, size_t offset)
{
    for (size_t i = 0; i < count; i++) {
        vec_push(fields, more[i]);
        vec_last(fields)->offset += offset;
    }
}

void add_finding_fields(field_vec *fields, size_t offset)
{
    add_fields(fields, finding_fields, COUNT(finding_fields), offset);
}

void add_fix_fields(field_vec *fields, size_t offset)
{
    add_fields(fields, fix_fields, COUNT(fix_fields), offset);
}

struct finding_row finding_row_of(const struct finding *finding)
{
    return (struct finding_row){*finding, finding->rule->name, finding->severity, finding->rule->step, finding->fatal};
}

bool finding_row_finish(struct finding_row *row)
{
    row->it.rule = rule_named(row->rule);
    row->it.severity = (enum severity)row->severity;
    row->it.fatal = row->fatal == 1;
    return row->it.rule != NULL;
}

struct fix_row fix_row_of(struct arena *arena, const struct fix *fix, int64_t finding)
{
    return (struct fix_row){
        *fix, finding, fix->level, fix->by_settings, fix->in_sql, confs_text(fix_settings(fix, arena), "\n", arena)};
}

void fix_row_finish(struct arena *arena, struct fix_row *row)
{
    struct fix *fix = &row->it;
    fix->level = (enum fix_level)row->level;
    fix->by_settings = row->by_settings == 1;
    fix->in_sql = row->in_sql == 1;
    struct confs settings = confs_of_lines(row->settings, arena);
    for (size_t i = 0; i < MIN(settings.n, MOST_FIX_SETTINGS); i++)
        fix->settings.at[fix->settings.n++] = settings.at[i];
}

bool rows_put(const struct rows *rows, int64_t position, const void *item, struct error *err)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "REPLACE INTO %s (%s, position", rows->table, rows->owner_column);
    add_column_names(&sql, &rows->fields);
    buffer_put(&sql, ") VALUES (?, ?");
    buffer_repeat(&sql, ", ?", (int)rows->fields.n);
    buffer_put(&sql, ")");
    sqlite3_stmt *statement = db_prepare(rows->store, err, sql.at, "ii", rows->owner, position);
    for (size_t i = 0; statement && i < rows->fields.n; i++)
        bind_field(statement, (int)i + 3, &rows->fields.at[i], item);
    bool ok = statement && db_execute(rows->store, statement, err);
    sqlite3_finalize(statement);
    vec_free(&sql);
    return ok;
}

sqlite3_stmt *rows_select(const struct rows *rows, int64_t position, struct error *err)
{
    struct buffer sql = {0};
    buffer_put(&sql, "SELECT position");
    add_column_names(&sql, &rows->fields);
    buffer_printf(&sql, " FROM %s WHERE %s = ?1 AND (?2 IS NULL OR position = ?2) ORDER BY position, rowid",
                  rows->table, rows->owner_column);
    sqlite3_stmt *statement = db_prepare(rows->store, err, sql.at, "ii", rows->owner, position);
    vec_free(&sql);
    return statement;
}

bool rows_read(const struct rows *rows, sqlite3_stmt *row, void *item, struct arena *arena)
{
    return read_fields(row, 1, &rows->fields, item, NULL, arena, &(struct shared_texts){0});
}
