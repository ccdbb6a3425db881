#include "base/error.h"

#include <stdio.h>

bool fail(struct error *err, const char *format, ...)
{
    /* Written apart, since err->text may be one of the values. */
    struct error made = {0};
    va_list values;
    va_start(values, format);
    vsnprintf(made.text, sizeof made.text, format, values);
    va_end(values);
    *err = made;
    return false;
}

bool fail_cancelled(struct error *err)
{
    *err = (struct error){.text = "cancelled", .cancelled = true};
    return false;
}

bool fail_within(struct error *err, const char *place)
{
    struct error within;
    fail(&within, "%s: %s", place, err->text);
    if (!err->cancelled)
        memcpy(err->text, within.text, sizeof err->text);
    return false;
}
