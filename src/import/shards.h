/* Divides the reading of a run among analysers, and pools what they find. With NULL for the
 * analysers, one shard is the whole run. */
#pragma once

#include "distributed/analysers.h"
#include "import/events/communicators.h"

/* Each shard gets event files of about the same size. These two return this analyser's. */
og_range og_choose_archives(const og_source *sources, size_t count, const og_analysers *analysers);
/* Also keeps the trace from reading the other processes. */
og_range og_choose_processes(og_trace *trace, const og_analysers *analysers);

/* Like og_trace_open, but fails for all analysers if it fails for one. */
og_trace *og_open_for_all_shards(const og_source *source, const og_analysers *analysers,
                                 og_diagnosis *diagnosis);
/* After the events of a shared archive are read: pools the topics and the dangling references. */
void og_pool_trace(og_trace *trace, const og_analysers *analysers);
/* Then pools the diagnosis, and the refusal. `threads` is the count that the definitions gave. */
void og_pool_archive(og_archive *archive, const og_analysers *analysers, uint64_t threads);
/* After each analyser has read its own archives: counts the ranks of the whole run. */
void og_pool_communicators(og_communicators *communicators, const og_analysers *analysers);
