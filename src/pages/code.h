/* code.h - the line of the user's code that lies behind something on screen. */
#pragma once

#include "pages/page.h"

/* "etl.py:88" for a finding, job, stage, query or operator of the context's run; or NULL. */
const char *call_site_of(const struct context *context, struct target target);
/* That line and so many on each side, if its file can be found. `call_site` may be NULL. */
void add_source(struct doc *doc, struct context *context, const char *call_site, int around);
