/* MPI operations that have no proper match. The report names the earliest ones of the lowest
 * process, in whatever order and in whichever shard they are found. */
#pragma once

#include "model/model.h"

/* A point, or a node, of any shard. It has the number that the process's own shard gives it. */
typedef struct {
    uint32_t process, point;
} og_global_point;

typedef struct {
    og_global_point at;
    uint32_t site;
    char what[116];
} og_mismatch;

/* Starts zeroed. */
typedef struct {
    uint64_t count;
    og_mismatch first[OG_PLACES_KEPT];
} og_mismatches;

OG_PRINTF(4, 5)
void og_note_mismatch(og_mismatches *self, og_global_point at, uint32_t site, const char *format,
                      ...);
/* Adds the mismatches of all shards to the diagnosis, and returns their count. */
uint64_t og_report_mismatches(const og_mismatches *self, const og_model *model,
                              og_diagnosis *diagnosis);
