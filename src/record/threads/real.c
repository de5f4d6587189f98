#include "record/threads/real.h"

#include "record/core/symbols.h"

#include <dlfcn.h>
#include <errno.h>

extern og_real_function functions[] __asm__("__start_og_real_functions")
    __attribute__((visibility("hidden")));
extern og_real_function functions_end[] __asm__("__stop_og_real_functions")
    __attribute__((visibility("hidden")));

bool og_has_other_wrappers;
og_module og_recorder;

int og_refuse_call(void)
{
    return errno = ENOSYS;
}

/* NULL if the module does not define it. */
static void *find_in(const struct link_map *module, const char *name)
{
    const og_symbol_table table = og_symbols_in(&(og_module){.base = module->l_addr}, module->l_ld);
    const og_elf_symbol *symbol = og_definition_in(&table, name);
    return symbol ? (void *)(module->l_addr + symbol->st_value) : NULL;
}

/* The first module after the recorder that defines it. A sanitizer wraps dl_iterate_phdr and may
 * not have started, so this reads the loader's list itself. */
static const struct link_map *find_owner(const char *name)
{
    const struct link_map *before = NULL;
    bool is_past_recorder = false;
    for (const struct link_map *each = _r_debug.r_map; each; each = each->l_next) {
        if (each->l_ld == _DYNAMIC)
            is_past_recorder = true;
        else if (is_past_recorder && find_in(each, name))
            return each;
        else if (find_in(each, name))
            before = each;
    }
    /* libomp has loaded the recorder, after libc. */
    return before;
}

__attribute__((constructor)) void og_find_real_functions(void)
{
    og_recorder = og_recorder_module();
    for (og_real_function *each = functions; each < functions_end; each++) {
        const struct link_map *owner = each->address ? NULL : find_owner(each->name);
        if (!each->address)
            each->address = owner ? find_in(owner, each->name) : (void *)og_refuse_call;
    }
    const struct link_map *owner = find_owner("pthread_mutex_lock");
    og_has_other_wrappers =
        !find_in(owner, "gnu_get_libc_version") && !find_in(owner, "__pthread_register_cancel");
}

static void find_old_version(void *data)
{
    og_real_function *function = data;
    function->address = dlvsym(RTLD_NEXT, function->name, "GLIBC_2.2.5");
}

const og_real_function *og_old_version(og_real_function *function)
{
    if (!function->address)
        og_on_own_stack(find_old_version, function);
    return function;
}
