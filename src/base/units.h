/* units.h - quantities that may be unknown, and how people read and write them. */
#pragma once

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

/* What a log did not record. It is never zero: it shows as "-", and is null in JSON and SQL. */
#define NONE INT64_MIN

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define NS_PER_MS INT64_C(1000000)
#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
/* Sums stop here, which leaves room to add or scale a few of them without overflow. */
#define LARGEST_SUM (INT64_C(1) << 58)

static inline bool known(int64_t value)
{
    return value != NONE;
}

static inline int64_t or_zero(int64_t value)
{
    return known(value) ? value : 0;
}

/* The sum of whichever are known; NONE if neither is. */
static inline int64_t add_known(int64_t a, int64_t b)
{
    if (!known(a) || !known(b))
        return known(a) ? a : b;
    return MIN(a + b, LARGEST_SUM);
}

static inline int64_t min_known(int64_t a, int64_t b)
{
    return known(a) && (!known(b) || a < b) ? a : b;
}

/* NONE unless both ends are known and in order. */
static inline int64_t elapsed(int64_t from_ms, int64_t to_ms)
{
    return known(from_ms) && known(to_ms) && to_ms >= from_ms ? to_ms - from_ms : NONE;
}

/* part / whole, or 0 where that has no meaning. */
static inline double ratio(int64_t part, int64_t whole)
{
    return known(part) && whole > 0 ? (double)part / (double)whole : 0;
}

/* value x factor, rounded, and held within LARGEST_SUM. */
static inline int64_t scale(int64_t value, double factor)
{
    double scaled = (double)value * factor;
    if (!known(value) || isnan(scaled))
        return NONE;
    return (int64_t)(CLAMP(scaled, (double)-LARGEST_SUM, (double)LARGEST_SUM) + copysign(0.5, scaled));
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

enum unit {
    UNIT_TEXT,
    UNIT_ID, /* a number that names something: no separators */
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_MS,
    UNIT_NS,
    UNIT_CHANGE_MS, /* with its sign */
    UNIT_PERCENT,
    UNIT_DATE, /* epoch ms, shown in local time */
    UNIT_FLAG,
    UNIT_MONEY, /* in millionths, and exported as a decimal */
};

#define MILLION INT64_C(1000000)

/* Returned by value, so `.text` lasts until the end of the calling expression. */
struct label {
    char text[32];
};

struct label format_value(enum unit unit, int64_t value);
/* For an axis: without a last part that is zero, so "2s" and "5m" in place of "2.0s" and "5m00s". */
struct label format_round(enum unit unit, int64_t value);
/* To about two figures, for estimates and narrow columns: "18s", "5.2B". */
struct label format_rough(enum unit unit, int64_t value);
struct label format_share(double share);   /* 0.314 is "31%" */
struct label format_factor(double factor); /* 3.14 is "3.1x" */
/* Of core time or memory time, to at least two figures: "0.0083", "1,250". */
struct label format_hours(int64_t ms);
/* The shortest exact form that Spark accepts, such as "64m". */
struct label format_spark_size(int64_t bytes);

#define MS(ms) (format_value(UNIT_MS, ms).text)
#define CHANGE(ms) (format_value(UNIT_CHANGE_MS, ms).text)
#define BYTES(bytes) (format_value(UNIT_BYTES, bytes).text)
#define NUMBER(count) (format_value(UNIT_COUNT, (int64_t)(count)).text)
#define ID(id) (format_value(UNIT_ID, (int64_t)(id)).text)
#define ROUGH_MS(ms) (format_rough(UNIT_MS, ms).text)
#define ROUGH_NUMBER(count) (format_rough(UNIT_COUNT, count).text)
#define SHARE(share) (format_share(share).text)
#define FACTOR(factor) (format_factor(factor).text)

/* "128g", "128GB" and "128 GiB" alike, in powers of 1024 as in Spark. A bare number is in `bare` bytes. */
bool parse_bytes(const char *text, int64_t bare, int64_t *bytes);
/* "500ms", "3s", "5min", "1h30m". A bare number is in `bare_ms`. */
bool parse_duration(const char *text, int64_t bare_ms, int64_t *ms);
/* A clock that never runs backwards, for pacing progress and refreshes. */
int64_t monotonic_ms(void);
