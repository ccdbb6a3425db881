#include "eventlog/redact.h"

#include <pthread.h>

/* Looking no further than these keeps the time linear. */
enum { LONGEST_NAME = 160, LONGEST_LOGIN = 512, LONGEST_GAP = 80, LONG_WORD = 12 };

static const char *const secret_words[] = {
    "secret",           "password",   "passwd",        "passphrase",   "token",         "accesskey",  "apikey",
    "accountkey",       "privatekey", "encryptionkey", "sharedkey",    "authkey",       "credential", "authorization",
    "connectionstring", "azuresas",   "userinfo",      "amzsignature", "googsignature",
};

/* A bit for each letter that a word has. Few names have all of any word's, which spares searching them. */
static uint32_t letters_of_words[COUNT(secret_words)];

static uint32_t letter_bit(char letter)
{
    return UINT32_C(1) << (letter & 31);
}

static void note_letters(void)
{
    for (size_t i = 0; i < COUNT(secret_words); i++)
        for (const char *letter = secret_words[i]; *letter; letter++)
            letters_of_words[i] |= letter_bit(*letter);
}

bool is_secret_name(struct slice name)
{
    static pthread_once_t noted = PTHREAD_ONCE_INIT;
    pthread_once(&noted, note_letters);
    /* Letters alone are compared, so that access.key, ACCESS_KEY and accessKey are one word. */
    char letters[LONGEST_NAME + 1];
    uint32_t present = 0;
    size_t count = 0;
    for (size_t i = 0; i < name.n && count < LONGEST_NAME; i++) {
        if (is_word_char(name.at[i]) && name.at[i] != '_') {
            letters[count++] = (char)(name.at[i] | ' ');
            present |= letter_bit(name.at[i]);
        }
    }
    letters[count] = '\0';
    for (size_t i = 0; i < COUNT(secret_words); i++)
        if (!(letters_of_words[i] & ~present) && strstr(letters, secret_words[i]))
            return true;
    return text_is(letters, "sig") || text_is(letters, "auth") || slice_ends_caseless(name, ".auth") ||
           slice_ends_caseless(name, "_auth") || text_is(letters, "pass") || slice_ends_caseless(name, "pwd") ||
           slice_ends_caseless(name, "_pass") || slice_ends_caseless(name, ".pass");
}

static bool is_name_char(char c)
{
    return is_word_char(c) || c == '.' || c == '-';
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"' || c == '`';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Where the blanks before `at` start. In escaped JSON they are spelt \n and \t. */
static const char *before_blanks(const char *text, const char *at)
{
    const char *limit = at - MIN(at - text, LONGEST_GAP);
    while (at > limit &&
           (is_blank(at[-1]) || at[-1] == '\\' || (at - text > 1 && at[-2] == '\\' && strchr("ntr", at[-1]))))
        at--;
    return at;
}

/* The name that ends just before `sign`, as in `name=`, `name = ` or `"name":`. */
static struct slice name_before(const char *text, const char *sign)
{
    const char *end = before_blanks(text, sign);
    if (end > text && is_quote(end[-1]))
        end = before_blanks(text, end - 1);
    const char *start = end;
    while (start > text && end - start < LONGEST_NAME && is_name_char(start[-1]))
        start--;
    return (struct slice){start, (size_t)(end - start)};
}

/* `at` is a quote, or the backslashes that escape one. The value ends at a quote that is escaped alike. */
static struct slice quoted_at(const char *at)
{
    size_t escapes = strspn(at, "\\");
    const char *start = at + escapes + 1;
    const char *end = start;
    for (size_t run = 0; *end && *end != '\n'; run = *end++ == '\\' ? run + 1 : 0) {
        if (*end == at[escapes] && (escapes ? run == escapes : run % 2 == 0))
            return (struct slice){start, (size_t)(end - escapes - start)};
    }
    return (struct slice){start, (size_t)(end - start)};
}

static bool starts_quotation(const char *at)
{
    size_t escapes = 0;
    while (escapes < LONG_WORD && at[escapes] == '\\')
        escapes++;
    return is_quote(at[escapes]);
}

static struct slice value_at(const char *at)
{
    at += strspn(at, " \t");
    if (starts_quotation(at))
        return quoted_at(at);
    if (starts_with_any(at, REDACTED "|-----BEGIN"))
        return (struct slice){at, 0};
    size_t kept_whole = 0;
    /* ODBC puts braces around a value that holds a semicolon. */
    if (*at == '{')
        kept_whole = strcspn(at, "}\n");
    else if (starts_with_any(at, "Bearer |Basic "))
        kept_whole = strcspn(at, " ") + 1;
    return (struct slice){at, kept_whole + strcspn(at + kept_whole, " \t\r\n;&\"'")};
}

static size_t login_span(const char *at, const char *stops)
{
    size_t length = 0;
    while (length < LONGEST_LOGIN && !strchr(stops, at[length]))
        length++;
    return length;
}

/* The password of scheme://user:password@host, or the token of https://token@host, given what follows the slashes. */
static struct slice url_password(const char *authority, bool is_web)
{
    size_t login = login_span(authority, "@:/ \t\r\n\"'");
    if (is_web && authority[login] == '@' &&
        !memchr(authority + login + 1, '@', login_span(authority + login + 1, "/ \t\r\n\"'")))
        return (struct slice){authority, login};
    const char *colon = authority + login_span(authority, ":/ \t\r\n\"'");
    if (*colon != ':')
        return (struct slice){0};
    const char *password = colon + 1;
    size_t digits = 0;
    while (digits < sizeof "65535" && is_digit(password[digits]))
        digits++;
    if (digits && strchr("/;?,", password[digits]))
        return (struct slice){0};
    /* It ends at the last @ before the host's slash, and may hold slashes itself, as AWS keys do. */
    size_t length = login_span(password, "@ \t\r\n\"'");
    if (password[length] != '@')
        return (struct slice){0};
    length += login_span(password + length, "/,; \t\r\n\"'");
    while (password[--length] != '@')
        continue;
    return (struct slice){password, length};
}

/* Oracle's JDBC form is thin:user/password@host. */
static struct slice oracle_password(const char *user)
{
    const char *slash = user + login_span(user, "/@ ");
    size_t length = login_span(slash, "@ ");
    return *slash == '/' && slash[length] == '@' ? (struct slice){slash + 1, length - 1} : (struct slice){0};
}

static bool has_any(struct slice text, const char *letters)
{
    EACH (c, text)
        if (strchr(letters, *c))
            return true;
    return false;
}

/* In prose, as in "InvalidToken: it has expired" or "unexpected token: FROM", a colon assigns nothing. */
static bool is_prose(struct slice name, struct slice value)
{
    bool is_class =
        name.n && *name.at >= 'A' && *name.at <= 'Z' && has_any(slice_from(name, 1), "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    bool is_word = slice_ends_caseless(name, "token") || slice_ends_caseless(name, "credentials");
    bool is_key = has_any(name, "_-");
    bool looks_random = value.n >= LONG_WORD || has_any(value, "0123456789");
    return slice_ends_caseless(name, "exception") || slice_ends_caseless(name, "error") ||
           (!is_key && (is_class || is_word) && !looks_random);
}

static struct slice secret_after_colon(const char *text, const char *colon)
{
    struct slice name = name_before(text, colon);
    if (starts_with(colon, "://"))
        return url_password(colon + 3, slice_ends_caseless(name, "https") || slice_ends_caseless(name, "http"));
    if (slice_is(name, "thin"))
        return oracle_password(colon + 1);
    /* A schema has "api_key:string". */
    bool is_certain = (colon > text && is_quote(colon[-1])) || slice_ends_caseless(name, "password") ||
                      slice_ends_caseless(name, "authorization");
    if (!(is_certain || is_blank(colon[1]) || starts_quotation(colon + 1)) || !is_secret_name(name))
        return (struct slice){0};
    struct slice value = value_at(colon + 1);
    return is_certain || is_quote(value.at[-1]) || !is_prose(name, value) ? value : (struct slice){0};
}

/* SQL has (password 'secret') and IDENTIFIED BY 'secret', and code has option('password', 'secret'). */
static struct slice secret_in_quotes(const char *text, const char *quote)
{
    while (quote > text && quote[-1] == '\\')
        quote--;
    const char *end = before_blanks(text, quote);
    bool is_argument = end > text && end[-1] == ',';
    if (is_argument)
        end = before_blanks(text, end - 1);
    if (is_argument ? end == text || !is_quote(end[-1]) : end == quote)
        return (struct slice){0};
    struct slice name = name_before(text, end);
    struct slice earlier = {name.at - MIN(name.at - text, LONGEST_GAP), (size_t)MIN(name.at - text, LONGEST_GAP)};
    bool identifies = false;
    for (; name.n == strlen("by") && slice_ends_caseless(name, "by") && earlier.n && !identifies; earlier.n--)
        identifies = slice_ends_caseless(earlier, "identified");
    return identifies || is_secret_name(name) ? quoted_at(quote) : (struct slice){0};
}

/* XML has <password>secret</password>, and Hadoop's <name>password</name><value>secret</value>. */
static struct slice secret_in_element(const char *text, const char *close)
{
    struct slice name = name_before(text, close);
    if (name.at == text || name.at[-1] != '<')
        return (struct slice){0};
    const char *key_end = before_blanks(text, name.at - 1);
    if (slice_is(name, "value") && slice_ends_caseless((struct slice){text, (size_t)(key_end - text)}, "</name>"))
        name = name_before(text, key_end - strlen("</name>"));
    size_t length = is_secret_name(name) ? strcspn(close + 1, "<") : 0;
    return starts_with(close + 1 + length, "</") ? (struct slice){close + 1, length} : (struct slice){0};
}

/* What follows "-----BEGIN ... PRIVATE KEY-----". */
static struct slice key_after(const char *text, const char *dashes)
{
    const char *body = dashes + strlen("-----");
    struct slice before = {dashes - MIN(dashes - text, LONGEST_GAP), (size_t)MIN(dashes - text, LONGEST_GAP)};
    if (!slice_ends_caseless(before, "PRIVATE KEY") && !slice_ends_caseless(before, "PRIVATE KEY BLOCK"))
        return (struct slice){0};
    while (before.n && before.at[before.n - 1] != '-')
        before.n--;
    if (!starts_with(before.at + before.n, "BEGIN"))
        return (struct slice){0};
    const char *end = strstr(body, "-----END");
    return (struct slice){body, end ? (size_t)(end - body) : strlen(body)};
}

/* The value of "SET name=value" runs to the end of the statement. */
static struct slice assigned_value(const char *text, const char *sign)
{
    struct slice name = name_before(text, sign);
    if (!is_secret_name(name))
        return (struct slice){0};
    struct slice value = value_at(sign + 1);
    if (value.n && !is_quote(value.at[-1]) &&
        slice_ends_caseless((struct slice){text, (size_t)(name.at - text)}, "set "))
        value.n += strcspn(value.at + value.n, "\r\n");
    return value;
}

/* The secret, if any, that the punctuation at `sign` introduces. */
static struct slice secret_after(const char *text, const char *sign)
{
    if (*sign == ':')
        return secret_after_colon(text, sign);
    if (*sign == '=')
        return sign[1] == '=' ? (struct slice){0} : assigned_value(text, sign);
    if (starts_with(sign, "->") && is_secret_name(name_before(text, sign)))
        return value_at(sign + 2);
    /* A plan shows SET as "SetCommand (key,Some(value))". */
    if (starts_with(sign, ",Some(") && is_secret_name(name_before(text, sign)))
        return (struct slice){sign + 6, strcspn(sign + 6, "\n")};
    if (is_quote(*sign))
        return secret_in_quotes(text, sign);
    if (*sign == '>')
        return secret_in_element(text, sign);
    if (starts_with(sign, "-----"))
        return key_after(text, sign);
    /* A command line has "--password value". */
    if (starts_with(sign, "--") && (sign == text || sign[-1] == ' ')) {
        struct slice flag = {sign, strcspn(sign, " =")};
        if (sign[flag.n] == ' ' && is_secret_name(flag))
            return value_at(sign + flag.n);
    }
    return (struct slice){0};
}

void buffer_add_redacted(struct buffer *buffer, const char *text)
{
    const char *copied = text;
    for (const char *sign = text; *(sign += strcspn(sign, "=:,->'\""));) {
        struct slice secret = secret_after(text, sign++);
        if (!secret.at || !secret.n || secret.at < copied || slice_is(secret, "true") || slice_is(secret, "false"))
            continue;
        buffer_add(buffer, copied, (size_t)(secret.at - copied));
        buffer_put(buffer, REDACTED);
        sign = copied = secret.at + secret.n;
    }
    buffer_put(buffer, copied);
}

const char *redacted_setting(const char *key, const char *value)
{
    return is_secret_name(slice_of(key)) && !is_any(value, "true|false") ? REDACTED : value;
}
