/* From the archives of a run to its model, through their producers and all the paradigms. */
#pragma once

#include "model/paradigm.h"

typedef struct og_collection og_collection;

/* `extra` is a paradigm to run after those of the table, or NULL. The model must outlive the
 * result. */
og_collection *og_collection_new(og_model *model, const og_paradigm *extra);
/* Reads the archives, or this analyser's share of them. False if no graph can be built, even in
 * part; the diagnosis, which starts zeroed, then has an error. */
OG_MUST_CHECK bool og_collect(og_collection *collection, const og_source *sources, size_t count,
                              og_diagnosis *diagnosis);
/* It repairs what it reports, so that the model is always a forest of
 * initial tasks. */
void og_check_model(og_collection *collection, og_diagnosis *diagnosis);
/* Adds the links that only a graph needs. These close no cycle. */
void og_link_model(og_collection *collection);
void og_collection_free(og_collection *collection);
