#include "stats/spans.h"

#include "stats/order.h"

static int by_start(const void *a, const void *b)
{
    return compare_values(((const struct span *)a)->from, ((const struct span *)b)->from);
}

void spans_merge(span_vec *spans)
{
    vec_sort(spans, by_start);
    size_t kept = 0;
    EACH (span, *spans) {
        if (!known(elapsed(span->from, span->to)))
            continue;
        if (kept && span->from <= spans->at[kept - 1].to)
            spans->at[kept - 1].to = MAX(spans->at[kept - 1].to, span->to);
        else
            spans->at[kept++] = *span;
    }
    spans->n = kept;
}

int64_t spans_length(const span_vec *merged)
{
    int64_t total = 0;
    EACH (span, *merged)
        total += span_length(*span);
    return total;
}
