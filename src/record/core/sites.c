#include "record/core/sites.h"

#include "journal/environment.h"
#include "record/core/disk_budget.h"
#include "record/core/folder.h"
#include "record/core/module_copy.h"
#include "record/core/modules.h"
#include "record/core/thread_file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_BUILD_ID_BYTES = 64,
    ARCHIVE_BYTES_OF_SITE = 512 /* for its region, beyond the length of the site itself */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static og_site_cache shared_sites;
static uint32_t site_count;
static uint64_t file_size;

static bool is_same_call(const og_call_site *a, const og_call_site *b)
{
    return a->return_address == b->return_address && a->kind == b->kind && a->body == b->body &&
           a->source == b->source && a->within == b->within && a->entry_point == b->entry_point;
}

static og_site_slot *find_slot(const og_site_cache *table, const og_call_site *call)
{
    const uint64_t key = (uintptr_t)call->return_address * 3 + (uintptr_t)call->body * 5 +
                         (uintptr_t)call->within * 7 + (uintptr_t)call->source + call->kind;
    size_t at = (key * 0x9E3779B97F4A7C15U >> 32) & (table->size - 1);
    while (table->slots[at].site && !is_same_call(&table->slots[at].call, call))
        at = (at + 1) & (table->size - 1);
    return &table->slots[at];
}

static unsigned present_epoch(void)
{
    return atomic_load_explicit(&og_module_epoch, memory_order_relaxed);
}

/* Makes room for one more site. It first empties the table if a module has been unloaded, since
 * addresses may then be reused. */
static bool make_room(og_site_cache *table)
{
    const unsigned epoch = present_epoch();
    if (table->epoch != epoch) {
        free(table->slots);
        *table = (og_site_cache){.epoch = epoch};
    }
    if (table->count * 2 < table->size)
        return true;
    const size_t size = table->size ? table->size * 2 : 64;
    const og_site_cache old = *table;
    table->slots = calloc(size, sizeof *table->slots);
    if (!table->slots) {
        *table = old;
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return false;
    }
    table->size = size;
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].site)
            *find_slot(table, &old.slots[i].call) = old.slots[i];
    free(old.slots);
    return true;
}

static void put_text(FILE *out, const char *text)
{
    if (text)
        (void)fputs(text, out);
    (void)fputc('\0', out);
}

static void put_address(FILE *out, const og_module *module, const void *address)
{
    const uintptr_t offset = og_module_has(module, address) ? (uintptr_t)address - module->base : 0;
    (void)fprintf(out, "%ju%c", (uintmax_t)offset, '\0');
}

/* Before the first construct, and with only one thread, the time to copy can be left out of the
 * run. */
static void copy_module(const char *path, const char *build_id)
{
    const bool is_first = !site_count && !og_newest_thread()->older;
    const uint64_t start = og_now();
    og_copy_module(path, build_id, is_first);
    if (is_first)
        og_start_later(og_now() - start);
}

/* The module's path comes from /proc/self/maps, which is right even after a chdir. */
static void put_module(FILE *out, const og_module *module)
{
    char *line = NULL;
    size_t room = 0;
    const char *path = NULL;
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && module->end && !path && getline(&line, &room, maps) > 0) {
        char *end = NULL;
        if (strtoull(line, &end, 16) <= module->first &&
            module->first < strtoull(end + 1, NULL, 16)) {
            line[strcspn(line, "\n")] = '\0';
            path = strchr(line, '/');
        }
    }
    char build_id[2 * MAX_BUILD_ID_BYTES + 1] = "";
    size_t count = 0;
    const uint8_t *bytes = og_build_id_of(module, &count);
    for (size_t i = 0; i < count && i < MAX_BUILD_ID_BYTES; i++)
        (void)snprintf(build_id + 2 * i, 3, "%02x", bytes[i]);
    /* /proc/self/exe reaches the program even after its file has been replaced. */
    const char *file = path && !*module->name && access(path, F_OK) != 0 ? "/proc/self/exe" : path;
    struct stat status;
    if (!*build_id && file && stat(file, &status) == 0)
        (void)snprintf(build_id, sizeof build_id, "@%jd.%jd.%ju", (intmax_t)status.st_mtime,
                       (intmax_t)status.st_size, (uintmax_t)status.st_ino);
    if (file)
        copy_module(file, build_id);
    put_text(out, path);
    put_text(out, build_id);
    free(line);
    if (maps)
        (void)fclose(maps);
}

static og_module module_of(const og_call_site *call)
{
    if (call->body)
        return og_module_at(call->body);
    if (call->source)
        return og_module_at(call->source);
    const og_module caller = og_module_at(call->return_address);
    return og_is_recorder(&caller) ? og_module_at(call->within) : caller;
}

/* Returns 0 or an errno. */
static int append_to_file(const char *name, const void *bytes, size_t count, uint64_t new_size)
{
    const int file = og_open_in_journal(name, O_WRONLY | O_APPEND | O_CREAT, new_size);
    if (file < 0)
        return errno;
    errno = ENOSPC;
    const bool is_written = write(file, bytes, count) == (ssize_t)count;
    if (close(file) != 0 || !is_written)
        return errno;
    return 0;
}

/* Returns 0 or an errno. */
static int write_site(const og_call_site *call, const og_module *module)
{
    char *bytes = NULL;
    size_t count = 0;
    FILE *out = open_memstream(&bytes, &count);
    if (!out)
        return ENOMEM;
    (void)fprintf(out, "%d%c", (int)call->kind, '\0');
    put_text(out, call->entry_point);
    put_text(out, call->source);
    put_module(out, module);
    put_address(out, module, call->body);
    put_address(out, module, call->return_address);
    put_address(out, module, call->within);
    int error = ENOMEM;
    if (fclose(out) == 0)
        error = append_to_file(OG_JOURNAL_SITES_FILE, bytes, count, file_size += count);
    free(bytes);
    if (error)
        return error;
    if (!og_reserve_bytes(count + sizeof(og_module_extent), count + ARCHIVE_BYTES_OF_SITE))
        og_stop_at_limit();
    const og_module_extent extent = {htole64(module->base), htole64(module->first),
                                     htole64(module->end)};
    return append_to_file(OG_JOURNAL_EXTENTS_FILE, &extent, sizeof extent,
                          (site_count + 1ULL) * sizeof extent);
}

static uint32_t number_site(const og_call_site *call)
{
    if (call->kind <= OG_SITE_MPI)
        og_note_runtime();
    const og_module module = module_of(call);
    uint32_t site = 1;
    pthread_mutex_lock(&lock);
    if (og_is_recording() && make_room(&shared_sites)) {
        og_site_slot *slot = find_slot(&shared_sites, call);
        if (!slot->site) {
            og_lock_files(false);
            const int error = write_site(call, &module);
            og_unlock_files();
            if (error)
                og_fail_to_write(error);
            else
                og_count_site();
            *slot = (og_site_slot){*call, ++site_count};
            shared_sites.count++;
        }
        site = slot->site;
    }
    pthread_mutex_unlock(&lock);
    return site;
}

typedef struct {
    og_site_cache cache;
    const og_call_site *call;
    uint32_t site; /* plus one */
} cache_miss;

static void add_to_cache(void *data)
{
    cache_miss *miss = data;
    if (!make_room(&miss->cache))
        return;
    miss->site = number_site(miss->call);
    *find_slot(&miss->cache, miss->call) = (og_site_slot){*miss->call, miss->site};
    miss->cache.count++;
}

uint32_t og_site_of(og_site_cache *cache, const og_call_site *call)
{
    uint32_t site = 0;
    if (cache->size && cache->epoch == present_epoch())
        site = find_slot(cache, call)->site;
    if (site)
        return site - 1;
    cache_miss miss = {*cache, call, 1};
    og_on_own_stack(add_to_cache, &miss);
    *cache = miss.cache;
    return miss.site - 1;
}

void og_forget_sites(void)
{
    pthread_mutex_init(&lock, NULL);
    shared_sites = (og_site_cache){0};
    site_count = 0;
    file_size = 0;
}
