#include "record/core/site_file.h"

#include "base/hash.h"
#include "journal/environment.h"
#include "record/core/disk_budget.h"
#include "record/core/folder.h"
#include "record/core/module_copy.h"
#include "record/core/module_map.h"
#include "record/core/own_memory.h"
#include "record/core/thread_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ARCHIVE_BYTES_OF_SITE = 1024, /* for its region */
    BUFFER_BYTES = 4096,
    MAX_QUICK_COPY_BYTES = 32 << 20,
    FIRST_SLOT_COUNT = 256,
    MAX_STACKS_OF_CALL = 2048,
    MAX_LABELS = 1024
};

/* What a key of the table stands for. */
enum {
    MODULE_KEY = 1,
    FRAME_KEY,
    SITE_KEY,
    STACK_COUNT_KEY,
    LABELS_KEY
};

typedef struct {
    uint64_t key; /* 0 for a free slot */
    uint32_t value;
} slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    slot *slots; /* the numbers of what has been written, from 1, by hashes */
    size_t slot_count, used_slots;
    uint32_t module_count, frame_count, site_count, label_count;
    bool has_construct; /* a site that is not of a lock */
    uint64_t bytes;
    int error;
    size_t buffered;
    char buffer[BUFFER_BYTES];
} file;

static slot *find_slot(uint64_t key)
{
    size_t at = key & (file.slot_count - 1);
    while (file.slots[at].key && file.slots[at].key != key)
        at = (at + 1) & (file.slot_count - 1);
    return &file.slots[at];
}

/* The key's value, which starts as 0. */
static uint32_t *value_of(uint64_t key)
{
    slot *found = find_slot(key);
    file.used_slots += !found->key;
    found->key = key;
    return &found->value;
}

/* A frame takes at most three keys: its own, its module's and a count's. */
static bool make_room(size_t frame_count)
{
    size_t count = file.slot_count ? file.slot_count : FIRST_SLOT_COUNT;
    while (count < 2 * (file.used_slots + 3 * (frame_count + 2)))
        count *= 2;
    if (count == file.slot_count)
        return true;
    slot *old = file.slots;
    const size_t old_count = file.slot_count;
    slot *slots = og_own_alloc(count * sizeof *slots);
    if (!slots) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return false;
    }
    file.slots = slots;
    file.slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *find_slot(old[i].key) = old[i];
    og_own_free(old, old_count * sizeof *old);
    return true;
}

static void flush(void)
{
    const size_t count = file.buffered;
    file.buffered = 0;
    file.bytes += count;
    if (file.error)
        return;
    const int out =
        og_open_in_journal(OG_JOURNAL_SITES_FILE, O_WRONLY | O_APPEND | O_CREAT, file.bytes);
    if (out >= 0)
        errno = ENOSPC;
    const bool is_written = out >= 0 && write(out, file.buffer, count) == (ssize_t)count;
    if (out < 0 || close(out) != 0 || !is_written)
        file.error = errno;
}

static void put_text(const char *text)
{
    const char *at = text ? text : "";
    do {
        if (file.buffered == sizeof file.buffer)
            flush();
        file.buffer[file.buffered++] = *at;
    } while (*at++);
}

static void put_number(uint64_t number)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%ju", (uintmax_t)number);
    put_text(text);
}

static void put_address(const og_mapped_module *module, const void *address)
{
    const bool is_known = module && og_module_has(&module->loaded, address);
    put_number(is_known ? (uintptr_t)address - module->loaded.base : 0);
}

/* Before the first construct, and with only one thread, the time to copy can be left out of the
 * run. */
static void copy_module(const og_mapped_module *module)
{
    const bool is_first = !file.has_construct && !og_newest_thread()->older;
    const uint64_t start = og_now();
    if (og_copy_module(module, is_first ? UINT64_MAX : MAX_QUICK_COPY_BYTES) && is_first)
        og_start_later(og_now() - start);
}

static uint32_t number_module(const og_mapped_module *module)
{
    if (!module)
        return 0;
    uint32_t *number = value_of(og_hash(MODULE_KEY, module->key));
    if (*number)
        return *number;
    copy_module(module);
    put_text(OG_MODULE_RECORD);
    put_text(module->path);
    put_text(module->build_id);
    put_number(module->loaded.base);
    put_number(module->loaded.first);
    put_number(module->loaded.end);
    return *number = ++file.module_count;
}

/* NULL for the recorder's own code too. */
static const og_mapped_module *module_at(const void *address)
{
    const og_module recorder = og_recorder_module();
    return og_module_has(&recorder, address) ? NULL : og_mapped_module_at(address);
}

/* After a dlclose, an address may mean something else. */
static uint64_t hash_address(uint64_t hash, const void *address)
{
    const og_mapped_module *module = module_at(address);
    return module ? og_hash(og_hash(hash, module->key), (uintptr_t)address) : og_hash(hash, 0);
}

static uint32_t number_stack(og_call_stack stack)
{
    uint32_t caller = 0;
    for (size_t i = stack.count; i-- > 0;) {
        const og_mapped_module *module = module_at(stack.frames[i]);
        if (!module)
            continue;
        uint32_t *number = value_of(hash_address(og_hash(FRAME_KEY, caller), stack.frames[i]));
        if (!*number) {
            const uint32_t module_number = number_module(module);
            put_text(OG_FRAME_RECORD);
            put_number(caller);
            put_number(module_number);
            put_address(module, stack.frames[i]);
            *number = ++file.frame_count;
        }
        caller = *number;
    }
    return caller;
}

static const og_mapped_module *module_of(const og_call_site *call)
{
    if (call->body)
        return og_mapped_module_at(call->body);
    if (call->source)
        return og_mapped_module_at(call->source);
    const og_module recorder = og_recorder_module();
    return module_at(og_module_has(&recorder, call->return_address) ? call->within
                                                                    : call->return_address);
}

static void put_site(const og_call_site *call, og_call_stack stack)
{
    const og_mapped_module *module = module_of(call);
    const uint32_t module_number = number_module(module);
    const uint32_t innermost = number_stack(stack);
    if (call->region || call->labels) {
        put_text(OG_CONTEXT_RECORD);
        put_number(call->region);
        put_text(call->labels);
    }
    put_text(OG_SITE_RECORD);
    put_number(call->kind);
    put_text(call->entry_point);
    put_text(call->source);
    put_number(module_number);
    put_number(innermost);
    put_address(module, call->body);
    put_address(module, call->return_address);
    put_address(module, call->within);
    flush();
}

static void add_site(const og_call_site *call, og_call_stack stack)
{
    const uint64_t old_bytes = file.bytes;
    og_lock_files(false);
    put_site(call, stack);
    og_unlock_files();
    file.has_construct |= call->kind != OG_SITE_MUTEX && call->kind != OG_SITE_READ_LOCK;
    if (file.error) {
        og_fail_to_write(file.error);
        return;
    }
    og_count_site();
    const uint64_t bytes = file.bytes - old_bytes;
    if (!og_reserve_bytes(bytes, bytes + ARCHIVE_BYTES_OF_SITE))
        og_stop_at_limit();
}

static uint64_t key_of(const og_call_site *call, og_call_stack stack)
{
    uint64_t key = og_hash(og_hash(SITE_KEY, call->kind), (uintptr_t)call->entry_point);
    key = og_hash(og_hash(key, call->region), call->labels_hash);
    const void *addresses[] = {call->source, call->body, call->return_address, call->within};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
        key = hash_address(key, addresses[i]);
    for (size_t i = 0; i < stack.count; i++)
        key = hash_address(key, stack.frames[i]);
    return key;
}

/* An interpreter can reach one call by ever new stacks. So only MAX_STACKS_OF_CALL / n stacks may
 * share their innermost n frames, and later ones lose the rest. That drops the callers which vary
 * before it drops a place. Returns how many frames the stack keeps. */
static size_t limit_depth(og_call_stack stack, bool is_to_count)
{
    uint64_t key = STACK_COUNT_KEY;
    for (size_t depth = 1; depth < stack.count; depth++) {
        key = hash_address(key, stack.frames[depth - 1]);
        if (depth & (depth - 1))
            continue;
        if (is_to_count)
            ++*value_of(key);
        else if (find_slot(key)->value >= MAX_STACKS_OF_CALL / depth)
            return depth;
    }
    return stack.count;
}

/* A program may number its labels by the step. */
static bool admits_labels(const og_call_site *call)
{
    const uint64_t key = og_hash(LABELS_KEY, call->labels_hash);
    if (!find_slot(key)->value && file.label_count < MAX_LABELS)
        *value_of(key) = ++file.label_count;
    return find_slot(key)->value;
}

static uint32_t number_site(const og_call_site *given, og_call_stack stack)
{
    og_call_site own = *given;
    const og_call_site *call = &own;
    if (own.labels && !admits_labels(call)) {
        own.labels = NULL;
        own.labels_hash = 0;
    }
    if (!find_slot(key_of(call, stack))->value)
        stack.count = limit_depth(stack, false);
    uint32_t *number = value_of(key_of(call, stack));
    if (!*number) {
        limit_depth(stack, true);
        add_site(call, stack);
        *number = ++file.site_count;
    }
    return *number - 1;
}

uint32_t og_write_site(const og_call_site *call, og_call_stack stack)
{
    uint32_t site = 0;
    if (call->kind <= OG_SITE_MPI)
        og_note_runtime();
    pthread_mutex_lock(&lock);
    if (og_is_recording() && make_room(stack.count))
        site = number_site(call, stack);
    pthread_mutex_unlock(&lock);
    return site;
}

void og_forget_sites(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(&file, 0, offsetof(__typeof__(file), buffer));
}
