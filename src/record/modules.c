#include "record/modules.h"

#include <link.h>
#include <string.h>

typedef ElfW(Phdr) segment;
typedef ElfW(Nhdr) note;

atomic_uint og_module_epoch;

static int count_unloaded(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size, (void)data;
    og_module_epoch = (unsigned)loaded->dlpi_subs;
    return 1;
}

void og_note_unloading(void)
{
    dl_iterate_phdr(count_unloaded, NULL);
}

static size_t padded(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static void find_build_id(og_module *module, const segment *notes)
{
    size_t alignment = 4;
    if (notes->p_align == 8)
        alignment = 8;
    const uint8_t *first = (const uint8_t *)(module->base + notes->p_vaddr);
    for (size_t at = 0; at + sizeof(note) <= notes->p_memsz;) {
        const note *each = (const note *)(first + at);
        const size_t contents = at + padded(sizeof *each + each->n_namesz, alignment);
        if (each->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(each + 1), "GNU") == 0) {
            module->build_id = first + contents;
            module->build_id_bytes = each->n_descsz;
        }
        at = contents + padded(each->n_descsz, alignment);
    }
}

typedef struct {
    const void *address;
    og_module found;
} module_search;

static int consider_module(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    module_search *search = data;
    og_module module = {UINTPTR_MAX, 0, loaded->dlpi_addr, .name = loaded->dlpi_name};
    const segment *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    for (const segment *each = loaded->dlpi_phdr; each < end; each++) {
        if (each->p_type != PT_LOAD)
            continue;
        /* They are in the order of their addresses. */
        if (!module.end)
            module.first = module.base + each->p_vaddr;
        module.end = module.base + each->p_vaddr + each->p_memsz;
    }
    if (!og_module_has(&module, search->address))
        return 0;
    for (const segment *each = loaded->dlpi_phdr; each < end; each++)
        if (each->p_type == PT_NOTE)
            find_build_id(&module, each);
    search->found = module;
    return 1;
}

og_module og_module_at(const void *address)
{
    module_search search = {address, {.name = ""}};
    dl_iterate_phdr(consider_module, &search);
    return search.found;
}

typedef struct {
    unsigned to_skip;
    const char *name;
} name_search;

static int take_name(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    name_search *search = data;
    if (search->to_skip--)
        return 0;
    search->name = loaded->dlpi_name;
    return 1;
}

const char *og_name_of_module(unsigned index)
{
    name_search search = {index, NULL};
    dl_iterate_phdr(take_name, &search);
    return search.name;
}

bool og_is_recorder(const og_module *module)
{
    return og_module_has(module, &og_module_epoch);
}

typedef struct {
    unsigned count;
    const char *name;
} runtime_search;

/* Python's wheels carry copies with names like libgomp-a34b3233.so.1. */
static int consider_runtime(struct dl_phdr_info *loaded, size_t size, void *data)
{
    static const char *const names[] = {"/libgomp.", "/libgomp-", "/libomp.", "/libomp-",
                                        "/libiomp5"};
    (void)size;
    runtime_search *search = data;
    const char *file = strrchr(loaded->dlpi_name, '/');
    for (size_t i = 0; i < sizeof names / sizeof *names && file; i++)
        if (strncmp(file, names[i], strlen(names[i])) == 0)
            *search = (runtime_search){search->count + 1, loaded->dlpi_name};
    return 0;
}

unsigned og_count_runtimes(const char **name)
{
    runtime_search search = {0};
    dl_iterate_phdr(consider_runtime, &search);
    *name = search.name;
    return search.count;
}
