/* The recorder as a tool of Kokkos, which then tells it the labels of kernels and regions. */
#include "record/core/file_symbols.h"
#include "record/core/own_stack.h"
#include "record/core/thread_state.h"
#include "record/threads/real.h"

#include <string.h>

#define TOOL(name, ...)                                                                            \
    OG_EXPORTED void name(__VA_ARGS__);                                                            \
    void name(__VA_ARGS__)

/* Labels beyond the room are only counted. */
static void push(const char *label)
{
    og_thread_state *thread = og_claim_thread();
    if (!thread)
        return;
    og_labels *open = &thread->labels;
    if (open->depth < OG_MAX_LABELS) {
        size_t length = strlen(open->text);
        open->ends[open->depth] = (uint8_t)length;
        if (length && length + 1 < sizeof open->text)
            open->text[length++] = OG_LABEL_SEPARATOR;
        for (; label && *label && length + 1 < sizeof open->text; label++)
            open->text[length++] = (char)((unsigned char)*label < ' ' ? ' ' : *label);
        open->text[length] = '\0';
    }
    open->depth++;
    og_release_thread();
}

static void pop(void)
{
    og_thread_state *thread = og_claim_thread();
    if (!thread)
        return;
    og_labels *open = &thread->labels;
    if (open->depth && --open->depth < OG_MAX_LABELS)
        open->text[open->ends[open->depth]] = '\0';
    og_release_thread();
}

#define KERNEL(kind)                                                                               \
    TOOL(kokkosp_begin_parallel_##kind, const char *label, uint32_t device, uint64_t *id)          \
    {                                                                                              \
        (void)device;                                                                              \
        *id = 0;                                                                                   \
        push(label);                                                                               \
    }                                                                                              \
    TOOL(kokkosp_end_parallel_##kind, uint64_t id)                                                 \
    {                                                                                              \
        (void)id;                                                                                  \
        pop();                                                                                     \
    }

KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

TOOL(kokkosp_push_profile_region, const char *label)
{
    push(label);
}

TOOL(kokkosp_pop_profile_region, void)
{
    pop();
}

/* The first setting makes Kokkos wait for all devices around each call of a tool. */
TOOL(kokkosp_request_tool_settings, uint32_t count, bool *settings)
{
    if (count)
        settings[0] = false;
}

/* Replaces an address in Kokkos with Kokkos::Tools::profileLibraryLoaded, or NULL. */
static void find_question(void *data)
{
    void **address = data;
    *address = og_function_beside(*address, "_ZN6Kokkos5Tools20profileLibraryLoadedEv");
}

/* Loading a tool clears the callbacks that the program has installed. */
static bool may_have_callbacks(void *address)
{
    og_on_own_stack(find_question, &address);
    return !address || ((bool (*)(void))address)();
}

OG_REAL_FUNCTION(getenv);
OG_EXPORTED const char *wrap_getenv(const char *name) __asm__("getenv");

/* Kokkos loads the tool that this variable names. To set it would be too early: Kokkos aborts if a
 * script then names another tool by the older variable. */
const char *wrap_getenv(const char *name)
{
    const char *(*const real)(const char *) = (__typeof__(real))og_address_of(&real_getenv);
    const char *value = real(name);
    if (value || strcmp(name, "KOKKOS_TOOLS_LIBS") != 0 || real("KOKKOS_PROFILE_LIBRARY") ||
        may_have_callbacks(__builtin_return_address(0)))
        return value;
    return og_module_at(&real_getenv).name;
}
