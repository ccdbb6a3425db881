#include "spark/stand_ins.h"

#include "base/assets.h"
#include "spark/errors.h"
#include "spark/expressions.h"

#include <strings.h>

#define SQL_WORDS                                                                                                      \
    "select|from|where|group|by|order|having|limit|join|inner|left|right|full|outer|cross|on|using|and|or|not|in|is|"  \
    "null|as|with|union|all|distinct|case|when|then|else|end|insert|into|overwrite|create|table|view|merge|update|"    \
    "delete|set|values|over|partition|between|like|exists|asc|desc"
/* Printed in plans and call sites, though sparktop never looks for them. */
#define OTHER_WORDS                                                                                                    \
    "Batched|DataFilters|InMemoryFileIndex|paths|struct|bigint|int|string|double|decimal|boolean|timestamp|date|"      \
    "array|"                                                                                                           \
    "map|FIRST|LAST|EqualTo|GreaterThan|GreaterThanOrEqual|LessThan|LessThanOrEqual|In|Or|And|Not|isFinalPlan|"        \
    "SinglePartition|RoundRobinPartitioning|WindowSpec|lambda|TID|MiB|GiB|KiB|saveAsTable|save|foreach|"               \
    "foreachPartition|reduceByKey|mapPartitions|flatMap"
#define LIBRARY_FRAMES "org.apache.|java.|javax.|jdk.|sun.|scala.|py4j.|io.netty."

/* Made by the build from the strings of this folder's files. It ends in NULL. */
extern const char *const spark_words[];

static bool is_letter(char c)
{
    return (is_word_char(c) && !is_digit(c)) || (unsigned char)c >= 0x80;
}

/* Of the word that the text starts with; 0 for a sign. */
static size_t word_length(struct slice text)
{
    size_t n = 0;
    while (n < text.n && (is_digit(*text.at) ? is_digit(text.at[n]) : is_letter(text.at[n])))
        n++;
    return n;
}

static void add_words(struct map *words, struct slice text, size_t value)
{
    for (size_t n = 0; text.n; text = slice_from(text, MAX(n, 1))) {
        n = word_length(text);
        uint64_t key = hash_text((struct slice){text.at, n});
        if (n && !is_digit(*text.at) && (map_get(words, key) == NOT_FOUND || map_get(words, key) < value))
            map_put(words, key, value);
    }
}

static bool has(const struct map *words, struct slice word)
{
    return map_get(words, hash_text(word)) != NOT_FOUND;
}

struct disguise disguise_new(uint64_t key)
{
    struct disguise disguise = {key};
    for (const char *const *word = spark_words; *word; word++)
        add_words(&disguise.own_words, slice_of(*word), 0);
    add_words(&disguise.own_words, slice_of(OTHER_WORDS), 0);
    add_words(&disguise.own_words, slice_of(asset_find("src/spark", "functions", ".txt")->text), 0);
    for (size_t i = 0; i < known_error_count; i++) {
        add_words(&disguise.error_words, slice_of(known_errors[i].classes), 0);
        add_words(&disguise.error_words, slice_of(known_errors[i].phrases), 0);
    }
    return disguise;
}

void disguise_free(struct disguise *disguise)
{
    map_free(&disguise->own_words);
    map_free(&disguise->error_words);
    map_free(&disguise->names);
}

void note_names(struct disguise *disguise, struct slice text, enum name_kind kind)
{
    add_words(&disguise->names, text, kind);
}

/* A number's is a number, so that repeats of a query still look alike. Its leading zero gives it away. */
static void add_stand_in(struct buffer *out, const struct disguise *disguise, struct slice word)
{
    enum { LETTERS = 5, ALPHABET = 26, NUMBERS = 100000 };
    static const char *const prefixes[NAME_KIND_COUNT] = {"x", "val", "host", "user", "col", "table"};
    uint64_t hash = hash_pair(hash_pair(disguise->key, hash_text(word)), disguise->key);
    size_t kind = map_get(&disguise->names, hash_text(word));
    if (is_digit(*word.at)) {
        buffer_printf(out, "0%05u", (unsigned)(hash % NUMBERS));
        return;
    }
    buffer_printf(out, "%s_", prefixes[kind < NAME_KIND_COUNT ? kind : NAME_OF_ANYTHING]);
    for (int i = 0; i < LETTERS; i++, hash /= ALPHABET)
        buffer_printf(out, "%c", (char)('a' + hash % ALPHABET));
}

/* A word, with what surrounds it. */
struct place {
    struct slice word;
    const char *text, *after; /* the whole text, and the rest of it */
    struct slice token;       /* the run of letters, digits, dots, dashes and slashes that it is in */
    bool quoted;
    int depth;
};

static char char_before(const struct place *place)
{
    return (char)(place->word.at > place->text ? place->word.at[-1] : ' ');
}

static bool follows(const struct place *place, const char *text)
{
    return slice_ends_caseless((struct slice){place->text, (size_t)(place->word.at - place->text)}, text);
}

static bool is_in_path(const struct place *place)
{
    return memchr(place->token.at, '/', place->token.n) != NULL;
}

/* "12", "0.5" or "512m", but not an address or a part of a name. */
static bool is_plain_number(struct slice token)
{
    token.n -= token.n && token.at[token.n - 1] == '.';
    token = slice_from(token, slice_starts(token, "-"));
    size_t whole = strspn(token.at, "0123456789");
    size_t digits =
        whole + (token.at[whole] == '.' && whole + 1 < token.n ? 1 + strspn(token.at + whole + 1, "0123456789") : 0);
    return whole && digits + 3 >= token.n && !memchr(token.at + digits, '.', token.n - MIN(digits, token.n)) &&
           !memchr(token.at, '-', token.n);
}

static bool keeps_number(const struct disguise *disguise, const struct place *place, enum text_form form)
{
    struct slice stem = {place->word.at, 0};
    for (; stem.at > place->token.at && is_letter(stem.at[-1]); stem.n++)
        stem.at--;
    /* As in sha2, py4j and k8s. */
    if (form >= FORM_KEY && stem.n && has(&disguise->own_words, stem) && !has(&disguise->names, stem) && !place->quoted)
        return !is_in_path(place) || place->word.n == 1;
    if (form == FORM_MESSAGE || form == FORM_VALUE || form == FORM_KEY)
        return (char_before(place) == ':' && !place->quoted) || (is_plain_number(place->token) && !place->quoted);
    if (form < FORM_PLAN)
        return false;
    return (form == FORM_OPERATOR && is_plain_number(place->token)) || char_before(place) == '#' ||
           follows(place, "id=") || starts_with_any(place->after, " paths| more fields") ||
           slice_is_any(place->token, "0|1") || (form == FORM_SHUFFLE && *place->after == ')' && place->depth == 1);
}

static bool is_sql_word(struct slice word)
{
    struct slice each;
    for (struct slice rest = slice_of(SQL_WORDS); slice_next(&rest, '|', &each);)
        if (each.n == word.n && strncasecmp(each.at, word.at, word.n) == 0)
            return true;
    return false;
}

/* The build splits Spark's words at underscores. */
static bool is_sparks(const struct disguise *disguise, struct slice word)
{
    bool all = word.n > 0;
    struct slice part;
    for (struct slice rest = word; all && rest.n && slice_next(&rest, '_', &part);)
        all = !part.n || has(&disguise->own_words, part) || has(&disguise->own_words, word);
    bool is_planners = *word.at == '_' || slice_starts(word, "spark_") || slice_starts(word, "partial_") ||
                       slice_starts(word, "merge_") || slice_starts(word, "finalmerge_") || slice_is(word, "plan_id") ||
                       (*word.at >= 'A' && *word.at <= 'Z');
    return has(&disguise->own_words, word) || has(&disguise->error_words, word) || (all && is_planners);
}

static bool keeps_word(const struct disguise *disguise, const struct place *place, enum text_form form)
{
    struct slice word = place->word;
    bool is_name = has(&disguise->names, word);
    bool is_call =
        *place->after == '(' || (is_digit(*place->after) && place->after[strspn(place->after, "0123456789")] == '(');
    if (form == FORM_NAME || form == FORM_VALUE)
        return form == FORM_VALUE && is_plain_number(place->token);
    if (form == FORM_STATEMENT)
        return !place->quoted && (is_sql_word(word) || (is_call && is_sparks(disguise, word)));
    if (form == FORM_KEY)
        return is_sparks(disguise, word);
    bool is_extension = char_before(place) == '.' && slice_is_any(word, "py|scala|java|gz|parquet|csv|json|orc|zip");
    if (is_in_path(place))
        return is_extension || slice_is_any(word, "pyspark|python|lib|packages|site|part") ||
               starts_with(place->after, ":/");
    if (char_before(place) != ' ' && is_digit(char_before(place)) && is_plain_number(place->token))
        return true;
    if (!is_sparks(disguise, word))
        return false;
    if (form == FORM_MESSAGE && place->quoted)
        return is_extension;
    if (form == FORM_MESSAGE)
        return !is_name || is_extension || has(&disguise->error_words, word) || starts_with(place->after, " at ") ||
               slice_is_any(word, "at|line|File|batch|id");
    /* A name that is also Spark's word stays only where Spark's own would stand. */
    bool is_column =
        place->after[strspn(place->after, "0123456789")] == '#' || (*place->after == ':' && place->after[1] != ' ');
    return !is_name ||
           (!is_column && (is_call || place->word.at == place->text || starts_with_any(place->after, "=[|: ") ||
                           (follows(place, "Scan ") && *place->after == ' ')));
}

static bool is_token_char(char c)
{
    return is_word_char(c) || c == '.' || c == '-' || c == '/' || (unsigned char)c >= 0x80;
}

/* An apostrophe opens a quotation only at the start of a word. */
static void pass_sign(struct place *place, const char *at, char *quote)
{
    bool opens = !*quote && strchr("'\"`", *at) && (at == place->text || !is_word_char(at[-1]));
    if (opens || *at == *quote || *at == '\n')
        *quote = (char)(opens ? *at : '\0');
    place->quoted = *quote != '\0';
    place->depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
}

/* Of "(Dataset.scala:12)"; 0 for any other text. */
static size_t frame_file_length(const char *text)
{
    size_t name = 1;
    while (*text == '(' && is_word_char(text[name]))
        name++;
    size_t length = name + strspn(text + name, ".scalajv:0123456789");
    return *text == '(' && starts_with_any(text + name, ".scala|.java") && text[length] == ')' ? length + 1 : 0;
}

/* Of the longest phrase of that known error that starts in the word; it ends the same way in any log. */
static size_t phrase_length(const struct known_error *error, struct slice word)
{
    struct slice phrase;
    size_t capitals = strspn(word.at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    for (struct slice rest = slice_of(error ? error->phrases : NULL); rest.n && slice_next(&rest, '|', &phrase);) {
        /* One may be the end of an error class, as "_DATETIME]" is. */
        size_t start = *phrase.at == '_' ? capitals : 0;
        if (phrase.n && strncmp(word.at + start, phrase.at, phrase.n) == 0)
            return start + phrase.n;
    }
    return 0;
}

/* Of what is Spark's as a whole at that place: a library's class or frame, an error's phrase, or a function. */
static size_t sparks_length(const struct place *place, enum text_form form, const struct known_error *error)
{
    const char *at = place->word.at;
    bool starts_token = !place->quoted && at == place->token.at;
    size_t length = 0;
    if (form == FORM_MESSAGE && starts_token && starts_with_any(at, LIBRARY_FRAMES)) {
        length = strcspn(at, " \n:(,;");
        return length + frame_file_length(at + length);
    }
    while (starts_token && form >= FORM_STATEMENT && is_word_char(at[length]))
        length++;
    return length && at[length] == '(' && is_built_in((struct slice){at, length}) ? length
                                                                                  : phrase_length(error, place->word);
}

void add_disguised(struct buffer *out, const struct disguise *disguise, const char *text, enum text_form form)
{
    struct place place = {.text = text, .token = {text, 0}};
    char quote = '\0';
    const struct known_error *error = form == FORM_MESSAGE ? read_error(text).known : NULL;
    for (struct slice rest = slice_of(text); rest.n; rest = slice_from(rest, place.word.n)) {
        if (rest.at >= place.token.at + place.token.n) {
            place.token = (struct slice){rest.at, 0};
            while (is_token_char(rest.at[place.token.n]))
                place.token.n++;
        }
        place.word = (struct slice){rest.at, word_length(rest)};
        place.after = rest.at + place.word.n;
        size_t sparks = sparks_length(&place, form, error);
        bool kept = sparks || !place.word.n || (is_digit(*rest.at) ? keeps_number : keeps_word)(disguise, &place, form);
        if (sparks || !place.word.n) {
            place.word.n = MAX(sparks, 1);
            for (size_t i = 0; i < place.word.n; i++)
                pass_sign(&place, rest.at + i, &quote);
        }
        if (kept)
            buffer_add(out, place.word.at, place.word.n);
        else
            add_stand_in(out, disguise, place.word);
    }
}
