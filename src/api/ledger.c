/* A hash table with linear probing. og_id_map would not do: it allocates through the ledger, and
 * cannot remove. */
#include "api/ledger.h"

#include "api/wrap.h"
#include "base/hash.h"

#include <pthread.h>

REAL(calloc);
REAL(free);
REAL(pthread_mutex_lock);
REAL(pthread_mutex_unlock);

enum {
    FIRST_CAPACITY = 256
};

typedef struct {
    void *resource;
    og_release *release; /* NULL in an empty slot */
} entry;

typedef struct {
    entry *slots;
    size_t count, capacity; /* the latter is 0 or a power of two */
} table;

static table ledger;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t wrap_around(const table *in, size_t slot)
{
    return slot & (in->capacity - 1);
}

/* Where it is, or else where it belongs. */
static entry *find(const table *in, entry wanted)
{
    size_t slot = wrap_around(in, og_hash(0, (uintptr_t)wanted.resource));
    while (in->slots[slot].release && (in->slots[slot].resource != wanted.resource ||
                                       in->slots[slot].release != wanted.release))
        slot = wrap_around(in, slot + 1);
    return &in->slots[slot];
}

static bool make_room(void)
{
    if (ledger.count < ledger.capacity / 2)
        return true;
    table larger = {NULL, ledger.count, OG_MAX(2 * ledger.capacity, (size_t)FIRST_CAPACITY)};
    larger.slots = real_calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t slot = 0; slot < ledger.capacity; slot++)
        if (ledger.slots[slot].release)
            *find(&larger, ledger.slots[slot]) = ledger.slots[slot];
    real_free(ledger.slots);
    ledger = larger;
    return true;
}

bool og_ledger_add(void *resource, og_release *release)
{
    real_pthread_mutex_lock(&lock);
    const bool has_room = make_room();
    if (has_room) {
        const entry added = {resource, release};
        entry *slot = find(&ledger, added);
        ledger.count += !slot->release;
        *slot = added;
    }
    real_pthread_mutex_unlock(&lock);
    return has_room;
}

/* A search stops at an empty slot, so those that follow are placed anew. */
static void empty_slot(size_t slot)
{
    ledger.slots[slot] = (entry){0};
    ledger.count--;
    for (slot = wrap_around(&ledger, slot + 1); ledger.slots[slot].release;
         slot = wrap_around(&ledger, slot + 1)) {
        const entry moved = ledger.slots[slot];
        ledger.slots[slot] = (entry){0};
        *find(&ledger, moved) = moved;
    }
}

bool og_ledger_remove(void *resource, og_release *release)
{
    real_pthread_mutex_lock(&lock);
    const entry *found = NULL;
    if (ledger.count)
        found = find(&ledger, (entry){resource, release});
    const bool was_there = found && found->release;
    if (was_there)
        empty_slot((size_t)(found - ledger.slots));
    real_pthread_mutex_unlock(&lock);
    return was_there;
}

void og_ledger_release_all_but(og_release *spared)
{
    /* Emptying a slot may move an entry into one that the pass has seen. */
    for (size_t before = SIZE_MAX; ledger.count < before;) {
        before = ledger.count;
        for (size_t slot = 0; slot < ledger.capacity; slot++) {
            const entry each = ledger.slots[slot];
            if (each.release && each.release != spared) {
                empty_slot(slot);
                each.release(each.resource);
            }
        }
    }
}

void og_ledger_clear(void)
{
    real_free(ledger.slots);
    ledger = (table){0};
}
