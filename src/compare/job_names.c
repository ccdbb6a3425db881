#include "compare/job_names.h"

#define CALENDAR_WORDS                                                                                                 \
    "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|september|october|" \
    "november|december|mon|tue|wed|thu|fri|sat|sun|monday|tuesday|wednesday|thursday|friday|saturday|sunday|utc|gmt|"  \
    "am|pm"

enum { LONG_NUMBER = 4, SHORTEST_ID = 5, UUID_GROUP = 4 };

static bool is_alphanumeric(char c)
{
    return is_word_char(c) && c != '_';
}

static bool is_calendar_word(struct slice word)
{
    char lower[sizeof "wednesday"] = "";
    for (size_t i = 0; word.n < sizeof lower && i < word.n; i++)
        lower[i] = (char)(word.at[i] | ' ');
    return *lower && is_any(lower, CALENDAR_WORDS);
}

/* How much of the word is the same in every run: all of "q72", "load" of "load20260301", and none of "x7k2p". */
static size_t steady_length(struct slice word, bool follows_variable, bool has_digits)
{
    size_t digits = 0;
    size_t switches = 0;
    for (size_t i = 0; i < word.n; i++) {
        digits += is_digit(word.at[i]);
        switches += i && is_digit(word.at[i]) != is_digit(word.at[i - 1]);
    }
    bool is_hex = strspn(word.at, "0123456789abcdefABCDEF") >= word.n;
    size_t letters = strcspn(word.at, "0123456789");
    if (digits == word.n || (has_digits && is_calendar_word(word)))
        return 0;
    if (follows_variable &&
        ((is_hex && word.n >= UUID_GROUP) || (digits && digits + 2 >= word.n && is_digit(*word.at))))
        return 0;
    if (digits && word.n >= SHORTEST_ID &&
        (is_hex || switches > 2 || (switches == 2 && (word.n == SHORTEST_ID || digits >= LONG_NUMBER))))
        return 0;
    return digits >= LONG_NUMBER ? letters : word.n;
}

const char *job_pattern(const char *name, struct arena *arena)
{
    struct buffer pattern = {0};
    size_t variable_end = 0; /* in the pattern, while only signs have followed it */
    bool has_digits = name && strpbrk(name, "0123456789");
    for (struct slice rest = slice_of(name); rest.n;) {
        struct slice word = {rest.at, 0};
        while (is_alphanumeric(word.at[word.n]))
            word.n++;
        size_t steady = word.n ? steady_length(word, variable_end > 0, has_digits) : 1;
        buffer_add(&pattern, rest.at, steady);
        if ((word.n && steady) || (unsigned char)*rest.at >= 0x80)
            variable_end = 0;
        if (steady < word.n && variable_end)
            pattern.at[pattern.n = variable_end] = '\0';
        else if (steady < word.n)
            buffer_put(&pattern, "*");
        variable_end = steady < word.n ? pattern.n : variable_end;
        rest = slice_from(rest, MAX(word.n, 1));
    }
    return buffer_finish(&pattern, arena);
}
