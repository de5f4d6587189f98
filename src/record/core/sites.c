#include "record/core/sites.h"

#include "record/core/modules.h"
#include "record/core/own_memory.h"
#include "record/core/process.h"
#include "record/core/site_file.h"
#include "record/sampling/unwind.h"

#include <errno.h>

enum {
    FIRST_SLOT_COUNT = 64,
    MAX_SLOT_COUNT = 1 << 16
};

typedef struct {
    og_site_cache *cache;
    const og_call_site *call;
    og_call_stack stack;
    uint64_t stack_hash;
    uint32_t site;
} request;

static bool is_same_call(const og_call_site *a, const og_call_site *b)
{
    return a->return_address == b->return_address && a->kind == b->kind && a->body == b->body &&
           a->source == b->source && a->within == b->within && a->entry_point == b->entry_point &&
           a->region == b->region && a->labels_hash == b->labels_hash;
}

static inline og_site_slot *find_slot(const og_site_cache *table, const og_call_site *call,
                                      uint64_t stack_hash)
{
    const uint64_t key = (uintptr_t)call->return_address * 3 + (uintptr_t)call->body * 5 +
                         (uintptr_t)call->within * 7 + (uintptr_t)call->source + call->kind +
                         (uint64_t)call->region * 11 + call->labels_hash + stack_hash;
    for (size_t at = key * 0x9E3779B97F4A7C15U >> 32;; at++) {
        og_site_slot *slot = &table->slots[at & (table->size - 1)];
        if (!slot->site || (slot->stack_hash == stack_hash && is_same_call(&slot->call, call)))
            return slot;
    }
}

static unsigned present_epoch(void)
{
    return atomic_load_explicit(&og_module_epoch, memory_order_relaxed);
}

void og_empty_site_cache(og_site_cache *cache)
{
    og_own_free(cache->slots, cache->size * sizeof *cache->slots);
    *cache = (og_site_cache){.epoch = present_epoch()};
}

/* Makes room for one more site. It first empties the table if that is too large, or if a module has
 * been unloaded, since addresses may then be reused. */
static bool make_room(og_site_cache *table)
{
    if (table->epoch != present_epoch() || table->count * 2 >= MAX_SLOT_COUNT)
        og_empty_site_cache(table);
    if (table->count * 2 < table->size)
        return true;
    const size_t size = table->size ? table->size * 2 : FIRST_SLOT_COUNT;
    const og_site_cache old = *table;
    table->slots = og_own_alloc(size * sizeof *table->slots);
    if (!table->slots) {
        *table = old;
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return false;
    }
    table->size = size;
    for (const og_site_slot *each = old.slots; each < old.slots + old.size; each++)
        if (each->site)
            *find_slot(table, &each->call, each->stack_hash) = *each;
    og_own_free(old.slots, old.size * sizeof *old.slots);
    return true;
}

static void add_to_cache(void *data)
{
    request *miss = data;
    if (!make_room(miss->cache))
        return;
    miss->site = og_write_site(miss->call, miss->stack);
    *find_slot(miss->cache, miss->call, miss->stack_hash) =
        (og_site_slot){*miss->call, miss->stack_hash, miss->site + 1};
    miss->cache->count++;
}

static inline uint32_t look_up(og_site_cache *cache, const og_call_site *call, og_call_stack stack,
                               uint64_t stack_hash)
{
    uint32_t site = 0;
    if (cache->size && cache->epoch == present_epoch())
        site = find_slot(cache, call, stack_hash)->site;
    if (site)
        return site - 1;
    request miss = {cache, call, stack, stack_hash, 0};
    og_on_own_stack(add_to_cache, &miss);
    return miss.site;
}

void og_capture_stack(og_captured_stack *stack, const void *return_address)
{
    stack->count =
        og_fold_recursion(stack->frames, og_unwind(return_address, stack->frames, OG_MAX_FRAMES));
}

uint32_t og_site_with_stack(og_site_cache *cache, const og_call_site *call,
                            const og_captured_stack *stack)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < stack->count; i++)
        hash = ((hash >> 29 | hash << 35) ^ (uintptr_t)stack->frames[i]) * 0x9E3779B97F4A7C15U;
    return look_up(cache, call, (og_call_stack){stack->frames, stack->count}, hash);
}

static __attribute__((noinline)) uint32_t look_up_by_stack(og_site_cache *cache,
                                                           const og_call_site *call)
{
    og_captured_stack stack;
    og_capture_stack(&stack, call->return_address);
    return og_site_with_stack(cache, call, &stack);
}

uint32_t og_site_of(og_site_cache *cache, const og_call_site *call)
{
    if (call->by_stack)
        return look_up_by_stack(cache, call);
    return look_up(cache, call, (og_call_stack){0}, 0);
}
