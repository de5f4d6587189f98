/* The structures that clang passes to libomp, as in libomp's kmp.h. They cannot change, since
 * compiled programs depend on them. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    int32_t numbers[4];
    const char *source;
} og_kmp_ident;

typedef struct {
    void *shared;
    const void *body;
} og_kmp_task;

typedef struct {
    intptr_t address;
    size_t length;
    uint8_t type;
} og_kmp_clause;

enum {
    OG_KMP_INOUT = 3,
    OG_KMP_MUTEXINOUTSET = 4,
    OG_KMP_ALL_MEMORY = 0x80
};

/* The source location that a call passes, or NULL if the program was compiled without -g. */
static inline const char *og_source_of(uintptr_t ident)
{
    static const char unknown[] = ";unknown;";
    const og_kmp_ident *place = (const og_kmp_ident *)ident;
    if (!place || !place->source || strncmp(place->source, unknown, sizeof unknown - 1) == 0)
        return NULL;
    return place->source;
}
