#include "journal/callers.h"

#include "base/text.h"
#include "journal/function_names.h"

#include <inttypes.h>

enum {
    MAX_CALLERS = 32
};

char *og_name_from_symbol(og_debug_info *info, const char *symbol, uint64_t address)
{
    if (!symbol)
        return NULL;
    char *original = og_original_symbol(symbol);
    char *name = og_demangle(original);
    if (!name && *original)
        name = og_copy(og_text_or(og_source_name_of(info, address, original), original));
    free(original);
    return name;
}

static char *function_of(og_modules *modules, const og_own_frame *own)
{
    return og_name_from_symbol(og_info_of_module(modules, own->module), own->frame.function,
                               own->address);
}

static char *name_of_line(const char *file, uint32_t line)
{
    if (og_starts_with(file, "./"))
        file += 2;
    return line ? og_format("%s:%u", file, line) : og_copy(file);
}

static char *name_of_frame(og_modules *modules, const og_own_frame *own)
{
    if (own->frame.line.file)
        return name_of_line(own->frame.line.file, own->frame.line.line);
    char *function = function_of(modules, own);
    if (function)
        return function;
    return og_format("%s+0x%" PRIx64,
                     og_base_name(modules->journal->modules.items[own->module].path), own->address);
}

static bool is_same_function(const og_own_frame *a, const og_own_frame *b)
{
    const char *name = a->frame.function;
    if (!name || !b->frame.function || a->module != b->module)
        return false;
    /* A clone has a suffix after a dot. */
    const size_t length = *name == '.' ? strlen(name) : strcspn(name, ".");
    return a->frame.declared_line == b->frame.declared_line &&
           strncmp(name, b->frame.function, length) == 0 && strchr(".", b->frame.function[length]);
}

/* Of the frames inlined at a call into the runtime, the one that holds the construct. gcc may give
 * the call the line of an accessor, so that need not be the innermost. */
static og_own_frame *find_holder(og_modules *modules, og_own_frame *first, const og_own_frame *end,
                                 const og_place *place)
{
    og_own_frame *innermost = NULL;
    for (og_own_frame *each = first; each < end && each->site == first->site; each++) {
        char *function = function_of(modules, each);
        const bool holds = function && strcmp(function, place->function) == 0;
        free(function);
        if (holds && (each->is_own || !innermost))
            return each;
        if (!innermost && each->is_own)
            innermost = each;
    }
    return innermost ? innermost : first;
}

/* The line of a construct itself, or of the region around it, is no caller. */
static void disown_constructs(og_modules *modules, const og_place *places,
                              const og_own_frames *frames)
{
    if (!frames->count)
        return;
    const og_own_frame *end = frames->items + frames->count;
    uint32_t last = OG_NONE;
    OG_EACH (each, *frames) {
        if (each->site != OG_NONE && each->site != last && each->frame.line.file &&
            !places[each->site].is_of_caller) {
            og_own_frame *holder = find_holder(modules, each, end, &places[each->site]);
            for (og_own_frame *inner = each; inner < holder; inner++)
                *inner = (og_own_frame){.site = inner->site};
            holder->is_own = false;
            holder->holds_construct = true;
        }
        last = each->site;
    }
}

static void add_unless_known(og_place *place, og_id_map *known, char *name)
{
    if (og_id_map_add(known, og_hash_text(name, false)) && place->callers.count < MAX_CALLERS)
        OG_PUSH(place->callers, name);
    else
        free(name);
}

void og_find_callers(og_modules *modules, og_place *places, uint32_t site,
                     const og_site_stack *stack)
{
    og_place *place = &places[site];
    const og_own_frames *frames = &stack->frames;
    if (!frames->count)
        return;
    og_id_map known = {0};
    for (uint32_t at = site; at != OG_NONE; at = modules->journal->sites.items[at].region - 1) {
        char *name = name_of_line(places[at].file, places[at].line);
        if (at == site || (!places[at].is_of_caller && places[at].line))
            og_id_map_add(&known, og_hash_text(name, false));
        free(name);
    }
    disown_constructs(modules, places, frames);
    /* A frame without a line may lie inside the place. */
    bool is_outside = !place->line;
    bool ends_in_recursion = false;
    for (size_t i = 0; i < frames->count; i++) {
        const og_own_frame *each = &frames->items[i];
        if (!each->is_own && !each->holds_construct)
            continue;
        is_outside |= each->frame.line.file != NULL;
        if (each->is_own && is_outside)
            add_unless_known(place, &known, name_of_frame(modules, each));
        size_t outermost = frames->count - 1;
        while (outermost > i && !is_same_function(each, &frames->items[outermost]))
            outermost--;
        ends_in_recursion = outermost > i;
        i = outermost;
    }
    place->lacks_first_caller = ends_in_recursion && stack->is_cut;
    og_id_map_free(&known);
}

static bool starts_with_all(const og_strings *list, const og_strings *start)
{
    for (size_t i = 0; i < start->count; i++)
        if (i == list->count || strcmp(list->items[i], start->items[i]) != 0)
            return false;
    return true;
}

/* NULL if there is none, or if they differ. */
static const og_strings *find_whole_callers(const og_journal *journal, const og_place *places,
                                            size_t site)
{
    const og_place *own = &places[site];
    const og_strings *found = NULL;
    for (size_t i = 0; i < journal->sites.count; i++) {
        const og_place *other = &places[i];
        if (other->lacks_first_caller || other->line != own->line ||
            journal->sites.items[i].kind != journal->sites.items[site].kind ||
            other->callers.count <= own->callers.count || strcmp(other->file, own->file) != 0 ||
            !starts_with_all(&other->callers, &own->callers))
            continue;
        if (found &&
            (found->count != other->callers.count || !starts_with_all(found, &other->callers)))
            return NULL;
        found = &other->callers;
    }
    return found;
}

void og_complete_callers(const og_journal *journal, og_place *places)
{
    for (size_t i = 0; i < journal->sites.count; i++) {
        const og_strings *whole =
            places[i].lacks_first_caller ? find_whole_callers(journal, places, i) : NULL;
        for (size_t j = places[i].callers.count; whole && j < whole->count; j++)
            OG_PUSH(places[i].callers, og_copy(whole->items[j]));
    }
}
