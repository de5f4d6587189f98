/* Finds the functions that a module would have called, had the recorder not been preloaded. */
#pragma once

#include "record/core/modules.h"
#include "record/core/process.h"

typedef void (*og_function)(void);

/* The linker gathers these names into one array, so each entry point has an index there. */
#define OG_ENTRY_POINT(name)                                                                       \
    static const char *const name_of_##name __attribute__((used, section("og_entry_points"))) =    \
        #name
extern const char *const og_entry_points[] __asm__("__start_og_entry_points");
extern const char *const og_entry_points_end[] __asm__("__stop_og_entry_points");

typedef struct {
    /* Whether gcc's calls go to libomp, which then reports them itself through OMPT. */
    bool reports_gomp, reports_locks;
    og_function functions[]; /* by entry point; NULL where the runtime has none */
} og_runtime;

/* A module that has called the runtime. */
typedef struct og_caller {
    og_module module;
    const og_runtime *runtime;
    const char *needed; /* the runtime's library, as the module names it; or NULL */
    bool is_program;    /* and neither the runtime itself nor the recorder */
    unsigned epoch;
    struct og_caller *older;
} og_caller;

extern OG_THREAD_LOCAL const og_caller *og_last_caller;

const og_caller *og_find_caller(const void *address);

static inline const og_caller *og_caller_at(const void *address)
{
    const og_caller *last = og_last_caller;
    if (last && og_module_has(&last->module, address) &&
        last->epoch == atomic_load_explicit(&og_module_epoch, memory_order_relaxed))
        return last;
    return og_find_caller(address);
}

/* NULL if the runtime has none. */
static inline og_function og_function_named(const og_runtime *runtime, const char *const *name)
{
    return runtime->functions[((uintptr_t)name - (uintptr_t)og_entry_points) / sizeof *name];
}
