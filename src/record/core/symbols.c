#include "record/core/symbols.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HIDDEN_VERSION = 0x8000
};

/* The header of a GNU hash table. Its Bloom filter, buckets and chains follow. */
enum {
    BUCKET_COUNT,
    FIRST_HASHED,
    FILTER_WORDS,
    GNU_HEAD_LENGTH = 4
};

/* On most machines the loader has added the base already. */
static const void *address_in(const og_module *module, uintptr_t value)
{
    return (const void *)(value && value < module->base ? module->base + value : value);
}

static og_relocations relocations_at(const og_module *module, uintptr_t start, size_t bytes)
{
    const og_relocation *first = address_in(module, start);
    return (og_relocations){first, first ? first + bytes / sizeof *first : NULL};
}

og_symbol_table og_symbols_in(const og_module *module, const ElfW(Dyn) * dynamic)
{
    og_symbol_table table = {.module = *module};
    uintptr_t values[DT_JMPREL + 1] = {0};
    size_t relative_count = 0;
    for (const ElfW(Dyn) *each = dynamic; each && each->d_tag; each++) {
        if (each->d_tag == DT_GNU_HASH)
            table.gnu_hash = address_in(module, each->d_un.d_ptr);
        else if (each->d_tag == DT_VERSYM)
            table.versions = address_in(module, each->d_un.d_ptr);
        else if (each->d_tag == DT_RELACOUNT)
            relative_count = each->d_un.d_val;
        else if (each->d_tag > 0 && each->d_tag <= DT_JMPREL)
            values[each->d_tag] = each->d_un.d_val;
    }
    table.symbols = address_in(module, values[DT_SYMTAB]);
    table.names = address_in(module, values[DT_STRTAB]);
    table.old_hash = address_in(module, values[DT_HASH]);
    table.data = relocations_at(module, values[DT_RELA], values[DT_RELASZ]);
    if (table.data.first)
        table.data.first += relative_count; /* these name no symbol */
    if (values[DT_PLTREL] == DT_RELA)
        table.calls = relocations_at(module, values[DT_JMPREL], values[DT_PLTRELSZ]);
    return table;
}

og_symbol_table og_symbols_of(const og_module *module)
{
    const og_segment *dynamic = og_segment_of(module, PT_DYNAMIC);
    return og_symbols_in(module, dynamic ? (const void *)(module->base + dynamic->p_vaddr) : NULL);
}

static const uint32_t *buckets_of(const uint32_t *hash)
{
    return hash + GNU_HEAD_LENGTH + hash[FILTER_WORDS] * (sizeof(ElfW(Addr)) / sizeof *hash);
}

/* The index after the last symbol of the chain that has this one. */
static size_t end_of_chain(const uint32_t *hash, size_t symbol)
{
    const uint32_t *chains = buckets_of(hash) + hash[BUCKET_COUNT];
    if (symbol < hash[FIRST_HASHED] || !symbol)
        return 0;
    while (!(chains[symbol - hash[FIRST_HASHED]] & 1))
        symbol++;
    return symbol + 1;
}

size_t og_count_symbols(const og_symbol_table *table)
{
    const uint32_t *hash = table->gnu_hash;
    if (!hash)
        return table->old_hash ? table->old_hash[1] : 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < hash[BUCKET_COUNT]; i++)
        if (buckets_of(hash)[i] > last)
            last = buckets_of(hash)[i];
    return end_of_chain(hash, last);
}

/* A sanitizer wraps strcmp, and may ask for a function before it has started. */
static bool is_same_name(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

const og_elf_symbol *og_definition_in(const og_symbol_table *table, const char *name)
{
    size_t first = 0;
    size_t end = 0;
    if (table->gnu_hash && table->gnu_hash[BUCKET_COUNT]) {
        uint32_t hash = 5381;
        for (const char *at = name; *at; at++)
            hash = hash * 33 + (uint8_t)*at;
        first = buckets_of(table->gnu_hash)[hash % table->gnu_hash[BUCKET_COUNT]];
        end = end_of_chain(table->gnu_hash, first);
    } else {
        end = og_count_symbols(table);
    }
    for (size_t i = first; i < end; i++) {
        const og_elf_symbol *symbol = &table->symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_value &&
            !(table->versions && table->versions[i] & HIDDEN_VERSION) &&
            is_same_name(table->names + symbol->st_name, name))
            return symbol;
    }
    return NULL;
}

static bool defines(const og_module *module, const void *name)
{
    const og_symbol_table table = og_symbols_of(module);
    return !og_is_recorder(module) && og_definition_in(&table, name);
}

og_module og_module_defining(const char *name)
{
    return og_find_module(defines, name);
}

const char *og_runtime_needed_by(const og_module *module)
{
    const og_segment *dynamic = og_segment_of(module, PT_DYNAMIC);
    if (!dynamic)
        return NULL;
    const char *names = og_symbols_of(module).names;
    for (const ElfW(Dyn) *each = (const void *)(module->base + dynamic->p_vaddr); each->d_tag;
         each++)
        if (each->d_tag == DT_NEEDED && og_is_name_of_runtime(names + each->d_un.d_val))
            return names + each->d_un.d_val;
    return NULL;
}

void *og_default_version(void *function, const char *name)
{
    const og_module module = og_module_at(function);
    const og_symbol_table table = og_symbols_of(&module);
    const og_elf_symbol *symbol = og_definition_in(&table, name);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return function;
    return (void *)(module.base + symbol->st_value);
}

static int protection_at(const og_module *module, uintptr_t address, uintptr_t page)
{
    const uintptr_t offset = address - module->base;
    const og_segment *relro = og_segment_of(module, PT_GNU_RELRO);
    if (relro && offset >= relro->p_vaddr / page * page &&
        offset < (relro->p_vaddr + relro->p_memsz) / page * page)
        return PROT_READ;
    for (const og_segment *each = module->segments; each < module->segments_end; each++)
        if (each->p_type == PT_LOAD && offset - each->p_vaddr < each->p_memsz)
            return PROT_READ | (each->p_flags & PF_W ? PROT_WRITE : 0) |
                   (each->p_flags & PF_X ? PROT_EXEC : 0);
    return PROT_READ;
}

void og_patch_word(const og_module *module, const void *address, uintptr_t value)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const int protection = protection_at(module, (uintptr_t)address, page);
    void *start = (void *)((uintptr_t)address / page * page);
    if ((uintptr_t)address % sizeof value ||
        (!(protection & PROT_WRITE) && mprotect(start, page, protection | PROT_WRITE) != 0))
        return;
    __atomic_store_n((uintptr_t *)address, value, __ATOMIC_RELEASE);
    if (!(protection & PROT_WRITE))
        mprotect(start, page, protection);
}
