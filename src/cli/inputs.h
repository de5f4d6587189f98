/* From a command's operands to archives, and from an archive to its graph. */
#pragma once

#include "cli/options.h"
#include "graph/graph.h"

/* False, after a message, if there is no operand or one does not exist. */
OG_MUST_CHECK bool og_check_operands(const char *command, og_operands operands);
/* Appends the archives of one operand. False, after a message, if there are none. */
OG_MUST_CHECK bool og_add_sources(const char *operand, og_sources *sources);

/* Calls `run` on a few operands' archives at a time, so that only one packed file is unpacked at
 * once. Returns false if some operand gave none. */
OG_MUST_CHECK bool og_for_all_sources(og_operands operands,
                                      void (*run)(void *data, const og_sources *sources),
                                      void *data);

/* Returns the finished report, which is either `own` or the source's. */
const og_diagnosis *og_load_source(const og_source *source, og_load_mode mode, og_graph *graph,
                                   og_diagnosis *own, bool *has_graph);
