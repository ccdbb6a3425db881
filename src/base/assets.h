/* assets.h - the files of help/ and themes/ and the store's schema, compiled in by embed.sh. */
#pragma once

#include <stddef.h>

struct asset {
    const char *path; /* from the top of the source tree, such as "help/keys.md" */
    const char *text;
    size_t size;
};

extern const struct asset assets[];
extern const size_t asset_count;

/* Of the C source that the program was built from. The Makefile writes it. */
extern const char source_checksum[];

/* NULL if there is no such file. */
const struct asset *asset_find(const char *folder, const char *name, const char *extension);
