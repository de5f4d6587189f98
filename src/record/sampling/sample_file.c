#include "record/sampling/sample_file.h"

#include "base/containers/varint.h"
#include "journal/environment.h"
#include "record/core/disk_budget.h"
#include "record/core/folder.h"
#include "record/core/module_copy.h"
#include "record/core/own_memory.h"
#include "record/core/process.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    MEMORY_BYTES = 1 << 20,
    MIN_GROWTH_BYTES = 4096,
    MAX_GROWTH_BYTES = 64 * 1024,
    /* For the events, and the definitions of their stacks. */
    ARCHIVE_BYTES_PER_BYTE = 5,
    MAX_COPIED_BYTES = 4 << 20,
    RETRY_NS = 100000000,
    NAME_BYTES = 32
};

typedef struct {
    og_sample_file *file;
    size_t bytes;
} growth;

static const char *name_file(char name[NAME_BYTES], const og_sample_file *file)
{
    (void)snprintf(name, NAME_BYTES, OG_JOURNAL_SAMPLES_FILE "%u", file->thread);
    return name;
}

static uint8_t *end_of_records(const og_sample_file *file)
{
    return file->window + (file->written - file->window_start);
}

static bool reserve(og_sample_file *file, uint64_t size)
{
    const uint64_t added = og_saturating_sub(size, file->reserved);
    if (!og_reserve_bytes(added, added * ARCHIVE_BYTES_PER_BYTE) ||
        (!file->reserved && !og_reserve_files(1))) {
        og_stop_at_limit();
        return false;
    }
    file->reserved += added;
    return true;
}

/* The space is allocated first, as a full disk would otherwise kill the program with SIGBUS. NULL
 * on failure. */
static uint8_t *map_part(const og_sample_file *file, uint64_t start, uint64_t end)
{
    char name[NAME_BYTES];
    const int descriptor = og_open_in_journal(
        name_file(name, file), file->is_on_disk ? O_RDWR : O_RDWR | O_CREAT | O_EXCL, end);
    if (descriptor < 0)
        return NULL;
    uint8_t *mapping = MAP_FAILED;
    if (posix_fallocate(descriptor, (off_t)start, (off_t)(end - start)) == 0)
        mapping =
            mmap(NULL, end - start, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)start);
    close(descriptor);
    if (mapping == MAP_FAILED && !file->is_on_disk)
        og_remove_from_journal(name);
    return mapping == MAP_FAILED ? NULL : mapping;
}

static void grow(void *data)
{
    const growth *wanted = data;
    og_sample_file *file = wanted->file;
    if (og_now() < file->next_try)
        return;
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t start = file->is_on_disk ? file->written / page * page : 0;
    const uint64_t more =
        OG_MAX(OG_MIN(file->written, (uint64_t)MAX_GROWTH_BYTES), (uint64_t)MIN_GROWTH_BYTES);
    const uint64_t end = (file->written + wanted->bytes + more) / page * page;
    og_lock_files(false);
    uint8_t *mapping =
        og_has_open_journal() && reserve(file, end) ? map_part(file, start, end) : NULL;
    og_unlock_files();
    if (!mapping) {
        if (og_has_open_journal())
            og_note_unsampled("could not write its samples");
        file->next_try = og_now() + RETRY_NS;
        return;
    }
    if (!file->is_on_disk && file->written)
        memcpy(mapping, file->window, file->written);
    og_own_free(file->window, file->window_end - file->window_start);
    file->is_on_disk = true;
    file->window = mapping;
    file->window_start = start;
    file->window_end = end;
}

static bool make_room(og_sample_file *file, size_t bytes)
{
    if (!file->window) {
        file->window = og_own_alloc(MEMORY_BYTES);
        file->window_end = file->window ? MEMORY_BYTES : 0;
    }
    if (file->is_on_disk && file->written + bytes > file->window_end)
        og_on_own_stack(grow, &(growth){file, bytes});
    return file->written + bytes <= file->window_end;
}

static void end_record(og_sample_file *file, og_sample_record kind, const uint8_t *end)
{
    uint8_t *start = end_of_records(file);
    __atomic_store_n(start, kind, __ATOMIC_RELEASE);
    file->written += (uint64_t)(end - start);
}

static void copy_module(void *module)
{
    og_lock_files(false);
    if (og_has_open_journal())
        og_copy_module(module, MAX_COPIED_BYTES);
    og_unlock_files();
}

/* False if there is no room. */
static bool number_module(og_sample_file *file, const og_mapped_module *module, uint64_t *number)
{
    const uint64_t oldest = og_saturating_sub(file->module_count, OG_RECENT_MODULE_COUNT);
    for (uint64_t i = oldest; i < file->module_count; i++) {
        *number = OG_FIRST_SAMPLED_MODULE + i;
        if (file->modules[i % OG_RECENT_MODULE_COUNT] == module)
            return true;
    }
    const size_t path_bytes = strlen(module->path) + 1;
    const size_t id_bytes = strlen(module->build_id) + 1;
    if (!make_room(file, 1 + path_bytes + id_bytes))
        return false;
    uint8_t *at = mempcpy(end_of_records(file) + 1, module->path, path_bytes);
    end_record(file, OG_SAMPLES_MODULE, mempcpy(at, module->build_id, id_bytes));
    if (file->is_on_disk)
        og_on_own_stack(copy_module, (void *)module);
    *number = OG_FIRST_SAMPLED_MODULE + file->module_count;
    file->modules[file->module_count++ % OG_RECENT_MODULE_COUNT] = module;
    return true;
}

/* Fills `next_stack`, outermost first. Returns its depth, or 0 if there is no room. Only the
 * innermost frame is sure to be code, so another that lies in no module is left out. */
static size_t locate_frames(og_sample_file *file, const void *const *frames, size_t count)
{
    const og_module recorder = og_recorder_module();
    const og_mapped_module *module = NULL;
    uint64_t number = 0;
    size_t depth = 0;
    for (size_t i = count; i-- > 0;) {
        const char *call = (const char *)frames[i] - 1;
        if (og_module_has(&recorder, call)) {
            file->next_stack[depth++] = (og_sampled_frame){OG_MODULE_OF_RECORDER, 0};
            continue;
        }
        if (!module || !og_module_has(&module->loaded, call)) {
            module = og_mapped_module_at(call);
            if (module && !number_module(file, module, &number))
                return 0;
        }
        if (module && (uintptr_t)call >= module->code_first && (uintptr_t)call < module->code_end)
            file->next_stack[depth++] =
                (og_sampled_frame){number, (uintptr_t)frames[i] - module->loaded.base};
        else if (!i)
            file->next_stack[depth++] = (og_sampled_frame){OG_NO_MODULE, OG_IN_GENERATED_CODE};
    }
    return depth;
}

void og_write_sample(og_sample_file *file, const og_stack_sample *sample)
{
    size_t depth = locate_frames(file, sample->frames,
                                 OG_MIN(sample->count, (size_t)OG_MAX_SAMPLED_FRAMES - 1));
    if (depth && sample->is_in_kernel)
        file->next_stack[depth++] = (og_sampled_frame){OG_NO_MODULE, OG_IN_KERNEL};
    size_t shared = 0;
    while (shared < OG_MIN(depth, file->depth) &&
           memcmp(&file->stack[shared], &file->next_stack[shared], sizeof *file->stack) == 0)
        shared++;
    if (!depth || !make_room(file, 2 + (5 + 2 * (depth - shared)) * OG_MAX_VARINT_BYTES))
        return;
    if (file->recorder_ns)
        end_record(file, OG_SAMPLES_RECORDER,
                   og_put_varint(end_of_records(file) + 1, file->recorder_ns));
    file->recorder_ns = 0;
    uint8_t *at =
        og_put_varint(end_of_records(file) + 1, og_saturating_sub(sample->time, file->time));
    at = og_put_varint(og_put_varint(og_put_varint(at, sample->cpu_ns), shared), depth - shared);
    for (size_t i = shared; i < depth; i++) {
        file->stack[i] = file->next_stack[i];
        at = og_put_varint(og_put_varint(at, file->stack[i].module), file->stack[i].offset);
    }
    end_record(file, sample->has_polled ? OG_SAMPLES_POLLING_STACK : OG_SAMPLES_STACK, at);
    file->time = OG_MAX(file->time, sample->time);
    file->depth = depth;
}

void og_move_samples_to_disk(og_sample_file *file, uint32_t thread)
{
    file->thread = thread;
    og_on_own_stack(grow, &(growth){file, 0});
    for (size_t i = 0; file->is_on_disk && i < OG_RECENT_MODULE_COUNT && file->modules[i]; i++)
        og_on_own_stack(copy_module, (void *)file->modules[i]);
}

void og_forget_samples(og_sample_file *file)
{
    og_own_free(file->window, file->window_end - file->window_start);
    memset(file, 0, offsetof(og_sample_file, stack));
}

void og_remove_samples(og_sample_file *file)
{
    char name[NAME_BYTES];
    og_lock_files(false);
    og_remove_from_journal(name_file(name, file));
    og_unlock_files();
    og_forget_samples(file);
}
