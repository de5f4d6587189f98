#include "record/core/modules.h"

#include "record/core/own_stack.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

typedef ElfW(Nhdr) note;

enum {
    MAX_WAIT_SECONDS = 5
};

atomic_uint og_module_epoch, og_unloading_threads;

/* glibc does not unlock its list of modules in a forked child, so a fork waits for our readers of
 * that list. The waits time out, since either side may hold a lock of the program's that the other
 * needs. */
static pthread_rwlock_t reading = PTHREAD_RWLOCK_INITIALIZER;
static OG_THREAD_LOCAL bool is_forking;

static bool take_lock(int (*take)(pthread_rwlock_t *, const struct timespec *))
{
    const struct timespec deadline = {.tv_sec = time(NULL) + MAX_WAIT_SECONDS};
    return take(&reading, &deadline) == 0;
}

static void iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    const bool has_lock = !is_forking && take_lock(pthread_rwlock_timedrdlock);
    dl_iterate_phdr(visit, data);
    if (has_lock)
        pthread_rwlock_unlock(&reading);
}

void og_hold_modules(void)
{
    is_forking = take_lock(pthread_rwlock_timedwrlock);
}

void og_release_modules(void)
{
    if (is_forking)
        pthread_rwlock_unlock(&reading);
    is_forking = false;
}

void og_forget_module_readers(void)
{
    pthread_rwlock_init(&reading, NULL);
    og_unloading_threads = 0;
    is_forking = false;
}

static int count_unloaded(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size, (void)data;
    og_module_epoch = (unsigned)loaded->dlpi_subs;
    return 1;
}

void og_note_unloading(void)
{
    iterate(count_unloaded, NULL);
}

static size_t padded(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

const uint8_t *og_build_id_of(const og_module *module, size_t *bytes)
{
    for (const og_segment *notes = module->segments; notes < module->segments_end; notes++) {
        const size_t alignment = notes->p_align == 8 ? 8 : 4;
        const uint8_t *first = (const uint8_t *)(module->base + notes->p_vaddr);
        for (size_t at = 0; notes->p_type == PT_NOTE && at + sizeof(note) <= notes->p_memsz;) {
            const note *each = (const note *)(first + at);
            const size_t contents = at + padded(sizeof *each + each->n_namesz, alignment);
            *bytes = each->n_descsz;
            if (each->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(each + 1), "GNU") == 0)
                return first + contents;
            at = contents + padded(each->n_descsz, alignment);
        }
    }
    *bytes = 0;
    return NULL;
}

const og_segment *og_segment_of(const og_module *module, uint32_t type)
{
    for (const og_segment *each = module->segments; each < module->segments_end; each++)
        if (each->p_type == type)
            return each;
    return NULL;
}

static og_module describe(const struct dl_phdr_info *loaded)
{
    og_module module = {0,
                        0,
                        loaded->dlpi_addr,
                        loaded->dlpi_name,
                        loaded->dlpi_phdr,
                        loaded->dlpi_phdr + loaded->dlpi_phnum};
    for (const og_segment *each = module.segments; each < module.segments_end; each++) {
        if (each->p_type != PT_LOAD)
            continue;
        /* They are in the order of their addresses. */
        if (!module.end)
            module.first = module.base + each->p_vaddr;
        module.end = module.base + each->p_vaddr + each->p_memsz;
    }
    return module;
}

og_module og_module_with_header(const ElfW(Ehdr) * header)
{
    struct dl_phdr_info loaded = {.dlpi_name = "",
                                  .dlpi_phdr = (const void *)((uintptr_t)header + header->e_phoff),
                                  .dlpi_phnum = header->e_phnum};
    const og_module unmoved = describe(&loaded);
    const og_segment *first = og_segment_of(&unmoved, PT_LOAD);
    if (first)
        loaded.dlpi_addr = (uintptr_t)header - (first->p_vaddr - first->p_offset);
    return describe(&loaded);
}

og_module og_recorder_module(void)
{
    extern const ElfW(Ehdr) own_header __asm__("__ehdr_start")
        __attribute__((visibility("hidden")));
    return og_module_with_header(&own_header);
}

typedef struct {
    bool (*is_wanted)(const og_module *module, const void *data);
    const void *data;
    og_module found;
} module_search;

static int consider_module(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    module_search *search = data;
    const og_module module = describe(loaded);
    if (!search->is_wanted(&module, search->data))
        return 0;
    search->found = module;
    return 1;
}

og_module og_find_module(bool (*is_wanted)(const og_module *module, const void *data),
                         const void *data)
{
    module_search search = {is_wanted, data, {.name = ""}};
    iterate(consider_module, &search);
    return search.found;
}

og_module og_module_at(const void *address)
{
    return og_find_module(og_module_has, address);
}

static int count_loads(struct dl_phdr_info *loaded, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = loaded->dlpi_adds;
    return 1;
}

uint64_t og_count_loads(void)
{
    uint64_t count = 0;
    iterate(count_loads, &count);
    return count;
}

typedef struct {
    uint64_t since, until;
    void (*visit)(const og_module *module, const void *data);
    const void *data;
    uint64_t count, index;
} visit_of_new;

static int count_module(struct dl_phdr_info *loaded, size_t size, void *count)
{
    (void)loaded, (void)size;
    ++*(uint64_t *)count;
    return 0;
}

/* The loader appends to its list, so the modules of the last n loads are among its last n. */
static int visit_if_new(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    visit_of_new *self = data;
    if (!self->index)
        iterate(count_module, &self->count);
    const uint64_t number = loaded->dlpi_adds - (self->count - ++self->index);
    const og_module module = describe(loaded);
    if (number > self->since && number <= self->until)
        self->visit(&module, self->data);
    return 0;
}

void og_visit_modules(uint64_t since, uint64_t until,
                      void (*visit)(const og_module *module, const void *data), const void *data)
{
    iterate(visit_if_new, &(visit_of_new){since, until, visit, .data = data});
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
    iterate(take_name, &search);
    return search.name;
}

bool og_is_recorder(const og_module *module)
{
    return og_module_has(module, &og_module_epoch);
}

bool og_is_preloaded(void)
{
    static _Atomic enum {
        UNKNOWN,
        NO,
        YES
    } answer;
    if (answer == UNKNOWN) {
        void *program = dlopen(NULL, RTLD_LAZY);
        const og_module owner = og_module_at(program ? dlsym(program, "_Exit") : NULL);
        answer = og_is_recorder(&owner) ? YES : NO;
    }
    return answer == YES;
}

typedef struct {
    unsigned count;
    const char *name;
} runtime_search;

/* Python's wheels carry copies with names like libgomp-a34b3233.so.1. */
bool og_is_name_of_runtime(const char *path)
{
    static const char *const names[] = {"libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp5"};
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(file, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static int consider_runtime(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    runtime_search *search = data;
    if (og_is_name_of_runtime(loaded->dlpi_name))
        *search = (runtime_search){search->count + 1, loaded->dlpi_name};
    return 0;
}

unsigned og_count_runtimes(const char **name)
{
    runtime_search search = {0};
    iterate(consider_runtime, &search);
    *name = search.name;
    return search.count;
}
