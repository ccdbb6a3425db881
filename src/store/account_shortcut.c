/* The account is all numbers: its totals, and then each of its lists as a length and the items. */
#include "store/account_shortcut.h"

#include "analysis/stages.h"
#include "store/shortcuts.h"

#include <assert.h>

static const size_t totals[] = {
    offsetof(struct account, active_ms),  offsetof(struct account, busy_slot_ms),
    offsetof(struct account, slot_ms),    offsetof(struct account, core_ms),
    offsetof(struct account, most_slots), offsetof(struct account, most_executors),
};

static void put(struct buffer *bytes, int64_t number)
{
    pack_varint(bytes, (uint64_t)number);
}

static int64_t take(struct unpacker *bytes)
{
    return (int64_t)unpack_varint(bytes);
}

void account_keep(struct store *store, const struct analysis *analysis)
{
    assert(analysis->scope.kind == SCOPE_RUN);
    const struct account *account = &analysis->account;
    struct buffer bytes = {0};
    EACH_OF (offset, totals)
        put(&bytes, *(const int64_t *)(const void *)((const char *)account + *offset));
    EACH_OF (ms, account->ms)
        put(&bytes, *ms);
    for (size_t i = 0; i < analysis->run->stages.n; i++) {
        put(&bytes, analysis->stages[i].wall_ms);
        put(&bytes, analysis->stages[i].slots);
        pack_varint(&bytes, stage_likeness(analysis, &analysis->run->stages.at[i]));
    }
    pack_varint(&bytes, account->load.n);
    EACH (step, account->load) {
        uint32_t busy = 0;
        memcpy(&busy, &step->busy, sizeof busy);
        put(&bytes, step->at_ms);
        put(&bytes, busy);
        put(&bytes, step->slots);
    }
    shortcut_compress(&bytes);
    shortcut_keep(store, (struct shortcut){SHORTCUT_ACCOUNT, &analysis->run->info}, &bytes);
}

static void unpack_account(struct unpacker *bytes, struct analysis *analysis)
{
    struct account *account = &analysis->account;
    EACH_OF (offset, totals)
        *(int64_t *)(void *)((char *)account + *offset) = take(bytes);
    EACH_OF (ms, account->ms)
        *ms = take(bytes);
    for (size_t i = 0; i < analysis->run->stages.n; i++) {
        analysis->stages[i].wall_ms = take(bytes);
        analysis->stages[i].slots = take(bytes);
        analysis->stages[i].likeness = unpack_varint(bytes);
    }
    for (size_t left = unpack_count(bytes, bytes->rest.n); left; left--) {
        struct load_step step = {take(bytes)};
        uint32_t busy = (uint32_t)take(bytes);
        memcpy(&step.busy, &busy, sizeof busy);
        step.slots = (int32_t)take(bytes);
        vec_push(&account->load, step);
    }
}

struct analysis *analysis_recall(struct store *store, const struct run *run, struct cancel_token *cancel)
{
    struct buffer kept = {0};
    struct unpacker bytes = shortcut_recall(store, (struct shortcut){SHORTCUT_ACCOUNT, &run->info}, &kept);
    struct analysis *analysis = bytes.damaged ? NULL : analysis_without_account(run, NULL, cancel);
    if (analysis) {
        account_frame(analysis);
        unpack_account(&bytes, analysis);
    }
    vec_free(&kept);
    if (unpacked_whole(&bytes))
        return analysis;
    analysis_free(analysis);
    return NULL;
}
