/* The modules that addresses lie in, as /proc/self/maps shows them.
 *
 * Unlike the loader's list, this can be asked anywhere: in a signal handler, inside malloc, and in
 * a forked child. It takes no lock, and reads that file only once for each module. */
#pragma once

#include "record/core/modules.h"

#include <limits.h>

enum {
    OG_MAX_BUILD_ID_BYTES = 64
};

typedef struct og_mapped_module {
    og_module loaded;
    uintptr_t code_first, code_end;
    uint64_t key;      /* the same if the same file is loaded at the same address again */
    atomic_uint epoch; /* the last og_module_epoch in which it was seen */
    struct og_mapped_module *older;
    char build_id[2 * OG_MAX_BUILD_ID_BYTES + 1]; /* as the journal has it */
    char path[PATH_MAX];                          /* right even after a chdir; "" for the vDSO */
} og_mapped_module;

/* NULL if the address is in no module, as in code that a JIT compiler has made. The result is never
 * freed. */
const og_mapped_module *og_mapped_module_at(const void *address);
/* A path by which the module can be read. */
const char *og_file_of_module(const og_mapped_module *module);
