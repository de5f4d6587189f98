/* One OTF2 region for each construct, known by its kind and its address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OG_PARALLEL_CONSTRUCT,
    OG_TASK_CONSTRUCT,
    OG_TASKWAIT_CONSTRUCT,
    OG_TASKWAIT_DEPEND_CONSTRUCT,
    OG_TASKGROUP_CONSTRUCT,
    OG_TASKGROUP_WAIT_CONSTRUCT,
    OG_BARRIER_CONSTRUCT,
    OG_IMPLICIT_BARRIER_CONSTRUCT,
} og_construct_kind;

typedef struct {
    const void *address;
    og_construct_kind kind;
    uint32_t region; /* plus one, in a table; 0 for a free slot */
} og_construct;

/* A hash table. Starts zeroed. */
typedef struct {
    og_construct *slots;
    size_t size, count;
} og_construct_cache;

/* Takes a lock only the first time that a thread meets the construct. */
uint32_t og_region_of(og_construct_cache *cache, og_construct_kind kind, const void *address);
/* All of them, by region; the caller frees the array. NULL on failure. */
og_construct *og_list_constructs(size_t *count);
