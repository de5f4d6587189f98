#include "record/threads/shared_objects.h"

#include "base/hash.h"
#include "journal/entries.h"
#include "journal/environment.h"
#include "record/core/mappings.h"
#include "record/core/own_stack.h"

enum {
    KNOWN_MAPPINGS = 4,
    /* The recorder does not see munmap, so what it knows of a mapping expires. Reading the list of
     * mappings then takes at most a two-hundredth of a thread's time. */
    MIN_LIFETIME_NS = 100000000,
    LIFETIME_PER_READING = 200 * KNOWN_MAPPINGS
};

typedef struct {
    uintptr_t first, end;
    uint64_t name_of_first; /* 0 if the mapping is private */
    uint64_t expiry;
} known_mapping;

static OG_THREAD_LOCAL known_mapping known[KNOWN_MAPPINGS];
static OG_THREAD_LOCAL unsigned known_count, known_epoch;
static atomic_uint epoch;

typedef struct {
    uintptr_t address;
    known_mapping *found;
} search;

static bool take_mapping(const og_mapping *mapping, void *data)
{
    const search *self = data;
    if (self->address >= mapping->end)
        return true;
    if (self->address < mapping->first)
        return false;
    *self->found = (known_mapping){.first = mapping->first, .end = mapping->end};
    if (mapping->rights[3] == 's')
        self->found->name_of_first =
            (og_hash(og_hash(0, mapping->device), mapping->inode) + mapping->offset) |
            OG_SHARED_OBJECT;
    return false;
}

static void find_mapping(void *data)
{
    const search *self = data;
    const uint64_t start = og_now();
    *self->found = (known_mapping){.first = self->address, .end = self->address + 1};
    og_visit_mappings(take_mapping, data);
    const uint64_t reading_ns = (og_now() - start) * LIFETIME_PER_READING;
    self->found->expiry = start + (reading_ns > MIN_LIFETIME_NS ? reading_ns : MIN_LIFETIME_NS);
}

uint64_t og_name_shared_object(const void *address)
{
    const uintptr_t at = (uintptr_t)address;
    if (known_epoch != epoch) {
        known_epoch = epoch;
        for (unsigned i = 0; i < KNOWN_MAPPINGS; i++)
            known[i].expiry = 0;
    }
    const uint64_t now = og_now();
    known_mapping *found = NULL;
    for (unsigned i = 0; i < KNOWN_MAPPINGS && !found; i++)
        if (at >= known[i].first && at < known[i].end && now < known[i].expiry)
            found = &known[i];
    if (!found) {
        found = &known[known_count++ % KNOWN_MAPPINGS];
        og_on_own_stack(find_mapping, &(search){at, found});
    }
    return found->name_of_first ? (found->name_of_first + (at - found->first)) | OG_SHARED_OBJECT
                                : at;
}

void og_forget_shared_mappings(void)
{
    epoch++;
}
