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

int64_t spans_cover(const span_vec *merged, struct span span)
{
    size_t first = 0;
    for (size_t end = merged->n; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (merged->at[middle].to <= span.from)
            first = middle + 1;
        else
            end = middle;
    }
    int64_t total = 0;
    for (size_t i = first; i < merged->n && merged->at[i].from < span.to; i++)
        total += span_length(span_within(span, merged->at[i]));
    return total;
}
