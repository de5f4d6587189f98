/* From a command's operands to archives. */
#pragma once

#include "cli/options.h"
#include "input/sources.h"

/* Replaces "-" by /dev/stdin. False, after a message, if there is no operand, one does not exist,
 * or standard output would overwrite one. */
OG_MUST_CHECK bool og_check_operands(const char *command, og_operands operands);
/* Appends the archives of one operand. False, after a message, if there are none. */
OG_MUST_CHECK bool og_add_sources(const char *operand, og_sources *sources);

/* Calls `run` on a few operands' archives at a time, so that only one packed file is unpacked at
 * once. Returns false if some operand gave none. */
OG_MUST_CHECK bool og_for_all_sources(og_operands operands,
                                      void (*run)(void *data, const og_sources *sources),
                                      void *data);
