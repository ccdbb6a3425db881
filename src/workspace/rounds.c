#include "workspace/rounds.h"

#include "workspace/comparing.h"
#include "workspace/internal.h"

#include <assert.h>

/* As sessions store it: the kind, the query, the two times and the group. */
static const char *scope_text(struct arena *arena, const struct scope *scope)
{
    return arena_printf(arena, "%d %s %s %s %s", (int)scope->kind, ID(scope->query_id), ID(scope->time.from),
                        ID(MAX(scope->time.to, -1)), or_else(scope->group, ""));
}

static void restore_scope(struct context *context, const char *text)
{
    int64_t numbers[4];
    char *rest = NULL;
    EACH_OF (number, numbers) {
        *number = strtoll(text, &rest, 10);
        text = rest + (*rest == ' ');
    }
    struct scope scope = {
        (enum scope_kind)numbers[0], numbers[1], or_else(text, NULL), {numbers[2], numbers[3] < 0 ? NONE : numbers[3]}};
    struct error not_in_this_run;
    if (numbers[0] > SCOPE_RUN && numbers[0] <= SCOPE_TIME)
        context_narrow(context, scope, &not_in_this_run);
}

static void restore_kind(struct context *context, const char *id)
{
    for (int64_t kind = 0; kind < KIND_COUNT; kind++) {
        if (text_is(id, job_kind_names[kind]) && context->kind != kind) {
            context->kind = kind;
            context->stale = true;
        }
    }
}

bool round_open(struct context *context, int64_t session_id, struct tuning *tuning, struct arena *arena,
                struct error *err)
{
    if (!context_load(context, err) ||
        !tuning_open(tuning, context->workspace->store, session_id ? session_id : NONE, context->run, arena, err))
        return false;
    restore_kind(context, tuning_value(tuning, ASKED_KIND));
    if (!context->scope_restored && context->scope.kind == SCOPE_RUN && tuning_value(tuning, ASKED_SCOPE))
        restore_scope(context, tuning_value(tuning, ASKED_SCOPE));
    if (!context_refresh(context, err))
        return false;
    context->scope_restored = true;
    tuning_restate(tuning, context->diagnosis);
    return true;
}

struct context *round_open_at(struct workspace *workspace, const struct session *session, size_t position,
                              struct tuning *tuning, struct arena *arena, struct error *err)
{
    assert(position < session->rounds.n);
    int64_t run_id = session->rounds.at[position].run_id;
    struct context *context = known(run_id) ? workspace_context(workspace, run_id, err) : NULL;
    return context && round_open(context, session->id, tuning, arena, err) ? context : NULL;
}

/* A trial is a change to the best run before it, which need not be the last. */
static size_t position_before(const struct workspace *workspace, const struct tuning *tuning)
{
    trial_vec trials = session_trials(workspace, tuning->session, tuning->arena);
    size_t before = tuning->position - 1;
    EACH (trial, trials)
        for (size_t i = 0; trial->run_id == tuning->round->run_id && i < tuning->position; i++)
            before = tuning->session->rounds.at[i].run_id == trials.at[trial->base].run_id ? i : before;
    vec_free(&trials);
    return before;
}

struct comparison *round_compare_with_previous(struct context *context, const struct tuning *tuning,
                                               struct tuning *earlier, struct error *err)
{
    assert(tuning->session && tuning->position);
    context_hold(context);
    struct context *before = round_open_at(context->workspace, tuning->session,
                                           position_before(context->workspace, tuning), earlier, tuning->arena, err);
    struct comparison *comparison =
        before ? workspace_compare((struct compared_side){before}, (struct compared_side){context}, err) : NULL;
    context_release(context);
    return comparison;
}

bool round_save_scope(const struct context *context, struct tuning *tuning, struct error *err)
{
    const char *scope = scope_text(tuning->arena, &context->scope);
    return text_is(tuning_value(tuning, ASKED_SCOPE), scope) ||
           tuning_answer(tuning, (struct answer){ASKED_SCOPE, scope}, err);
}

trial_vec session_trials(const struct workspace *workspace, const struct session *session, struct arena *arena)
{
    return session ? store_trials_of(workspace->store, session->id, arena) : (trial_vec){0};
}
