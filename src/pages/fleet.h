/* fleet.h - the parts of the fleet's page, which its report shares. */
#pragma once

#include "fleet/fleet.h"
#include "tables/doc.h"

void add_fleet_verdict(struct doc *doc, const struct fleet *fleet, const struct prices *prices);
/* At most so many. */
void add_regressions(struct doc *doc, const struct fleet *fleet, size_t most);
void add_fleet_faults(struct doc *doc, const struct fleet *fleet, const struct prices *prices);
struct table *fleet_jobs_table(const struct fleet *fleet, const struct prices *prices, struct arena *arena);
struct table *fleet_faults_table(struct fleet_faults faults, const char *key, const struct prices *prices,
                                 struct arena *arena);
