/* The functions of libc that the wrappers take the place of. */
#pragma once

#include "record/core/modules.h"
#include "record/core/process.h"

#include <stdatomic.h>
#include <stdint.h>

/* All their arguments are integers or pointers, so a wrapper hands on four words. */
typedef struct {
    uintptr_t first, second, third, fourth;
} og_arguments;

typedef struct {
    const char *name;
    void *_Atomic address; /* the next definition: libc's, or another tool's wrapper */
} og_real_function;

/* Whether another tool, such as ThreadSanitizer, wraps the locks too. */
extern bool og_has_other_wrappers;
extern og_module og_recorder;

/* What a function does that this libc lacks. */
int og_refuse_call(void);
/* Finds all of them. It neither allocates nor asks dlsym, since an allocator may be the caller. */
void og_find_real_functions(void);

/* Makes `function` the first version that glibc has of it on x86-64, and returns it. */
const og_real_function *og_old_version(og_real_function *function);

static inline bool og_is_in_recorder(const void *address)
{
    return og_module_has(&og_recorder, address);
}

static inline void *og_address_of(const og_real_function *function)
{
    if (!atomic_load_explicit(&function->address, memory_order_relaxed))
        og_find_real_functions();
    return atomic_load_explicit(&function->address, memory_order_relaxed);
}

static inline int og_call_real(const og_real_function *function, const og_arguments *with)
{
    return ((int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))og_address_of(function))(
        with->first, with->second, with->third, with->fourth);
}

/* Defines real_NAME. The linker gathers these into one array. */
#define OG_REAL_FUNCTION(function)                                                                 \
    static og_real_function real_##function                                                        \
        __attribute__((used, section("og_real_functions"), aligned(16))) = {#function, NULL}

#define OG_LIBC_PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d
#define OG_ARGUMENTS ((og_arguments){a, b, c, d})

/* Begins the definition of a wrapper. */
#define OG_LIBC_WRAPPER(function)                                                                  \
    OG_REAL_FUNCTION(function);                                                                    \
    OG_EXPORTED int wrap_##function(OG_LIBC_PARAMETERS) __asm__(#function);                        \
    int wrap_##function(OG_LIBC_PARAMETERS)
