#include "analysis/leases.h"

void leases_note(struct leases *leases, int64_t at_ms, int64_t tasks)
{
    int64_t wanted = divide_up(MAX(tasks, leases->allocation.least_slots), leases->slots_each);
    for (; leases->needed < wanted; leases->needed++) {
        if (leases->needed == (int64_t)leases->since_ms.n)
            vec_push(&leases->since_ms, at_ms);
        int64_t *since_ms = &leases->since_ms.at[leases->needed];
        leases->executor_ms = add_known(leases->executor_ms, CLAMP(at_ms - *since_ms, 0, leases->allocation.idle_ms));
        *since_ms = at_ms;
    }
    for (; leases->needed > wanted; leases->needed--) {
        int64_t *since_ms = &leases->since_ms.at[leases->needed - 1];
        leases->executor_ms = add_known(leases->executor_ms, MAX(at_ms - *since_ms, 0));
        *since_ms = at_ms;
    }
}

int64_t leases_close(struct leases *leases, int64_t end_ms)
{
    leases->allocation.least_slots = 0;
    leases_note(leases, end_ms, 0);
    leases_note(leases, end_ms, (int64_t)leases->since_ms.n * leases->slots_each);
    vec_free(&leases->since_ms);
    return scale(leases->executor_ms, (double)leases->slots_each);
}
