/* judged.h - a run with its analysis and diagnosis, for the suites of the layers above the store. */
#pragma once

#include "script.h"

#include "rules/rules.h"

#include <cJSON.h>

struct judged {
    struct run *run;
    struct analysis *analysis;
    struct diagnosis *diagnosis;
};

/* Takes over the run. */
struct judged judge(struct run *run);
/* judge_log("rules/io-wait-before") reads tests/logs/rules/io-wait-before.zstd. */
struct judged judge_log(const char *name);
/* Ends the script's stage, job, query and application at the latest time written. */
struct judged judge_script(struct script *script);
void judged_free(struct judged *judged);

/* The first finding of that rule, or NULL. */
const struct finding *finding_of(const struct judged *judged, const char *rule);
/* The same, but it must exist. */
NEVER_NULL const struct finding *expect_finding(const struct judged *judged, const char *rule);

/* A log of each different job that real Spark ran. */
struct paths real_logs(void);
/* The parsed truth.json of that folder of logs. It lasts until the next call. */
const cJSON *truth_of(const char *folder);
