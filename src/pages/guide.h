/* guide.h - the screens of a tuning session. */
#pragma once

#include "guide/sizing.h"
#include "guide/steps.h"
#include "pages/sections.h"
#include "workspace/rounds.h"

_Static_assert(SCREEN_LAST_STEP == (int)STEP_COUNT, "each step has a screen");

/* guide.c */
/* The last run of a session, at the screen where it was left. NOWHERE if that run was forgotten. */
struct target session_target(const struct session *session);
/* A screen of the same round. A step's screen is its number. */
struct target screen_target(const struct tuning *tuning, int screen);

/* guide_steps.c */
void add_step(struct doc *doc, struct context *context, const struct tuning *tuning, int step, int room);
/* A line with a box that Enter ticks. `brief` gives only its advice. */
void add_choice(struct doc *doc, const struct context *context, const struct tuning *tuning,
                const struct finding *finding, size_t index, bool brief);

/* guide_results.c */
struct table *checklist_table(const struct context *context, const struct tuning *tuning, size_t first, size_t count,
                              struct arena *arena);
void add_checklists(struct doc *doc, const struct context *context, const struct tuning *tuning);
/* On screen, it also offers the safe fixes. */
void add_plan(struct doc *doc, const struct context *context, const struct tuning *tuning, bool on_screen);
void add_verification(struct doc *doc, struct context *context, const struct tuning *tuning);
void add_write_up(struct doc *doc, struct workspace *workspace, const struct session *session);
/* "1h30m, 41m00s, 18m00s". */
const char *session_history(const struct session *session, struct arena *arena);

/* size.c */
struct table *sizing_table(const struct sizing *sizing, struct arena *arena);
void add_sizing(struct doc *doc, struct context *context, bool with_form);
void edit_cluster(struct request *request);
