/* shortcuts.h - bytes that spare the work of opening a large run again. They are never needed, so nothing here fails.
 * One counts only for the same reading of the log, and for a program built from the same source. */
#pragma once

#include "base/packing.h"
#include "store/store.h"

/* An image has many pieces, whose kinds count up. */
enum { SHORTCUT_IMAGE, SHORTCUT_ACCOUNT, SHORTCUT_FIRST_PIECE };

struct shortcut {
    size_t kind; /* a run has one of each at most */
    const struct run_info *run;
};

/* Stands for the program, that reading of the log, and `variant`. */
int64_t shortcut_version(const struct run_info *run, uint64_t variant);

/* Reads from `kept`, which the caller frees. It starts out damaged if there is no such shortcut. */
struct unpacker shortcut_recall(struct store *store, struct shortcut shortcut, struct buffer *kept);
/* Turns bytes into the form that is kept. It needs no store, so any thread may do it. */
void shortcut_compress(struct buffer *bytes);
/* Frees the bytes, which are in that form. False, with nothing kept, if the store is busy, full or read-only. */
bool shortcut_keep(struct store *store, struct shortcut shortcut, struct buffer *bytes);
