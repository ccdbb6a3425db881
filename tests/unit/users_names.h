/* users_names.h - the words in a log that its author chose. */
#pragma once

#include "support.h"

typedef VEC(const char *) word_vec;

/* The columns of scans, the names of tables and the folders of their paths, and the words that filters compare with. */
word_vec users_names(const struct run *run);
/* Gives each name one of the others, for as long as those last. */
struct slice renamed(struct slice log, const word_vec *names, struct words others, uint64_t *seed);
