/* OTF2_Error_RegisterCallback returns the earlier handler but not its data, and a handler that is
 * put back without its data would crash. No function tells the data. So the first registration
 * looks which word among libotf2's variables it has changed, and from then on the data is read
 * there. */
#include "api/otf2_handler.h"

#include "api/attempt.h"
#include "api/message.h"

#include <errno.h>
#include <link.h>
#include <otf2/otf2.h>

static struct {
    OTF2_ErrorCallback handler;
    void *data;
} callers;

static void *const volatile *place_of_data;

static OTF2_ErrorCode on_error(void *data, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data;
    /* Another thread of the caller may be using libotf2. */
    if (!og_is_attempting() && callers.handler)
        return callers.handler(callers.data, file, line, function, code, format, arguments);
    if (code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED ||
        code == OTF2_ERROR_ENOMEM)
        og_note_failure(OG_LACK_OF_MEMORY);
    /* libotf2 aborts if this returns. */
    if (code == OTF2_ABORT && og_is_attempting() && errno == ENOMEM)
        og_give_up(OG_LACK_OF_MEMORY);
    if (code == OTF2_ABORT && og_is_attempting())
        og_break_rule("libotf2 gives up", file, line);
    return code;
}

typedef struct {
    uintptr_t inside; /* some address of the library */
    void *const volatile *words;
    size_t count;
} variables;

static int find_variables(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    variables *found = data;
    bool is_inside = false;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        const uintptr_t padding = -start % sizeof(void *);
        if (segment->p_type != PT_LOAD)
            continue;
        is_inside |= found->inside - start < segment->p_memsz;
        /* Variables that start as zero are in the last. */
        if (is_inside && segment->p_flags & PF_W) {
            found->words = (void **)(start + padding); /* NOLINT(performance-no-int-to-ptr) */
            found->count = og_excess(segment->p_memsz, padding) / sizeof(void *);
        }
    }
    return is_inside;
}

static bool replace_for_first_time(void)
{
    variables all = {.inside = (uintptr_t)OTF2_Error_GetName(OTF2_ERROR_INVALID_ARGUMENT)};
    dl_iterate_phdr(find_variables, &all);
    void **before = calloc(all.count + 1, sizeof *before);
    if (!before)
        return false;
    for (size_t i = 0; i < all.count; i++)
        before[i] = all.words[i];
    callers.handler = OTF2_Error_RegisterCallback(on_error, &callers);
    for (size_t i = 0; i < all.count; i++) {
        if (all.words[i] == &callers && before[i] != &callers) {
            place_of_data = &all.words[i];
            callers.data = before[i];
        }
    }
    free(before);
    return true;
}

bool og_replace_otf2_handler(void)
{
    if (!place_of_data)
        return replace_for_first_time();
    callers.data = *place_of_data;
    callers.handler = OTF2_Error_RegisterCallback(on_error, &callers);
    return true;
}

void og_restore_otf2_handler(void)
{
    OTF2_Error_RegisterCallback(callers.handler, callers.data);
}
