/* config_file.h - the user's config file. help/config.md describes it. */
#pragma once

#include "analysis/prices.h"
#include "base/error.h"
#include "base/text.h"
#include "remote/remote.h"
#include "rules/thresholds.h"

struct config {
    struct thresholds thresholds;
    const char *theme; /* or NULL */
    bool uses_mouse;
    struct remote remote;
    struct prices prices;
    struct arena arena;
};

/* Bad lines are skipped, and described in `problems`. A missing file gives the defaults. */
bool config_read(struct config *config, struct buffer *problems, struct error *err);

void config_free(struct config *config);
