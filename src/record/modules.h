/* The program and the libraries that it has loaded.
 *
 * Nothing here takes the loader's lock, which a thread holds while it runs a library's constructor,
 * and so perhaps while it waits for a team. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t first, end; /* both 0 if there is no such module */
    uintptr_t base;
    const char *name; /* "" for the program */
    const uint8_t *build_id;
    size_t build_id_bytes;
} og_module;

/* Changes when a module is unloaded, after which an address may mean something else. */
extern atomic_uint og_module_epoch;

/* After dlclose. */
void og_note_unloading(void);
og_module og_module_at(const void *address);
/* NULL after the last. The program is the first. */
const char *og_name_of_module(unsigned index);
bool og_is_recorder(const og_module *module);
/* How many OpenMP runtimes are loaded, by their names; and one of them. */
unsigned og_count_runtimes(const char **name);

static inline bool og_module_has(const og_module *module, const void *address)
{
    return (uintptr_t)address >= module->first && (uintptr_t)address < module->end;
}
