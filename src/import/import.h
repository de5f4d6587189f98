/* Reads the archives of a run, and turns their events into records. */
#pragma once

#include "distributed/analysers.h"
#include "import/records/sink.h"
#include "otf2/source.h"

/* Gives the sink the records of all archives, or of this analyser's shard. False if no graph can be
 * built, even in part; the diagnosis, which starts zeroed, then has an error. */
OG_MUST_CHECK bool og_import(const og_source *sources, size_t count, const og_analysers *analysers,
                             const og_record_sink *sink, og_run_outline *outline,
                             og_diagnosis *diagnosis);
