#include "compare/trend.h"

#include "compare/steps.h"

static void judge(struct trend *trend, const struct trend *earlier, int64_t duration_ms)
{
    int64_t sorted[TREND_LENGTH];
    memcpy(sorted, earlier->durations, sizeof sorted);
    sort_values(sorted, NULL, (size_t)earlier->count);
    if (earlier->count < 3)
        return;
    trend->usual_ms = sorted[earlier->count / 2];
    trend->unusual = duration_ms > MAX(sorted[earlier->count - 1], scale(trend->usual_ms, 1.25)) ||
                     duration_ms < MIN(sorted[0], scale(trend->usual_ms, 0.75));
}

struct trend *trends_of(const struct run_list *list, struct arena *arena)
{
    struct trend *trends = arena_alloc(arena, list->runs.n, sizeof *trends);
    struct map latest = {0};
    for (size_t i = list->runs.n; i--;) {
        const struct run_info *run = &list->runs.at[i];
        struct trend *trend = &trends[i];
        trend->usual_ms = NONE;
        if (!run->has_end || run_name_is_generic(run))
            continue;
        uint64_t job = shape_of(run->name);
        size_t before = map_get(&latest, job);
        if (before != NOT_FOUND) {
            const struct trend *earlier = &trends[before];
            judge(trend, earlier, run_duration_ms(run));
            trend->count = MIN(earlier->count, TREND_LENGTH - 1);
            memcpy(trend->durations, earlier->durations + earlier->count - trend->count,
                   (size_t)trend->count * sizeof(int64_t));
        }
        trend->durations[trend->count++] = run_duration_ms(run);
        map_put(&latest, job, i);
    }
    map_free(&latest);
    return trends;
}
