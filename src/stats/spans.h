/* spans.h - sets of time intervals. */
#pragma once

#include "base/units.h"

struct span {
    int64_t from, to; /* `from` is inside and `to` is not */
};

typedef VEC(struct span) span_vec;

static inline int64_t span_length(struct span span)
{
    return known(span.from) && span.to > span.from ? span.to - span.from : 0;
}

/* The part of `span` inside `window`; empty, at the window's nearer edge, if there is none. */
static inline struct span span_within(struct span span, struct span window)
{
    int64_t from = CLAMP(span.from, window.from, window.to);
    return (struct span){from, CLAMP(span.to, from, window.to)};
}

static inline struct span span_moved(struct span span, int64_t by)
{
    return (struct span){span.from + by, span.to + by};
}

/* Sorts the spans and joins those that overlap or touch. Drops any that runs backwards or has an unknown end. */
void spans_merge(span_vec *spans);
int64_t spans_length(const span_vec *merged);
/* How much of `span` they cover. It looks only at those that reach into it. */
int64_t spans_cover(const span_vec *merged, struct span span);
