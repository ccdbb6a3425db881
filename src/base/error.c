#include "base/error.h"

#include <stdio.h>

bool fail(struct error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->text, sizeof err->text, format, values);
    va_end(values);
    err->cancelled = false;
    return false;
}

bool fail_cancelled(struct error *err)
{
    *err = (struct error){.text = "cancelled", .cancelled = true};
    return false;
}

bool fail_within(struct error *err, const char *place)
{
    struct error inner = *err;
    return inner.cancelled ? false : fail(err, "%s: %s", place, inner.text);
}
