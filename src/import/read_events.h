/* Runs the producer and the event readers over an open archive, and passes their records on. */
#pragma once

#include "import/producer.h"
#include "otf2/open_trace.h"

/* The archive's processes are numbered from `first_process`. Faults of tasks go to `faults`.
 * `record_count` is that of the run so far. Returns the
 * number after that of the last process. */
uint32_t og_read_events(og_trace *trace, og_archive *archive, const og_record_sink *sink,
                        uint32_t first_process, og_diagnosis *faults, uint64_t *record_count);
