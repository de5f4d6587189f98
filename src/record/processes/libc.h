/* Wrappers of libc's functions that keep their types, and fail by returning -1. */
#pragma once

#include "record/threads/callers.h"

#include <errno.h>

/* Begins the definition of a wrapper. It has another name in C, since libc's headers may define the
 * function inline. */
#define OG_TYPED_WRAPPER(type, name, ...)                                                          \
    OG_REAL_FUNCTION(name);                                                                        \
    OG_EXPORTED type wrap_##name(__VA_ARGS__) __asm__(#name);                                      \
    type wrap_##name(__VA_ARGS__)

#define OG_NEXT(name) ((__typeof__(&wrap_##name))og_function_or_failure(&real_##name))

static inline int og_fail_as_missing(void)
{
    errno = ENOSYS;
    return -1;
}

static inline void *og_function_or_failure(const og_real_function *function)
{
    void *address = og_address_of(function);
    return address == (void *)og_refuse_call ? (void *)og_fail_as_missing : address;
}
