#include "record/recorder.h"

#include <pthread.h>
#include <stdlib.h>

static og_construct_cache everyones;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static og_construct *find_slot(const og_construct_cache *table, og_construct_kind kind,
                               const void *address)
{
    size_t at = (((uintptr_t)address + kind) * 0x9E3779B97F4A7C15U >> 32) & (table->size - 1);
    while (table->slots[at].region &&
           (table->slots[at].address != address || table->slots[at].kind != kind))
        at = (at + 1) & (table->size - 1);
    return &table->slots[at];
}

static bool make_room(og_construct_cache *table)
{
    if (table->count * 2 < table->size)
        return true;
    const size_t size = table->size ? table->size * 2 : 64;
    const og_construct_cache larger = {calloc(size, sizeof(og_construct)), size, table->count};
    if (!larger.slots) {
        og_recorder_fail("out of memory");
        return false;
    }
    for (size_t i = 0; i < table->size; i++)
        if (table->slots[i].region)
            *find_slot(&larger, table->slots[i].kind, table->slots[i].address) = table->slots[i];
    free(table->slots);
    *table = larger;
    return true;
}

static uint32_t number_construct(og_construct_kind kind, const void *address)
{
    uint32_t region = 1;
    pthread_mutex_lock(&lock);
    if (make_room(&everyones)) {
        og_construct *slot = find_slot(&everyones, kind, address);
        if (!slot->region)
            *slot = (og_construct){address, kind, (uint32_t)++everyones.count};
        region = slot->region;
    }
    pthread_mutex_unlock(&lock);
    return region;
}

uint32_t og_region_of(og_construct_cache *cache, og_construct_kind kind, const void *address)
{
    if (!make_room(cache))
        return 0;
    og_construct *slot = find_slot(cache, kind, address);
    if (!slot->region) {
        *slot = (og_construct){address, kind, number_construct(kind, address)};
        cache->count++;
    }
    return slot->region - 1;
}

og_construct *og_list_constructs(size_t *count)
{
    og_construct *all = calloc(everyones.count + 1, sizeof *all);
    *count = everyones.count;
    for (size_t i = 0; i < everyones.size && all; i++)
        if (everyones.slots[i].region)
            all[everyones.slots[i].region - 1] = everyones.slots[i];
    return all;
}
