/* stencil.h - reading a task event by how it differs from an earlier one.
 * A stage's events differ only in some of their values. So the scanner marks where a line's values are, and the next
 * line is compared with it in bulk: only the values that changed are parsed. */
#pragma once

#include "eventlog/task_event.h"

/* Where one value stands in a line, and what it sets. */
struct blank {
    uint32_t from, to;
    enum blank_kind { BLANK_UNUSED, BLANK_SLOT, BLANK_UPDATE_ID, BLANK_UPDATE_AMOUNT, BLANK_WORD } kind;
    uint32_t index; /* of the slot, the update or the word */
};

typedef VEC(struct blank) blank_vec;

/* An earlier line, with its event and the places of its values, that later lines are laid over. */
struct stencil {
    struct buffer text;
    struct task_event event;
    update_vec updates;
    blank_vec blanks;
    blank_vec open; /* those in which some line has differed. The others are compared with the text around them */
    uint64_t last_use;
};

/* A task leaves out the metrics that it did not touch, so even one stage has several forms. */
enum { STENCIL_COUNT = 16 };

/* One thread's. Empty when zeroed. */
struct stencils {
    struct stencil at[STENCIL_COUNT];
    uint64_t uses, scans; /* lines read, and those of them that no stencil fitted */
    blank_vec scanned;
};

/* Reads a start, or an end in success. False for every other line, sound or not.
 * `line` must be followed by a NUL and SCAN_PADDING readable bytes. */
bool stencils_read(struct stencils *stencils, struct slice line, struct task_event *event, update_vec *updates);
void stencils_free(struct stencils *stencils);

/* In task_scanner.c: reads such a line from scratch, whatever its event. Lists its blanks in order. */
bool task_event_scan(struct slice line, struct task_event *event, update_vec *updates, blank_vec *blanks);
