#include "record/mpi/skipped.h"

#include "base/hash.h"
#include "record/mpi/spin_lock.h"

#include <errno.h>
#include <otf2/OTF2_Events.h>

enum {
    FIRST_SIZE = 256
};

typedef struct {
    og_channel channel;
    uint64_t count; /* 0 in a free slot */
} slot;

static og_spin_lock lock;
static slot *slots;
static size_t size, used;

og_channel og_channel_of(og_entry_kind kind, uint32_t comm, uint32_t peer, uint32_t tag)
{
    const uint64_t of_comm =
        og_hash(kind == OG_ENTRY_SYNCHRONOUS_SEND ? OG_ENTRY_SEND : kind, comm);
    /* A reader counts the calls that free a handle apart, since a rank may leave one out. */
    if (kind == OG_ENTRY_COLLECTIVE)
        return og_hash(of_comm, tag == OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
    return og_hash(of_comm, (uint64_t)peer << 32 | tag);
}

static slot *find(og_channel channel)
{
    size_t at = channel & (size - 1);
    while (slots[at].count && slots[at].channel != channel)
        at = (at + 1) & (size - 1);
    return &slots[at];
}

static bool grow(void)
{
    slot *old = slots;
    const size_t old_size = size;
    slot *larger = calloc(size ? 2 * size : FIRST_SIZE, sizeof *larger);
    if (!larger)
        return false;
    slots = larger;
    size = size ? 2 * size : FIRST_SIZE;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].count)
            *find(old[i].channel) = old[i];
    free(old);
    return true;
}

void og_skip_operation(og_channel channel)
{
    og_lock(&lock);
    const bool has_room = 2 * used < size || grow();
    if (has_room) {
        slot *found = find(channel);
        used += !found->count++;
        found->channel = channel;
    }
    og_unlock(&lock);
    if (!has_room)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
}

uint64_t og_count_skipped(og_channel channel)
{
    if (!og_has_windows)
        return 0;
    og_lock(&lock);
    const uint64_t count = size ? find(channel)->count : 0;
    og_unlock(&lock);
    return count;
}
