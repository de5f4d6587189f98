#include "journal/stack_places.h"

#include "base/text.h"
#include "journal/system_files.h"

enum {
    MAX_FRAMES = 256
};

typedef enum {
    USERS_MODULE,
    SYSTEM_MODULE,
    RUNTIME_MODULE
} module_owner;

typedef enum {
    OWN_LINE,
    OWN_SYMBOL, /* one that is not of the C++ library's templates */
    ANY_SYMBOL,
    OFFSET
} name_kind;

/* The first of these that any frame has makes the place. So libc is seldom opened. */
static const struct {
    module_owner owner;
    name_kind name;
} choices[] = {
    {USERS_MODULE, OWN_LINE},    {USERS_MODULE, OWN_SYMBOL}, {SYSTEM_MODULE, OWN_LINE},
    {SYSTEM_MODULE, OWN_SYMBOL}, {USERS_MODULE, ANY_SYMBOL}, {USERS_MODULE, OFFSET},
    {SYSTEM_MODULE, ANY_SYMBOL}, {SYSTEM_MODULE, OFFSET},    {RUNTIME_MODULE, ANY_SYMBOL},
    {RUNTIME_MODULE, OFFSET},
};

static module_owner owner_of(const og_journal_module *module)
{
    if (!*module->path || og_is_runtime_library(module->path))
        return RUNTIME_MODULE;
    return og_is_system_file(module->path) ? SYSTEM_MODULE : USERS_MODULE;
}

/* The namespaces of the C++ library, as they are mangled, and libstdc++'s wrappers of pthreads. */
static bool is_of_cxx_library(const char *symbol)
{
    static const char *const scopes[] = {"St", "Sa", "9__gnu_cxx", NULL};
    return strstr(symbol, "__gthread_") ||
           (og_starts_with(symbol, "_Z") &&
            og_has_any_prefix(symbol + 2 + strspn(symbol + 2, "ZNKRO"), scopes));
}

static bool take_own_line(og_debug_info *info, og_own_frame *found)
{
    og_inlined_frames in = og_frames_at(info, found->address);
    for (og_source_frame frame; og_next_frame(&in, &frame);) {
        if (frame.line.file && !og_is_system_file(frame.line.file)) {
            found->frame = frame;
            return true;
        }
    }
    return false;
}

static bool take_name(og_modules *modules, name_kind name, og_own_frame *found)
{
    if (name == OFFSET)
        return true;
    og_debug_info *info = og_info_of_module(modules, found->module);
    if (!info)
        return false;
    if (name == OWN_LINE)
        return take_own_line(info, found);
    const char *symbol = og_symbol_at(info, found->address).name;
    if (!symbol || strcmp(symbol, "_start") == 0 ||
        (name == OWN_SYMBOL && is_of_cxx_library(symbol)))
        return false;
    found->frame.function = symbol;
    return true;
}

/* A function that ends in the call has left no frame, but its debug information may tell. */
static uint64_t find_innermost_call(og_modules *modules, const og_journal_site *site)
{
    og_debug_info *info = NULL;
    if (owner_of(&modules->journal->modules.items[site->module]) == USERS_MODULE)
        info = og_info_of_module(modules, site->module);
    const uint64_t call =
        info ? og_find_call(info, site->entry_point, site->return_address, site->within) : 0;
    return call || site->return_address ? call : site->within;
}

/* Returns how many there are. */
static size_t list_frames(og_modules *modules, const og_journal_site *site,
                          og_own_frame frames[MAX_FRAMES])
{
    const og_journal_frame *all = modules->journal->frames.items;
    size_t count = 0;
    const uint64_t call = find_innermost_call(modules, site);
    if (call)
        frames[count++] = (og_own_frame){site->module, .address = call};
    if (site->return_address && !site->stack)
        frames[count++] = (og_own_frame){site->module, .address = site->return_address - 1};
    for (uint32_t at = site->stack; at && count < MAX_FRAMES; at = all[at].caller)
        frames[count++] = (og_own_frame){all[at].module, .address = all[at].return_address - 1};
    return count;
}

/* As find_innermost_call, for a frame that has called one of the same stack. */
static og_own_frame follow_tail_calls(og_modules *modules, const og_own_frame *frame)
{
    og_debug_info *info = og_info_of_module(modules, frame->module);
    const char *callee = NULL;
    if (frame[-1].module == frame->module)
        callee = og_text_or(og_symbol_at(info, frame[-1].address).name, "");
    og_own_frame inner = {frame->module,
                          .address = og_find_call(info, callee, frame->address + 1, 0)};
    return inner.address && take_own_line(info, &inner) ? inner : *frame;
}

og_own_frame og_find_own_frame(og_modules *modules, const og_journal_site *site)
{
    og_own_frame frames[MAX_FRAMES];
    module_owner owners[MAX_FRAMES];
    const size_t count = list_frames(modules, site, frames);
    for (size_t i = 0; i < count; i++)
        owners[i] = owner_of(&modules->journal->modules.items[frames[i].module]);
    for (size_t choice = 0; choice < OG_COUNT(choices); choice++)
        for (size_t i = 0; i < count; i++)
            if (owners[i] == choices[choice].owner &&
                take_name(modules, choices[choice].name, &frames[i]))
                return i && frames[i].frame.line.file ? follow_tail_calls(modules, &frames[i])
                                                      : frames[i];
    return (og_own_frame){0};
}
