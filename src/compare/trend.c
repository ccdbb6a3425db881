#include "compare/trend.h"

#include "compare/job_names.h"
#include "spark/platform.h"
#include "stats/order.h"

static void judge(struct trend *trend, const struct trend *earlier, int64_t duration_ms)
{
    if (earlier->count < 3)
        return;
    int64_t sorted[TREND_LENGTH];
    memcpy(sorted, earlier->durations, sizeof sorted);
    sort_values(sorted, NULL, (size_t)earlier->count);
    trend->usual_ms = sorted[earlier->count / 2];
    struct span usual = {scale(trend->usual_ms, 0.75), scale(trend->usual_ms, 1.25)};
    /* A one-off must not hide the next fault. The last run counts anyway, so that a lasting change is marked once. */
    for (int i = 0; i < earlier->count; i++)
        if (!earlier->was_unusual[i] || i + 1 == earlier->count)
            usual = (struct span){MIN(usual.from, earlier->durations[i]), MAX(usual.to, earlier->durations[i])};
    trend->unusual = duration_ms < usual.from || duration_ms > usual.to;
}

static void add_run(struct trend *trend, int64_t duration_ms, bool was_unusual)
{
    trend->durations[trend->count] = duration_ms;
    trend->was_unusual[trend->count++] = was_unusual;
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
        uint64_t job = hash_string(job_pattern(run->name, arena));
        size_t before = map_get(&latest, job);
        if (before != NOT_FOUND) {
            const struct trend *earlier = &trends[before];
            judge(trend, earlier, run_duration_ms(run));
            for (int kept = earlier->count == TREND_LENGTH; kept < earlier->count; kept++)
                add_run(trend, earlier->durations[kept], earlier->was_unusual[kept]);
        }
        add_run(trend, run_duration_ms(run), trend->unusual);
        map_put(&latest, job, i);
    }
    map_free(&latest);
    return trends;
}
