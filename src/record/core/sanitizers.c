#include "record/core/sanitizers.h"

#include "record/core/own_stack.h"
#include "record/core/symbols.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* libc itself allocates from the sanitizer, and the sanitizer must know of all modules. */
static bool must_reach_sanitizer(const char *name)
{
    return strstr(name, "alloc") || strcmp(name, "free") == 0 || starts_with(name, "dl") ||
           starts_with(name, "__cxa_");
}

/* The recorder's wrappers of these would hand its own calls on to the sanitizer. */
static bool is_used_and_wrapped(const char *name)
{
    return starts_with(name, "pthread_") || strcmp(name, "read") == 0;
}

static void bind_to_libc(void *unused)
{
    (void)unused;
    const og_module sanitizer = og_module_defining("__sanitizer_print_stack_trace");
    if (!sanitizer.end)
        return;
    void *libc = dlopen(LIBPTHREAD_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libc)
        libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    const og_module recorder = og_recorder_module();
    const og_symbol_table table = og_symbols_of(&recorder);
    const og_relocations lists[] = {table.data, table.calls};
    for (size_t i = 0; libc && i < sizeof lists / sizeof *lists; i++) {
        for (const og_relocation *each = lists[i].first; each != lists[i].end; each++) {
            const char *name = table.names + table.symbols[ELF64_R_SYM(each->r_info)].st_name;
            const void *const *slot = (const void *const *)(recorder.base + each->r_offset);
            if (!*name || must_reach_sanitizer(name) ||
                !(og_module_has(&sanitizer, *slot) || is_used_and_wrapped(name)))
                continue;
            const void *function = dlsym(libc, name);
            if (function)
                og_patch_word(&recorder, (const void *)slot, (uintptr_t)function);
        }
    }
    /* The program must not find the recorder's failures in dlerror. */
    dlerror();
}

void og_bypass_sanitizer(void)
{
    static atomic_bool is_done;
    if (!atomic_exchange(&is_done, true))
        og_on_own_stack(bind_to_libc, NULL);
}

/* Before the recorder's other constructors: ThreadSanitizer's pthread_once leaves a word that
 * libc's would wait at for ever. */
__attribute__((constructor(101))) static void bypass_at_start(void)
{
    og_bypass_sanitizer();
}
