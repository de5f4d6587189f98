/* A binary heap that gives the entry with the lowest key first. */
#pragma once

#include "base/memory.h"

typedef struct {
    uint64_t key;
    uint32_t tie; /* decides between equal keys */
    uint32_t value;
} og_heap_entry;

/* Starts zeroed. The first entry is items[0]. */
typedef OG_ARRAY(og_heap_entry) og_heap;

static inline bool og_heap_precedes(const og_heap_entry *a, const og_heap_entry *b)
{
    return ((__uint128_t)a->key << 64 | a->tie) < ((__uint128_t)b->key << 64 | b->tie);
}

static inline void og_heap_push(og_heap *heap, og_heap_entry added)
{
    OG_PUSH(*heap, added);
    size_t at = heap->count - 1;
    while (at && og_heap_precedes(&added, &heap->items[(at - 1) / 2])) {
        heap->items[at] = heap->items[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    heap->items[at] = added;
}

/* As a pop and then a push, but faster. The heap must not be empty. */
static inline void og_heap_replace_first(og_heap *heap, og_heap_entry added)
{
    og_heap_entry *entries = heap->items;
    const size_t count = heap->count;
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += og_heap_precedes(&entries[child + 1], &entries[child]);
        if (!og_heap_precedes(&entries[child], &added))
            break;
        entries[at] = entries[child];
        at = child;
    }
    entries[at] = added;
}

/* The heap must not be empty. */
static inline og_heap_entry og_heap_pop(og_heap *heap)
{
    const og_heap_entry first = heap->items[0];
    og_heap_replace_first(heap, heap->items[--heap->count]);
    return first;
}
