/* RTLD_NEXT does not always find the right function: a library that is loaded by dlopen has a scope
 * of its own, and perhaps its own copy of the runtime. */
#include "record/openmp/runtime.h"

#include "record/core/notices.h"
#include "record/core/symbols.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

OG_THREAD_LOCAL const og_caller *og_last_caller;

static og_caller *_Atomic newest_caller;
static const og_runtime *_Atomic first_runtime;

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        OG_EXIT_WITH_FAILURE("out of memory");
    return memory;
}

static bool are_in_one_module(const void *a, const void *b)
{
    const og_module module = og_module_at(a);
    return og_module_has(&module, b);
}

/* `scope` is the caller's own, or NULL. */
static void *look_up(void *scope, const char *name)
{
    void *const everywhere = og_is_preloaded() ? RTLD_NEXT : RTLD_DEFAULT;
    void *own = scope ? dlsym(scope, name) : NULL;
    /* A module that is linked with libomp asks for libomp's symbol version, and so skips
     * libgomp. */
    const bool is_of_libomp = own && own == dlvsym(scope, name, "VERSION");
    void *global = is_of_libomp ? dlvsym(everywhere, name, "VERSION") : dlsym(everywhere, name);
    const og_module owner = og_module_at(global);
    if (!global || og_is_recorder(&owner))
        return own;
    /* The oldest version of libgomp's nest locks has another layout, and would hang. */
    return og_default_version(global, name);
}

static bool is_libomp(void *scope, const char *name)
{
    return are_in_one_module(look_up(scope, name), look_up(scope, "__kmpc_fork_call"));
}

/* The runtime's library stays loaded from here on, so that its addresses hold. */
static void keep_loaded(const void *function)
{
    const og_module module = og_module_at(function);
    if (*module.name)
        dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD);
}

/* NULL if no runtime is in the module's reach. */
static const og_runtime *look_up_runtime(const char *module)
{
    void *scope = module && *module ? dlopen(module, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    og_runtime *runtime = NULL;
    const void *sample = look_up(scope, "omp_get_thread_num");
    if (sample) {
        const size_t count = (size_t)(og_entry_points_end - og_entry_points);
        runtime = allocate(sizeof *runtime + count * sizeof(og_function));
        for (size_t i = 0; i < count; i++)
            runtime->functions[i] = (og_function)look_up(scope, og_entry_points[i]);
        runtime->reports_gomp = is_libomp(scope, "GOMP_barrier");
        runtime->reports_locks = is_libomp(scope, "omp_set_lock");
        keep_loaded(sample);
        const og_runtime *none = NULL;
        atomic_compare_exchange_strong(&first_runtime, &none, runtime);
    }
    if (scope)
        dlclose(scope);
    /* The program must not find the recorder's failures in dlerror. */
    dlerror();
    return runtime;
}

/* The runtime of an earlier caller that is linked with the same library, or NULL. */
static const og_runtime *runtime_of_same_library(const og_module *module)
{
    const char *needed = og_runtime_needed_by(module);
    const unsigned epoch = og_module_epoch;
    for (const og_caller *each = newest_caller; needed && each && each->epoch == epoch;
         each = each->older)
        if (each->needed && strcmp(each->needed, needed) == 0)
            return each->runtime;
    return NULL;
}

static const og_runtime *runtime_of(const og_module *module)
{
    /* The first two ways do not take the loader's lock, which the team's master may hold. */
    const char *any = NULL;
    if (og_count_runtimes(&any) == 1 && first_runtime)
        return first_runtime;
    const og_runtime *runtime = runtime_of_same_library(module);
    if (!runtime && !og_is_recorder(module))
        runtime = look_up_runtime(module->name);
    /* After a tail call, the return address need not be in the module that made it. */
    if (!runtime && og_last_caller)
        runtime = og_last_caller->runtime;
    if (!runtime)
        runtime = look_up_runtime(any);
    if (!runtime)
        OG_EXIT_WITH_FAILURE("the program calls OpenMP, but has loaded no runtime");
    return runtime;
}

static bool holds_runtime(const og_module *module, const og_runtime *runtime)
{
    for (const char *const *name = og_entry_points; name < og_entry_points_end; name++)
        if (og_module_has(module, (const void *)og_function_named(runtime, name)))
            return true;
    return false;
}

static void add_caller(void *address)
{
    const unsigned epoch = og_module_epoch;
    og_caller *caller = allocate(sizeof *caller);
    caller->module = og_module_at(address);
    caller->runtime = runtime_of(&caller->module);
    caller->is_program =
        !og_is_recorder(&caller->module) && !holds_runtime(&caller->module, caller->runtime);
    const char *needed = og_runtime_needed_by(&caller->module);
    caller->needed = needed ? strdup(needed) : NULL;
    caller->epoch = epoch;
    /* Code that is made at run time is in no module. */
    if (!caller->module.end)
        caller->module = (og_module){(uintptr_t)address, (uintptr_t)address + 1, .name = ""};
    caller->older = newest_caller;
    while (!atomic_compare_exchange_weak(&newest_caller, &caller->older, caller)) {
    }
    og_last_caller = caller;
}

const og_caller *og_find_caller(const void *address)
{
    const unsigned epoch = og_module_epoch;
    for (const og_caller *caller = newest_caller; caller && caller->epoch == epoch;
         caller = caller->older)
        if (og_module_has(&caller->module, address))
            return og_last_caller = caller;
    og_on_own_stack(add_caller, (void *)address);
    return og_last_caller;
}
