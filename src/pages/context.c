#include "pages/context.h"

#include "rules/digest.h"
#include "store/follow.h"
#include "store/resolve.h"
#include "store/shortcuts.h"

#include <time.h>

static struct context *context_new(struct host *host, struct run *run)
{
    struct context *context = xcalloc(1, sizeof *context);
    *context = (struct context){host, run, .kind = NONE, .stale = run != NULL};
    return context;
}

void attachment_clear(struct attachment *attachment)
{
    if (attachment->state)
        attachment->free(attachment->state);
    attachment->state = NULL;
}

static struct follower *owner_of(const struct context *context)
{
    return context->follower ? context->follower : context->given_up;
}

static void context_free(struct context *context)
{
    if (!context)
        return;
    attachment_clear(&context->comparison);
    attachment_clear(&context->sql);
    attachment_clear(&context->sizing);
    study_free(context->study);
    run_free(owner_of(context) ? follow_close(owner_of(context)) : context->run);
    map_free(&context->toggled);
    arena_free(&context->arena);
    free(context);
}

static void study_afresh(struct context *context)
{
    context->study = study_new(context->run, &context->scope, &context->host->pace);
    if (known(context->kind))
        context->study->kind = (enum job_kind)context->kind;
    context->diagnosis = diagnose(context->study, context->host->thresholds);
}

/* A smaller run is studied in a few milliseconds. A followed one is worth it only at first, when its log may be that of
 * a dead driver and never grow. */
static bool is_worth_a_digest(const struct context *context)
{
    enum { LEAST_ITEMS = 10000 };
    const struct run *run = context->run;
    return context->scope.kind == SCOPE_RUN && !known(context->kind) && !(owner_of(context) && context->generation) &&
           known(run->info.id) && (size_t)run->info.task_count + run->nodes.n >= LEAST_ITEMS;
}

static void study_by_digest(struct context *context)
{
    struct store *store = context->host->store;
    struct thresholds limits = context->host->thresholds ? *context->host->thresholds : thresholds_default();
    struct shortcut digest = {SHORTCUT_DIGEST, &context->run->info,
                              hash_text((struct slice){(const char *)limits.of, sizeof limits.of})};
    struct buffer bytes = {0};
    context->study =
        digest_restore(context->run, shortcut_recall(store, digest, &bytes), &context->host->pace, &context->diagnosis);
    vec_free(&bytes);
    if (context->study)
        return;
    study_afresh(context);
    if (context->host->pace.stopped)
        return;
    digest_save(context->study, context->diagnosis, &bytes);
    shortcut_keep(store, digest, &bytes);
}

/* Leaves no study if it is cancelled. */
static void study_again(struct context *context)
{
    (is_worth_a_digest(context) ? study_by_digest : study_afresh)(context);
    if (!context->host->pace.stopped)
        return;
    study_free(context->study);
    context->study = NULL;
    context->diagnosis = NULL;
}

bool context_refresh(struct context *context)
{
    if (!context->stale)
        return true;
    if (context->studied.outgrown) {
        study_free(context->study);
        context->study = NULL;
    }
    struct study *earlier = context->study;
    struct diagnosis *earlier_diagnosis = context->diagnosis;
    study_again(context);
    bool finished = context->study != NULL;
    if (finished) {
        study_free(earlier);
        context->studied.scope = context->scope;
        context->studied.kind = context->kind;
        context->studied.outgrown = false;
        context->generation++;
    } else if (earlier) {
        context->study = earlier;
        context->diagnosis = earlier_diagnosis;
        context->scope = context->studied.scope;
        context->kind = context->studied.kind;
        buffer_printf(&context->host->notes, "Cancelled. This is still %s, judged as a %s job.\n",
                      scope_label(&context->scope, &context->arena), job_kind_names[earlier->kind]);
    }
    context->stale = !context->study;
    return finished;
}

void host_begin_work(struct host *host)
{
    host->pace = (struct pace){host->progress};
}

bool host_end_work(struct host *host)
{
    bool finished = !host->pace.stopped;
    host->pace = (struct pace){0};
    return finished;
}

bool context_narrow(struct context *context, struct scope scope, struct error *err)
{
    if (!scope_check(context->run, &scope, err))
        return false;
    context->scope = scope;
    context->scope.group = scope.group ? context_keep(context, scope.group) : NULL;
    context->stale = true;
    return true;
}

int64_t context_now_ms(const struct context *context)
{
    return MAX(run_span(context->run).to, context->follower ? (int64_t)time(NULL) * SECOND_MS : 0);
}

const char *context_keep(struct context *context, const char *text)
{
    return arena_printf(&context->arena, "%s", text);
}

bool context_is_toggled(const struct context *context, uint64_t key)
{
    return map_get(&context->toggled, key) != NOT_FOUND;
}

void context_toggle(struct context *context, uint64_t key)
{
    if (context_is_toggled(context, key))
        map_remove(&context->toggled, key);
    else
        map_put(&context->toggled, key, 0);
}

struct context *host_adopt(struct host *host, struct run *run)
{
    vec_push(&host->contexts, context_new(host, run));
    return *vec_last(&host->contexts);
}

/* The latest, since a log that has grown is adopted again under its old id. */
static struct context *find_context(const struct host *host, int64_t run_id)
{
    for (size_t i = host->contexts.n; i--;)
        if (host->contexts.at[i]->run->info.id == run_id)
            return host->contexts.at[i];
    return NULL;
}

static struct context *follow(struct host *host, const char *path, struct error *err)
{
    struct follower *follower = follow_open(host->store, path, host->progress, err);
    if (!follower)
        return NULL;
    struct context *context = host_adopt(host, follow_run(follower));
    context->follower = follower;
    host_poll(host);
    return context;
}

static bool is_still_written(const struct host *host, const struct run *run)
{
    return run && host->follows && !run->info.has_end && run->info.source && is_worth_following(run->info.source);
}

struct context *host_context(struct host *host, int64_t run_id, struct error *err)
{
    if (!run_id)
        return host->bare = host->bare ? host->bare : context_new(host, NULL);
    struct context *open = find_context(host, run_id);
    struct run *run = open ? NULL : store_load(host->store, run_id, host->progress, err);
    host->pace.stopped |= host->pace.progress && !open && !run && err->cancelled;
    if (is_still_written(host, run)) {
        open = follow(host, run->info.source, err);
        if (open && open->run->info.id == run_id) {
            run_free(run);
            return open;
        }
    }
    return run ? host_adopt(host, run) : open;
}

struct context *host_open(struct host *host, const char *word, struct error *err)
{
    if (host->follows && names_input(word) && is_worth_following(word))
        return follow(host, word, err);
    struct imported found = {0};
    struct context *context = NULL;
    bool ok = store_resolve(host->store, word, host->progress, &found, err);
    if (ok && is_still_written(host, found.newest))
        context = follow(host, found.newest->info.source, err);
    else if (ok)
        context = found.newest ? host_adopt(host, store_load_newest(host->store, &found, err))
                               : host_context(host, found.newest_id, err);
    if (context && found.run_ids.n > 1)
        buffer_printf(&host->notes, "%s holds %s runs; this is the newest, run %s, and %s lists all\n", word,
                      NUMBER(found.run_ids.n), ID(found.newest_id), host->follows ? "L" : "`sparktop runs`");
    if (ok && host->follows)
        imported_add_problems_in_brief(&found, &host->notes);
    else if (ok)
        buffer_put(&host->notes, buffer_text(&found.problems));
    imported_free(&found);
    return context;
}

bool host_is_following(const struct host *host)
{
    EACH (context, host->contexts)
        if ((*context)->follower)
            return true;
    return false;
}

bool host_poll(struct host *host)
{
    bool changed = false;
    EACH (each, host->contexts) {
        struct context *context = *each;
        struct error err = {0};
        enum follow_news news = context->follower ? follow_poll(context->follower, host->progress, &err) : FOLLOW_SAME;
        if (news == FOLLOW_FAILED) {
            context->why_given_up = context_keep(context, err.text);
            context->given_up = context->follower;
            buffer_printf(&host->notes, "no longer following the log: %s\n", err.text);
        }
        if (news == FOLLOW_ENDED)
            context->run = follow_close(context->follower);
        if (news == FOLLOW_ENDED || news == FOLLOW_FAILED)
            context->follower = NULL;
        context->stale |= news != FOLLOW_SAME;
        context->studied.outgrown |= news != FOLLOW_SAME;
        changed |= news != FOLLOW_SAME;
    }
    return changed;
}

bool host_save(struct host *host, struct error *err)
{
    EACH (context, host->contexts)
        if (owner_of(*context) && !follow_save(owner_of(*context), host->progress, err))
            return false;
    return true;
}

void host_free(struct host *host)
{
    EACH (context, host->contexts)
        context_free(*context);
    context_free(host->bare);
    vec_free(&host->contexts);
    vec_free(&host->notes);
}
