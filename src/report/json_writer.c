#include "report/json_writer.h"

#include "base/glyph.h"

#include <assert.h>
#include <math.h>

enum { SCHEMA = 1 };

static void put_string(FILE *out, const char *text, size_t longest)
{
    struct buffer escaped = {0};
    for (struct slice rest = slice_of(text); rest.n;) {
        wchar_t c = glyph_next(&rest);
        if (longest && escaped.n >= longest) {
            c = ELLIPSIS;
            rest.n = 0;
        }
        if (c == '"' || c == '\\' || c == '\n')
            buffer_printf(&escaped, "\\%c", c == '\n' ? 'n' : (char)c);
        else if (c <= 0xFFFF && glyph_visible(c) != c) /* JSON is also read on terminals */
            buffer_printf(&escaped, "\\u%04x", (unsigned)c);
        else
            buffer_add_glyph(&escaped, c);
    }
    fprintf(out, "\"%s\"", buffer_text(&escaped));
    vec_free(&escaped);
}

static void begin_value(struct json_writer *json, const char *key)
{
    assert(json->depth || !key);
    if (json->has_items)
        fputs(json->flat_from ? ", " : ",", json->out);
    if (json->depth && !json->flat_from)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    if (key) {
        put_string(json->out, key, 0);
        fputs(": ", json->out);
    }
    json->has_items = true;
}

static void open_bracket(struct json_writer *json, const char *key, char bracket, bool flat)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_items = false;
    if (flat && !json->flat_from)
        json->flat_from = json->depth;
}

static void close_bracket(struct json_writer *json, char bracket)
{
    assert(json->depth > 0);
    if (json->has_items && !json->flat_from)
        fprintf(json->out, "\n%*s", 2 * (json->depth - 1), "");
    fputc(bracket, json->out);
    if (json->flat_from == json->depth)
        json->flat_from = 0;
    json->has_items = true;
    if (--json->depth == 0)
        fputc('\n', json->out);
}

struct json_writer json_begin_document(FILE *out)
{
    struct json_writer json = {out};
    json_begin_object(&json, NULL);
    json_put_integer(&json, "schema", SCHEMA);
    return json;
}

void json_begin_object(struct json_writer *json, const char *key)
{
    open_bracket(json, key, '{', false);
}

void json_begin_row(struct json_writer *json, const char *key)
{
    open_bracket(json, key, '{', true);
}

void json_end_object(struct json_writer *json)
{
    close_bracket(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
    open_bracket(json, key, '[', false);
}

void json_end_array(struct json_writer *json)
{
    close_bracket(json, ']');
}

void json_put_integer(struct json_writer *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fputs(known(value) ? ID(value) : "null", json->out);
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.15g", value);
    else
        fputs("null", json->out);
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        put_string(json->out, text, json->longest_text);
    else
        fputs("null", json->out);
}

void json_put_money(struct json_writer *json, const char *key, int64_t millionths)
{
    begin_value(json, key);
    if (known(millionths))
        fprintf(json->out, "%.6f", (double)millionths / MILLION);
    else
        fputs("null", json->out);
}

void json_put_flag(struct json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void json_put_integers(struct json_writer *json, const char *key, const int64_t *values, size_t count)
{
    open_bracket(json, key, '[', true);
    for (size_t i = 0; i < count && (!json->longest_list || i < json->longest_list); i++)
        json_put_integer(json, NULL, values[i]);
    json_end_array(json);
}
