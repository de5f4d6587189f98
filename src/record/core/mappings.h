/* Reads /proc/self/maps, without stdio, which would call malloc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t first, end;
    const char *rights; /* such as "r-xp" */
    uint64_t offset, device, inode;
    const char *path;
} og_mapping;

/* In the order of their addresses, until `visit` returns false. It takes 8 KiB of stack. */
void og_visit_mappings(bool (*visit)(const og_mapping *mapping, void *data), void *data);
