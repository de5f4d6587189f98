/* The dynamic symbols of the loaded modules, read from memory.
 *
 * dlsym cannot serve for this: it takes the loader's lock, sees only one scope, and before glibc
 * 2.36 it finds the oldest version of a symbol. */
#pragma once

#include "record/core/modules.h"

#include <link.h>

typedef ElfW(Sym) og_elf_symbol;
typedef ElfW(Rela) og_relocation;

typedef struct {
    const og_relocation *first, *end;
} og_relocations;

typedef struct {
    og_module module;
    const og_elf_symbol *symbols;
    const char *names;
    const uint32_t *gnu_hash, *old_hash; /* either may be NULL */
    const uint16_t *versions;            /* by symbol; may be NULL */
    og_relocations data, calls;          /* `calls` are those of the PLT */
} og_symbol_table;

og_symbol_table og_symbols_of(const og_module *module);
/* The same from its dynamic section, for which the module needs only its base. */
og_symbol_table og_symbols_in(const og_module *module, const ElfW(Dyn) * dynamic);
size_t og_count_symbols(const og_symbol_table *table);
/* The module's default version of the symbol, or NULL. */
const og_elf_symbol *og_definition_in(const og_symbol_table *table, const char *name);
/* The first module but the recorder that defines the symbol, in any scope. Its `end` is 0 if there
 * is none. */
og_module og_module_defining(const char *name);
/* The name of the OpenMP runtime among the libraries that the module needs, or NULL. */
const char *og_runtime_needed_by(const og_module *module);
/* Given any version of a function, the one that a program links today. */
void *og_default_version(void *function, const char *name);
/* Changes a word of the module, also where the loader has made it read-only. */
void og_patch_word(const og_module *module, const void *address, uintptr_t value);
