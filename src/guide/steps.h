/* steps.h - the six steps and the two checklists, answered for one analysis. */
#pragma once

#include "rules/rules.h"

enum { STEP_COUNT = 6 };

struct step {
    const char *name; /* one word */
    const char *title, *question;
};

/* Step N is steps[N - 1]. */
extern const struct step steps[STEP_COUNT];

/* Only a step can be minor: something is amiss, but no fix would save much. */
enum state { STATE_PASS, STATE_FAIL, STATE_UNKNOWN, STATE_NOT_APPLICABLE, STATE_MINOR, STATE_COUNT };

/* What steps and what checklist items call each state. */
extern const char *const step_state_names[STATE_COUNT], *const item_state_names[STATE_COUNT];

/* What a session keeps for the user's own answer to an item. */
extern const char *const item_state_ids[STATE_COUNT];

struct judgement {
    enum state state;
    const char *why; /* in the analysis's arena */
};

struct judgement judge_step(const struct analysis *analysis, const struct diagnosis *diagnosis, int step);
/* A sentence about the costliest stage whose slowest task took many times the median, or NULL. */
const char *uneven_stage(const struct analysis *analysis);
/* A sentence if most slot time went unused, or NULL. */
const char *unused_slots(const struct analysis *analysis);
/* Whether it is a cause above info whose first fix cannot change the output. */
bool has_safe_fix(const struct finding *finding);
/* For whatever needed operators that no row knows. `unknown` is from unknown_operators. */
struct judgement cannot_tell(const struct analysis *analysis, const char *unknown);
/* What to watch in this step for this kind of job, as a sentence; NULL if it is not one to dwell on. */
const char *step_emphasis(enum job_kind kind, int step);
/* The first fix of the most valuable cause whose first fix cannot change the output. NULL if there is none. */
const struct fix *first_fix(const struct diagnosis *diagnosis, const struct finding **finding);

/* checklists.c */

struct tally;

struct item {
    const char *key; /* "tuning-1" */
    const char *text;
    bool required;
    uint64_t rules; /* it fails if one of these fired */
    struct judgement (*otherwise)(const struct tally *tally);
    bool reads_plans; /* so an unknown operator leaves it open */
};

enum { TUNING_ITEMS = 12, REVIEW_ITEMS = 8, ITEM_COUNT = TUNING_ITEMS + REVIEW_ITEMS };

extern const struct item checklist[ITEM_COUNT];

void judge_items(const struct analysis *analysis, const struct diagnosis *diagnosis,
                 struct judgement judgements[ITEM_COUNT]);
