#include "journal/stack_places.h"

#include "base/text.h"
#include "journal/system_files.h"

enum {
    MAX_FRAMES = 256,
    LAST_CHOICE_OF_USER = 1 /* an index into `choices` */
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
        if (og_is_own_source(frame.line.file)) {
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
    if (!symbol || strcmp(symbol, "_start") == 0 || *symbol == '.' ||
        og_starts_with(symbol, "__omp_") || (name == OWN_SYMBOL && is_of_cxx_library(symbol)))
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

typedef struct {
    og_own_frame frames[MAX_FRAMES];
    module_owner owners[MAX_FRAMES];
    size_t count;
    bool is_cut;
} frame_list;

static void add_frame(frame_list *list, const og_journal *journal, uint32_t module,
                      uint64_t address, uint32_t site)
{
    if (list->count == MAX_FRAMES ||
        (list->count && list->frames[list->count - 1].module == module &&
         list->frames[list->count - 1].address == address))
        return;
    list->owners[list->count] = owner_of(&journal->modules.items[module]);
    list->frames[list->count++] = (og_own_frame){module, address, .site = site};
}

/* Beyond the OpenMP runtime, the stacks of a team's threads differ. So those frames are left out.
 */
static void add_frames_of(frame_list *list, og_modules *modules, uint32_t index)
{
    const og_journal *journal = modules->journal;
    const og_journal_site *site = &journal->sites.items[index];
    const og_journal_frame *all = journal->frames.items;
    const uint64_t call = find_innermost_call(modules, site);
    if (call)
        add_frame(list, journal, site->module, call, index);
    /* After a tail call, this is in a caller. Only a body then gives the site its own place. */
    if (site->return_address)
        add_frame(list, journal, site->module, site->return_address - 1,
                  call || site->body || *site->source ? OG_NONE : index);
    list->is_cut = site->stack;
    for (uint32_t at = site->stack; at; at = all[at].caller) {
        const og_journal_module *module = &journal->modules.items[all[at].module];
        if (site->region && og_is_openmp_library(module->path))
            break;
        /* The program's entry point, below libc's frames, may have no symbol to be known by. */
        if (all[at].caller || list->is_cut)
            add_frame(list, journal, all[at].module, all[at].return_address - 1, OG_NONE);
        list->is_cut = owner_of(module) != RUNTIME_MODULE && (all[at].caller || list->is_cut);
    }
}

/* As find_innermost_call, for a frame that has called one of the same stack. */
static void follow_tail_calls(og_modules *modules, const og_own_frame *called, og_own_frame *frame)
{
    og_debug_info *info = og_info_of_module(modules, frame->module);
    const char *callee = NULL;
    if (called->module == frame->module)
        callee = og_text_or(og_symbol_at(info, called->address).name, "");
    og_own_frame inner = {frame->module, og_find_call(info, callee, frame->address + 1, 0),
                          .site = OG_NONE};
    if (inner.address && take_own_line(info, &inner))
        *frame = inner;
}

/* Returns the choice that has made it. */
static size_t choose_place(og_modules *modules, const frame_list *list, og_own_frame *place)
{
    for (size_t choice = 0; choice < OG_COUNT(choices); choice++) {
        for (size_t i = 0; i < list->count; i++) {
            *place = list->frames[i];
            if (list->owners[i] != choices[choice].owner ||
                !take_name(modules, choices[choice].name, place))
                continue;
            if (i && place->frame.line.file && place->site == OG_NONE)
                follow_tail_calls(modules, &list->frames[i - 1], place);
            return choice;
        }
    }
    *place = (og_own_frame){.site = OG_NONE};
    return 0;
}

/* Returns whether there are any. */
static bool add_frames_with_lines(og_own_frames *out, og_debug_info *info, og_own_frame each)
{
    if (!info || !og_unit_at(info, each.address))
        return false;
    og_inlined_frames in = og_frames_at(info, each.address);
    while (og_next_frame(&in, &each.frame)) {
        each.is_own = og_is_own_source(each.frame.line.file);
        OG_PUSH(*out, each);
    }
    return true;
}

/* A caller needs a name as good as the place's, or a symbol of the user's own. */
static void add_caller(og_own_frames *out, og_modules *modules, og_own_frame each,
                       module_owner owner, size_t last_choice)
{
    for (size_t choice = 0; choice <= last_choice && !each.is_own; choice++) {
        if (choices[choice].owner != owner)
            continue;
        if (choices[choice].name != OWN_LINE)
            each.is_own = take_name(modules, choices[choice].name, &each);
        else if (add_frames_with_lines(out, og_info_of_module(modules, each.module), each))
            return;
    }
    if (each.is_own)
        OG_PUSH(*out, each);
}

og_site_stack og_read_stack(og_modules *modules, uint32_t site)
{
    const og_journal_site *sites = modules->journal->sites.items;
    frame_list list = {0};
    for (uint32_t at = site; at != OG_NONE && list.count < MAX_FRAMES; at = sites[at].region - 1)
        add_frames_of(&list, modules, at);
    og_site_stack stack = {.is_cut = list.is_cut};
    const size_t choice = choose_place(modules, &list, &stack.place);
    if (!og_is_split_by_callers(sites[site].kind) || !(sites[site].stack || sites[site].region))
        return stack;
    for (size_t i = 0; i < list.count; i++)
        add_caller(&stack.frames, modules, list.frames[i], list.owners[i],
                   OG_MAX(choice, (size_t)LAST_CHOICE_OF_USER));
    return stack;
}
