#include "record/threads/shared_objects.h"

#include "base/hash.h"
#include "journal/environment.h"
#include "journal/layout.h"
#include "record/core/mappings.h"
#include "record/core/own_stack.h"

enum {
    KNOWN_MAPPINGS = 16,
    /* The recorder does not see munmap, so what it knows of a mapping expires. That is later if
     * the list of mappings is slow to read. */
    MIN_LIFETIME_NS = 100000000,
    LIFETIME_PER_READING = 200
};

typedef struct {
    uintptr_t first, end;
    uint64_t name_of_first; /* 0 if the mapping is private */
    uint64_t expiry;
    uint64_t checksum; /* threads read and write these without a lock */
} known_mapping;

static volatile known_mapping known[KNOWN_MAPPINGS];
static atomic_uint known_count;

typedef struct {
    uintptr_t address;
    known_mapping *found;
} search;

static uint64_t checksum_of(const known_mapping *mapping)
{
    return og_hash(og_hash(mapping->first, mapping->end), mapping->name_of_first ^ mapping->expiry);
}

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

static known_mapping mapping_at(uintptr_t address)
{
    known_mapping found;
    for (unsigned i = 0; i < KNOWN_MAPPINGS; i++) {
        if (address < known[i].first || address >= known[i].end)
            continue;
        found = known[i];
        if (address >= found.first && address < found.end &&
            found.checksum == checksum_of(&found) && og_now() < found.expiry)
            return found;
        known[i].end = 0;
    }
    og_on_own_stack(find_mapping, &(search){address, &found});
    found.checksum = checksum_of(&found);
    known[known_count++ % KNOWN_MAPPINGS] = found;
    return found;
}

uint64_t og_name_shared_object(const void *address)
{
    const uintptr_t at = (uintptr_t)address;
    const known_mapping found = mapping_at(at);
    return found.name_of_first ? (found.name_of_first + (at - found.first)) | OG_SHARED_OBJECT : at;
}

void og_forget_shared_mappings(void)
{
    for (unsigned i = 0; i < KNOWN_MAPPINGS; i++)
        known[i].end = 0;
}
