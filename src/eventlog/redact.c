#include "eventlog/redact.h"

enum { LONGEST_NAME = 160 };

bool is_secret_name(struct slice name)
{
    /* Letters alone are compared, so that access.key, ACCESS_KEY and accessKey are one word. */
    char letters[LONGEST_NAME + 1] = "";
    size_t count = 0;
    for (size_t i = 0; i < name.n && count < LONGEST_NAME; i++)
        if (is_word_char(name.at[i]) && name.at[i] != '_')
            letters[count++] = (char)(name.at[i] | ' ');
    return contains_any(letters, "secret|password|passwd|passphrase|token|accesskey|apikey|accountkey|privatekey|"
                                 "encryptionkey|sharedkey|credential|authorization|connectionstring|azuresas|"
                                 "userinfo|amzsignature") ||
           is_any(letters, "pwd|sig|pass") || ends_with(letters, "pwd");
}

static bool is_name_char(char c)
{
    return is_word_char(c) || c == '.' || c == '-';
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"' || c == '`';
}

/* The name that ends just before `sign`, as in `name=`, `name = ` or `"name":`. */
static struct slice name_before(const char *text, const char *sign)
{
    const char *end = sign;
    while (end > text && sign - end < 3 && (end[-1] == ' ' || is_quote(end[-1])))
        end--;
    const char *start = end;
    while (start > text && end - start < LONGEST_NAME && is_name_char(start[-1]))
        start--;
    return (struct slice){start, (size_t)(end - start)};
}

static struct slice value_at(const char *at)
{
    at += strspn(at, " ");
    if (is_quote(*at))
        return (struct slice){at + 1, strcspn(at + 1, (char[]){*at, '\n', '\0'})};
    if (starts_with(at, REDACTED))
        return (struct slice){at, 0};
    return (struct slice){at, strcspn(at, " \t\r\n;&\"'")};
}

/* The password of scheme://user:password@host, given what follows the slashes. */
static struct slice url_password(const char *authority)
{
    size_t length = strcspn(authority, "/ \t\r\n\"'");
    while (length && authority[length - 1] != '@')
        length--;
    const char *colon = memchr(authority, ':', length);
    return colon ? (struct slice){colon + 1, length - (size_t)(colon - authority) - 2} : (struct slice){0};
}

/* The secret, if any, that the punctuation at `sign` introduces. */
static struct slice secret_after(const char *text, const char *sign)
{
    if (starts_with(sign, "://"))
        return url_password(sign + 3);
    /* Oracle's JDBC form is thin:user/password@host. */
    if (*sign == ':' && sign - text >= 4 && starts_with(sign - 4, "thin:")) {
        size_t user = strcspn(sign, "/@ ");
        size_t password = strcspn(sign + user, "@ ");
        if (sign[user] == '/' && sign[user + password] == '@')
            return (struct slice){sign + user + 1, password - 1};
    }
    bool arrow = starts_with(sign, "->");
    bool assigns = arrow || (*sign == '=' && sign[1] != '=') || (*sign == ':' && sign > text && sign[-1] == '"');
    if (assigns && is_secret_name(name_before(text, sign)))
        return value_at(sign + (arrow ? 2 : 1));
    /* A plan shows SET as "SetCommand (key,Some(value))". */
    if (starts_with(sign, ",Some(") && is_secret_name(name_before(text, sign)))
        return (struct slice){sign + 6, strcspn(sign + 6, "\n")};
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
    for (const char *sign = text; *(sign += strcspn(sign, "=:,-"));) {
        struct slice secret = secret_after(text, sign++);
        if (!secret.n || slice_is(secret, "true") || slice_is(secret, "false"))
            continue;
        buffer_add(buffer, copied, (size_t)(secret.at - copied));
        buffer_put(buffer, REDACTED);
        sign = copied = secret.at + secret.n;
    }
    buffer_put(buffer, copied);
}
