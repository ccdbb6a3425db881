#include "eventlog/tallies.h"

#include "base/units.h"

enum { MOST_TO_SEARCH = 48 };

size_t tallies_find(struct tallies *tallies, int64_t accumulator)
{
    if (tallies->next < tallies->all.n && tallies->all.at[tallies->next].accumulator == accumulator)
        return tallies->next;
    if (tallies->all.n > MOST_TO_SEARCH) {
        tallies->at = tallies->at ? tallies->at : xcalloc(1, sizeof *tallies->at);
        for (size_t i = tallies->at->n; i < tallies->all.n; i++)
            map_put(tallies->at, (uint64_t)tallies->all.at[i].accumulator, i);
        return map_get(tallies->at, (uint64_t)accumulator);
    }
    for (size_t i = 0; i < tallies->all.n; i++)
        if (tallies->all.at[i].accumulator == accumulator)
            return i;
    return NOT_FOUND;
}

size_t tallies_merge(struct tallies *tallies, struct tally more)
{
    size_t index = tallies_find(tallies, more.accumulator);
    if (index == NOT_FOUND) {
        index = tallies->all.n;
        vec_push(&tallies->all, (struct tally){.accumulator = more.accumulator});
    }
    struct tally *tally = &tallies->all.at[index];
    tally->total = add_known(tally->total, more.total);
    tally->largest = MAX(tally->largest, more.largest);
    tallies->next = index + 1;
    return index;
}

static void forget_places(struct tallies *tallies)
{
    if (tallies->at)
        map_free(tallies->at);
    free(tallies->at);
    tallies->at = NULL;
}

void tallies_clear(struct tallies *tallies)
{
    forget_places(tallies);
    tallies->all.n = 0;
}

void tallies_trim(struct tallies *tallies)
{
    forget_places(tallies);
    if (tallies->all.n < tallies->all.room)
        tallies->all.at = xresize(tallies->all.at, tallies->all.room = tallies->all.n, sizeof *tallies->all.at);
}

void tallies_free(struct tallies *tallies)
{
    forget_places(tallies);
    vec_free(&tallies->all);
}
