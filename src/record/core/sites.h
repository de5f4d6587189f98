/* Numbers the places from which the program calls its runtime or libc. The journal gets their
 * addresses, and their source lines are looked up afterwards. */
#pragma once

#include "journal/layout.h"

#include <stdbool.h>
#include <stddef.h>

/* Where a call into the runtime comes from. journal/site_fields.h describes the fields. All but the
 * kind may be NULL. */
typedef struct {
    og_site_kind kind;
    /* Tells the site by the whole call stack, from `return_address` outwards. That address must be
     * on the present stack, so ask before og_on_own_stack. */
    bool by_stack;
    uint32_t region; /* the site of the parallel region around it, plus one; or 0 */
    const char *entry_point, *source;
    const char *labels; /* need not last, since their hash stands for them */
    uint64_t labels_hash;
    const void *body, *return_address, *within;
} og_call_site;

typedef struct {
    og_call_site call;
    uint64_t stack_hash;
    uint32_t site; /* plus one; 0 for a free slot */
} og_site_slot;

enum {
    OG_MAX_FRAMES = 64
};

typedef struct {
    const void *frames[OG_MAX_FRAMES];
    size_t count;
} og_captured_stack;

/* A hash table. Starts zeroed. */
typedef struct {
    og_site_slot *slots;
    size_t size, count;
    unsigned epoch;
} og_site_cache;

/* Takes a lock only the first time that a thread meets the site, and never calls malloc or the
 * loader. A signal handler must not enter it again with the same cache. */
uint32_t og_site_of(og_site_cache *cache, const og_call_site *call);
/* The two steps of a site `by_stack`, for a call that may get its site only after it has returned.
 */
void og_capture_stack(og_captured_stack *stack, const void *return_address);
uint32_t og_site_with_stack(og_site_cache *cache, const og_call_site *call,
                            const og_captured_stack *stack);
void og_empty_site_cache(og_site_cache *cache);
/* In a forked child. */
void og_forget_sites(void);
