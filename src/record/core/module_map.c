#include "record/core/module_map.h"

#include "base/hash.h"
#include "journal/environment.h"
#include "record/core/mappings.h"
#include "record/core/own_memory.h"
#include "record/core/own_stack.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HOLE_COUNT = 16,
    HOLE_LIFETIME_NS = 100000000
};

static og_mapped_module *_Atomic newest;

/* Ranges that hold no module. They expire, since a module may come to lie there. */
static struct {
    atomic_uintptr_t first, end;
    _Atomic uint64_t expiry;
} holes[HOLE_COUNT];
static atomic_uint hole_count;

/* Consecutive mappings that belong to one load of one file, or a single anonymous one. */
typedef struct {
    uintptr_t sought; /* the image is the last one that starts at or before this address */
    uintptr_t first, end, code_first, code_end;
    uint64_t inode;
    size_t header_bytes; /* how much of the file's start can be read at `first` */
    bool is_past_header;
    char path[PATH_MAX];
} image;

typedef struct {
    uintptr_t address;
    const og_mapped_module *found;
} search;

/* False if the image is complete, and no later one can hold the address that is sought. */
static bool add_mapping(const og_mapping *mapping, void *data)
{
    image *self = data;
    const uint64_t inode = mapping->inode;
    /* lld maps the first page of a small module several times. */
    if (!inode || inode != self->inode || (!mapping->offset && self->is_past_header)) {
        if (mapping->first > self->sought)
            return false;
        self->first = mapping->first;
        self->code_first = self->code_end = 0;
        self->inode = inode;
        const bool has_header = (inode || strcmp(mapping->path, "[vdso]") == 0) &&
                                !mapping->offset && mapping->rights[0] == 'r';
        self->header_bytes = has_header ? mapping->end - mapping->first : 0;
        (void)snprintf(self->path, sizeof self->path, "%s", inode ? mapping->path : "");
    }
    self->end = mapping->end;
    self->is_past_header = mapping->offset || mapping->rights[1] == 'w';
    if (mapping->rights[2] == 'x') {
        self->code_first = self->code_end ? self->code_first : mapping->first;
        self->code_end = mapping->end;
    }
    return true;
}

/* A file of data is not read, since that can raise SIGBUS. */
static bool is_module(const image *self)
{
    const ElfW(Ehdr) *header = (const void *)self->first;
    return self->code_end && self->header_bytes && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_phoff + header->e_phnum * sizeof(og_segment) <= self->header_bytes;
}

/* /proc/self/exe reaches the program even after its file has been replaced. */
const char *og_file_of_module(const og_mapped_module *module)
{
    const bool is_program = og_module_has(&module->loaded, (const void *)getauxval(AT_PHDR));
    return is_program && access(module->path, F_OK) != 0 ? "/proc/self/exe" : module->path;
}

static void identify(og_mapped_module *module)
{
    size_t count = 0;
    const uint8_t *bytes = og_build_id_of(&module->loaded, &count);
    for (size_t i = 0; i < count && i < OG_MAX_BUILD_ID_BYTES; i++)
        (void)snprintf(module->build_id + 2 * i, 3, "%02x", bytes[i]);
    struct stat status;
    if (!count && stat(og_file_of_module(module), &status) == 0)
        (void)snprintf(module->build_id, sizeof module->build_id, "@%jd.%jd.%ju",
                       (intmax_t)status.st_mtime, (intmax_t)status.st_size,
                       (uintmax_t)status.st_ino);
    module->key = module->loaded.first;
    for (const char *at = module->build_id; *at; at++)
        module->key = og_hash(module->key, (uint8_t)*at);
}

static const og_mapped_module *add_module(const image *from, unsigned epoch)
{
    og_mapped_module *made = og_own_alloc(sizeof *made);
    if (!made)
        return NULL;
    made->loaded = og_module_with_header((const void *)from->first);
    made->code_first = from->code_first;
    made->code_end = from->code_end;
    made->epoch = epoch;
    memcpy(made->path, from->path, strlen(from->path));
    identify(made);
    for (og_mapped_module *known = newest; known; known = known->older) {
        if (known->key == made->key) {
            og_own_free(made, sizeof *made);
            known->epoch = epoch;
            return known;
        }
    }
    made->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &made->older, made)) {
    }
    return made;
}

static void add_hole(uintptr_t first, uintptr_t end)
{
    const unsigned at = hole_count++ % HOLE_COUNT;
    holes[at].expiry = 0;
    holes[at].first = first;
    holes[at].end = end;
    holes[at].expiry = og_now() + HOLE_LIFETIME_NS;
}

static void read_maps(void *data)
{
    search *self = data;
    const unsigned epoch = og_module_epoch;
    image found = {.sought = self->address};
    og_visit_mappings(add_mapping, &found);
    if (self->address >= found.end)
        add_hole(self->address, self->address + 1);
    else if (!is_module(&found))
        add_hole(found.first, found.end);
    else
        self->found = add_module(&found, epoch);
}

const og_mapped_module *og_mapped_module_at(const void *address)
{
    if (!address)
        return NULL;
    for (const og_mapped_module *each = newest; each; each = each->older)
        if (og_module_has(&each->loaded, address) && each->epoch == og_module_epoch)
            return each;
    search wanted = {(uintptr_t)address, NULL};
    for (unsigned i = 0; i < HOLE_COUNT; i++)
        if (wanted.address >= holes[i].first && wanted.address < holes[i].end &&
            og_now() < holes[i].expiry)
            return NULL;
    og_on_own_stack(read_maps, &wanted);
    return wanted.found;
}
