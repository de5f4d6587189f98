#include "record/core/module_map.h"

#include "base/hash.h"
#include "journal/environment.h"
#include "record/core/own_memory.h"
#include "record/core/own_stack.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HOLE_COUNT = 16,
    HOLE_LIFETIME_NS = 100000000,
    READ_BYTES = 2 * PATH_MAX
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

/* Takes "FIRST-END rwxp OFFSET DEVICE INODE PATH". False if the image is complete, and no later one
 * can hold the address. */
static bool add_mapping(image *self, char *line, uintptr_t address)
{
    const uintptr_t first = strtoull(line, &line, 16);
    const uintptr_t end = strtoull(line + 1, &line, 16);
    const char *rights = line + 1;
    const uint64_t offset = strtoull(line + strlen(" rwxp"), &line, 16);
    const uint64_t inode = strtoull(line + 1 + strcspn(line + 1, " "), &line, 10);
    line += strspn(line, " ");
    /* lld maps the first page of a small module several times. */
    if (!inode || inode != self->inode || (!offset && self->is_past_header)) {
        if (first > address)
            return false;
        self->first = first;
        self->code_first = self->code_end = 0;
        self->inode = inode;
        const bool is_file = inode || strcmp(line, "[vdso]") == 0;
        self->header_bytes = is_file && !offset && rights[0] == 'r' ? end - first : 0;
        (void)snprintf(self->path, sizeof self->path, "%s", inode ? line : "");
    }
    self->end = end;
    self->is_past_header = offset || rights[1] == 'w';
    if (rights[2] == 'x') {
        self->code_first = self->code_end ? self->code_first : first;
        self->code_end = end;
    }
    return true;
}

/* Finds the last image that starts at or before the address. stdio would call malloc. */
static void find_image(image *self, uintptr_t address)
{
    const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char text[READ_BYTES + 1];
    size_t kept = 0;
    bool wants_more = true;
    ssize_t count = 0;
    for (off_t at = 0; wants_more && (count = pread(file, text + kept, READ_BYTES - kept, at)) > 0;
         at += count) {
        text[kept + (size_t)count] = '\0';
        char *line = text;
        for (char *end = NULL; wants_more && (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            wants_more = add_mapping(self, line, address);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close(file);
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
    image found = {0};
    find_image(&found, self->address);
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
