/* libotf2's error handler, of which a process has one. */
#pragma once

#include "base/memory.h"

/* Puts ours in place of the caller's. False, with nothing changed, for lack of memory. */
OG_MUST_CHECK bool og_replace_otf2_handler(void);
void og_restore_otf2_handler(void);
