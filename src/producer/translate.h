/* From an archive's events to neutral records, whoever wrote it. */
#pragma once

#include "otf2/trace.h"

/* Recognises the producer and reads the trace. False if no graph can be built from it, even in
 * part; the report then has an error. */
OG_MUST_CHECK bool og_translate(og_trace *trace, og_records *records, og_diagnosis *diagnosis);

/* The same in three steps, for events that come from elsewhere. */
typedef struct og_translator og_translator;
og_translator *og_translator_new(const og_definitions *definitions, og_records *records,
                                 og_diagnosis *diagnosis);
og_event_sink og_translator_sink(og_translator *translator);
/* Frees the translator. Returns as og_translate does. */
OG_MUST_CHECK bool og_translator_finish(og_translator *translator);
