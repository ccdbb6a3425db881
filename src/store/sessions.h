/* sessions.h - tuning sessions: a series of rounds, each one run with the answers given about it.
 * Every change is one transaction, so a session survives whatever happens next. */
#pragma once

#include "store/store.h"

struct answer {
    const char *question, *value, *note; /* the last two may be NULL */
};

struct round {
    int64_t run_id; /* NONE once the run was forgotten */
    int64_t duration_ms;
    struct {
        struct answer *at;
        size_t n;
    } answers; /* in the order given */
};

struct session {
    int64_t id, updated_ms;
    const char *name;
    struct {
        struct round *at;
        size_t n;
    } rounds;
};

struct sessions {
    struct session *at;
    size_t n;
};

/* The latest first. With an `id` other than NONE, only that one. */
bool store_sessions(struct store *store, int64_t id, struct arena *arena, struct sessions *sessions, struct error *err);
/* Each is NONE if there is none. Of several that use a run, the latest. */
int64_t store_session_named(struct store *store, const char *name);
int64_t store_session_of_run(struct store *store, int64_t run_id);

/* Named after the run. Returns its id, or NONE. */
int64_t store_start_session(struct store *store, const struct run_info *run, struct error *err);
bool store_add_round(struct store *store, int64_t session, const struct run_info *run, struct error *err);
bool store_answer(struct store *store, int64_t session, int64_t round, struct answer answer, struct error *err);
bool store_rename_session(struct store *store, int64_t session, const char *name, struct error *err);
bool store_delete_session(struct store *store, int64_t session, struct error *err);

/* NULL if it was not asked. `round` may be NULL. */
const struct answer *round_answer(const struct round *round, const char *question);
