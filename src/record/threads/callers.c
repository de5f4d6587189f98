#include "record/threads/callers.h"

#include "record/core/own_memory.h"
#include "record/openmp/wrapper.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
    CALLERS_AT_ONCE = 64
};

OG_THREAD_LOCAL const void *og_mpi_caller;

static atomic_bool has_static_runtime;

static bool is_executable(const og_mapped_module *module)
{
    return module && og_module_has(&module->loaded, (const void *)getauxval(AT_PHDR));
}

/* These are the libraries that MPI runs outside the calls that the recorder wraps. Those that a
 * program may use too, such as libevent, are MPI's only inside such a call or a thread of MPI's. */
static bool is_name_of_mpi(const char *file)
{
    static const char *const prefixes[] = {
        "libmpi.", "libmpi_",  "libmpi-", "libmpich",  "libmpifort", "libmpicxx",
        "libompi", "libopen-", "libpmi",  "mca_",      "libmca_",    "pmix_mca_",
        "libucp",  "libucs",   "libuct",  "libucm",    "libucc",     "libfabric",
        "libpsm",  "libhcoll", "libmlx",  "librdmacm", "libibverbs", "libinfinipath"};
    for (size_t i = 0; i < OG_COUNT(prefixes); i++)
        if (strncmp(file, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static og_code_owner owner_of(const og_mapped_module *module)
{
    if (is_executable(module))
        return has_static_runtime ? OG_OF_OPENMP : OG_OF_PROGRAM;
    const char *slash = module ? strrchr(module->path, '/') : NULL;
    if (!slash)
        return OG_OF_PROGRAM;
    if (og_is_name_of_runtime(slash) || strstr(slash, "/libomptarget"))
        return OG_OF_OPENMP;
    return is_name_of_mpi(slash + 1) ? OG_OF_MPI : OG_OF_PROGRAM;
}

bool og_is_callback_of_mpi(const og_libc_caller *caller)
{
    return caller->owner == OG_OF_PROGRAM && caller->module &&
           (og_module_has(&caller->module->loaded, og_mpi_caller) || is_executable(caller->module));
}

bool og_is_program_call(const void *return_address)
{
    og_libc_caller caller = {.module = og_mapped_module_at(return_address)};
    caller.owner = owner_of(caller.module);
    return og_is_caller_recorded(&caller);
}

void og_note_static_runtime(void)
{
    has_static_runtime = true;
    for (const og_thread_state *thread = og_newest_thread(); thread; thread = thread->older)
        for (size_t i = 0; thread->callers && i < OG_COUNT(thread->callers->buckets); i++)
            for (og_libc_caller *each = thread->callers->buckets[i]; each; each = each->next)
                each->owner = owner_of(each->module);
}

static og_libc_caller *new_caller(og_caller_table *table)
{
    if (table->spare == table->spare_end) {
        og_libc_caller *more = og_own_alloc(CALLERS_AT_ONCE * sizeof *more);
        if (!more)
            return NULL;
        table->spare = more;
        table->spare_end = more + CALLERS_AT_ONCE;
    }
    return table->spare++;
}

static og_libc_caller *find_or_add(og_caller_table *table, const og_call_site *call)
{
    og_libc_caller *_Atomic *bucket = &table->buckets[og_bucket_of_caller(call->return_address)];
    og_libc_caller *caller = *bucket;
    while (caller && (caller->call.return_address != call->return_address ||
                      caller->call.entry_point != call->entry_point))
        caller = caller->next;
    const unsigned epoch = og_module_epoch;
    if (caller && caller->epoch == epoch)
        return caller;
    if (!caller) {
        caller = new_caller(table);
        if (!caller)
            return NULL;
        *caller = (og_libc_caller){*call, .next = *bucket, .weight = 1};
        *bucket = caller;
    }
    caller->module = og_mapped_module_at(call->return_address);
    caller->owner = owner_of(caller->module);
    caller->epoch = epoch;
    return caller;
}

og_libc_caller *og_add_caller(og_thread_state *thread, const og_call_site *call)
{
    if (!thread->callers)
        thread->callers = og_own_alloc(sizeof(og_caller_table));
    og_libc_caller *caller = thread->callers ? find_or_add(thread->callers, call) : NULL;
    if (!caller)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return caller;
}

uint32_t og_number_call(og_thread_state *thread, const og_call_site *call)
{
    og_call_site stacked = *call;
    stacked.by_stack = og_reads_stack(thread, call->kind);
    stacked.region = thread->implicit_task.region;
    /* After a tail call, only this names the function that made it. */
    if (og_is_in_recorder(call->return_address))
        stacked.within = og_running_body ? og_running_body : thread->start_routine;
    return og_number_site(thread, &stacked);
}

/* What has been added to `total` since the last time. Of threads that race, only one gets it. */
static uint64_t take_growth(const _Atomic uint64_t *total, _Atomic uint64_t *taken)
{
    uint64_t before = *taken;
    const uint64_t now = *total;
    return now > before && atomic_compare_exchange_strong(taken, &before, now) ? now - before : 0;
}

void og_write_lock_counts(og_thread_state *thread, const og_thread_state *counted)
{
    const og_caller_table *table = counted->callers;
    /* With one thread, no lock matters. */
    if (!table || !og_newest_thread()->older)
        return;
    for (size_t i = 0; i < OG_COUNT(table->buckets); i++) {
        for (og_libc_caller *each = table->buckets[i]; each; each = each->next) {
            const uint64_t count = take_growth(&each->count, &each->written_count);
            if (!count)
                continue;
            const uint32_t site = og_number_site(thread, &each->call);
            og_write_entry(thread, OG_ENTRY_UNCONTENDED, og_now(), site, count,
                           take_growth(&each->held_ns, &each->written_ns));
        }
    }
}

void og_write_all_lock_counts(void)
{
    og_thread_state *thread = og_own_state ? og_claim_thread() : NULL;
    if (!thread)
        return;
    for (const og_thread_state *each = og_newest_thread(); each; each = each->older)
        og_write_lock_counts(thread, each);
    og_release_thread();
}
