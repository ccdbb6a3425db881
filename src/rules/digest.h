/* digest.h - a whole run's time account and diagnosis as bytes, so that opening it again need not visit its tasks.
 * It is only ever a shortcut: what it restores is what study_new and diagnose would work out. */
#pragma once

#include "base/packing.h"
#include "rules/rules.h"

void digest_save(const struct study *study, const struct diagnosis *diagnosis, struct buffer *bytes);
/* Returns the study, which also holds `*diagnosis`; NULL if the bytes are damaged. */
struct study *digest_restore(const struct run *run, struct unpacker bytes, struct pace *pace,
                             struct diagnosis **diagnosis);
