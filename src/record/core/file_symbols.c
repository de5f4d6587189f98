#include "record/core/file_symbols.h"

#include "record/core/module_map.h"
#include "record/core/symbols.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 1024 /* with the sizes of the segments, and the build id */
};

static bool lies_in(size_t size, uint64_t offset, uint64_t bytes)
{
    return offset <= size && bytes <= size - offset;
}

/* The function's offset in its module, or 0. `file` has the bytes of an ELF file. */
static uintptr_t find_in_symtab(const char *file, size_t size, const char *name)
{
    const ElfW(Ehdr) *head = (const void *)file;
    if (size < sizeof *head || !lies_in(size, head->e_shoff, head->e_shnum * sizeof(ElfW(Shdr))))
        return 0;
    const ElfW(Shdr) *sections = (const void *)(file + head->e_shoff);
    const size_t bytes = strlen(name) + 1;
    for (const ElfW(Shdr) *table = sections; table < sections + head->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= head->e_shnum ||
            !lies_in(size, table->sh_offset, table->sh_size))
            continue;
        const og_elf_symbol *symbols = (const void *)(file + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
            const uint64_t at = sections[table->sh_link].sh_offset + symbols[i].st_name;
            if (symbols[i].st_shndx != SHN_UNDEF && lies_in(size, at, bytes) &&
                memcmp(file + at, name, bytes) == 0)
                return symbols[i].st_value;
        }
    }
    return 0;
}

void *og_function_beside(const void *address, const char *name)
{
    const og_mapped_module *module = og_mapped_module_at(address);
    if (!module)
        return NULL;
    const og_symbol_table table = og_symbols_of(&module->loaded);
    const og_elf_symbol *exported = og_definition_in(&table, name);
    if (exported)
        return (void *)(module->loaded.base + exported->st_value);
    const int file = open(og_file_of_module(module), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return NULL;
    /* The program may have been rebuilt since it started. */
    const bool is_same = memcmp(bytes, (const void *)module->loaded.first, HEAD_BYTES) == 0;
    const uintptr_t offset = is_same ? find_in_symtab(bytes, size, name) : 0;
    munmap(bytes, size);
    return offset ? (void *)(module->loaded.base + offset) : NULL;
}
