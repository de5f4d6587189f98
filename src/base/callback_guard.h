/* Lets another library's callback return when memory runs out, so that the library frees what it
 * has lent to the callback. Only a program that goes on afterwards needs that. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

extern bool og_guards_callbacks;
/* Where the handler of og_on_out_of_memory is to jump, while this thread is in such a callback. */
extern _Thread_local jmp_buf *og_callback_exit;

/* Runs the statements, which must take no lock and not return. Returns `failure` from the callback
 * if memory runs out in them. */
#define OG_GUARD_CALLBACK(failure, ...)                                                            \
    do {                                                                                           \
        jmp_buf callback_exit;                                                                     \
        if (og_guards_callbacks) {                                                                 \
            if (setjmp(callback_exit))                                                             \
                return failure;                                                                    \
            og_callback_exit = &callback_exit;                                                     \
        }                                                                                          \
        __VA_ARGS__;                                                                               \
        og_callback_exit = NULL;                                                                   \
    } while (0)

/* Nothing is read after the jump. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif
