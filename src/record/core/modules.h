/* The program and the libraries that it has loaded.
 *
 * Nothing here takes the loader's lock, which a thread holds while it runs a library's constructor,
 * and so perhaps while it waits for a team. */
#pragma once

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef ElfW(Phdr) og_segment;

typedef struct {
    uintptr_t first, end; /* both 0 if there is no such module */
    uintptr_t base;
    const char *name; /* "" for the program */
    const og_segment *segments, *segments_end;
} og_module;

/* Changes when a module is unloaded, after which an address may mean something else. */
extern atomic_uint og_module_epoch;
/* How many threads are in dlclose, and may have unloaded a module before that has changed. */
extern atomic_uint og_unloading_threads;

/* Before a fork, and after it in the parent and in the child. */
void og_hold_modules(void);
void og_release_modules(void);
void og_forget_module_readers(void);
/* After dlclose. */
void og_note_unloading(void);
/* The first module that `is_wanted` accepts. */
og_module og_find_module(bool (*is_wanted)(const og_module *module, const void *data),
                         const void *data);
og_module og_module_at(const void *address);
/* The module whose ELF header is mapped at `header`, without its name. It asks the loader nothing.
 */
og_module og_module_with_header(const ElfW(Ehdr) * header);
/* The recorder itself, in the same way. */
og_module og_recorder_module(void);
/* How many modules have ever been loaded. */
uint64_t og_count_loads(void);
/* Visits the modules that were loaded between those two counts, and perhaps some earlier ones. */
void og_visit_modules(uint64_t since, uint64_t until,
                      void (*visit)(const og_module *module, const void *data), const void *data);
/* The module's first segment of that type, or NULL. */
const og_segment *og_segment_of(const og_module *module, uint32_t type);
/* NULL if it has none. */
const uint8_t *og_build_id_of(const og_module *module, size_t *bytes);
/* NULL if `index` is past the last module. The program is module 0. */
const char *og_name_of_module(unsigned index);
bool og_is_recorder(const og_module *module);
/* False if libomp has loaded the recorder as a tool. The first call takes the loader's lock. */
bool og_is_preloaded(void);
bool og_is_name_of_runtime(const char *path);
/* Counts the loaded OpenMP runtimes by their file names, and gives the name of one. */
unsigned og_count_runtimes(const char **name);

static inline bool og_module_has(const og_module *module, const void *address)
{
    return (uintptr_t)address >= module->first && (uintptr_t)address < module->end;
}
