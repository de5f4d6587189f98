/* A return address often gives the wrong line: after a tail call it is in the caller, and gcc often
 * gives a call the line of the enclosing construct. So a place is the one that clang passes to the
 * runtime, or else the first line of the construct's body, and only then the line of the call. */
#include "journal/places.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "journal/callers.h"
#include "journal/fortran_lines.h"
#include "journal/function_names.h"
#include "journal/system_files.h"

#include <inttypes.h>

/* What flang states in place of every file. */
#define FLANG_FILE "FIRModule"

/* A site whose place is being looked up. */
typedef struct {
    const og_journal_site *site;
    og_place *place;
    const char *module;  /* its file's name */
    og_debug_info *info; /* may be NULL */
    uint64_t return_address;
    uint64_t call; /* an address in the call, or 0 */
    uint64_t unit;
} lookup;

static char *function_around(const lookup *self)
{
    char *name = NULL;
    const uint64_t body = self->site->body;
    if (body)
        name = og_name_from_symbol(self->info, og_symbol_at(self->info, body).name, body);
    if (!name && self->call)
        name = og_name_from_symbol(self->info, og_function_at(self->info, self->call), self->call);
    if (!name && self->call)
        name =
            og_name_from_symbol(self->info, og_symbol_at(self->info, self->call).name, self->call);
    return name;
}

/* Whether both are one function, whatever the arguments of its templates. */
static bool is_instance_of(const char *instance, const char *stated)
{
    const char *colon = strrchr(stated, ':');
    if (colon)
        stated = colon + 1;
    for (const char *at = instance; *stated && (at = strstr(at, stated)); at++)
        if ((at == instance || at[-1] == ':') && strchr("<", at[strlen(stated)]))
            return true;
    return false;
}

/* The file of the call or, if that has no line, of the function around it. */
static const char *find_file(const lookup *self, const char *known_file)
{
    if (!known_file && self->info && self->call)
        known_file = og_first_line_of(self->info, og_symbol_at(self->info, self->call).start).file;
    return og_text_or(known_file, self->module);
}

/* Takes ";file;function;line;column;;". The debug information has the file's whole path. */
static bool take_stated_place(const lookup *self, const char *known_file)
{
    og_place *place = self->place;
    char *text = og_copy(self->site->source);
    char *fields[4] = {0}; /* from the end: column, line, function, file */
    if (og_ends_with(text, ";;"))
        text[strlen(text) - 2] = '\0';
    for (size_t i = 0; i < OG_COUNT(fields) - 1 && strrchr(text, ';'); i++) {
        fields[i] = strrchr(text, ';') + 1;
        fields[i][-1] = '\0';
    }
    uint64_t line = 0;
    const bool is_stated = fields[2] && *text == ';' && og_parse_number(fields[1], &line) && line;
    if (is_stated) {
        const char *file = text + 1;
        if (strcmp(file, FLANG_FILE) == 0)
            file = find_file(self, known_file);
        else if (known_file && strcmp(og_base_name(known_file), og_base_name(file)) == 0)
            file = known_file;
        place->file = og_copy(file);
        place->line = (uint32_t)line;
        if (!place->function || !is_instance_of(place->function, fields[2])) {
            free(place->function);
            place->function = og_copy(fields[2]);
        }
    }
    free(text);
    return is_stated;
}

static og_source_line find_line(const lookup *self)
{
    const og_journal_site *site = self->site;
    og_source_line found = {0};
    if (site->body)
        found = og_first_line_of(self->info, site->body);
    if (!found.file && self->call)
        found = og_line_at(self->info, self->call);
    if (!found.file && site->return_address)
        found = og_line_at(self->info, site->return_address - 1);
    if (!found.file && site->within)
        found = og_first_line_of(self->info, site->within);
    return found;
}

static char *name_by_address(const lookup *self)
{
    const og_journal_site *site = self->site;
    uint64_t address = site->body;
    if (!address && self->return_address)
        address = self->return_address - 1;
    if (!address)
        address = site->within;
    if (!address)
        return og_copy("");
    return og_format("%s+0x%" PRIx64, self->module, address);
}

static void choose_module(lookup *self, og_modules *modules, uint32_t module)
{
    self->module = og_base_name(modules->journal->modules.items[module].path);
    self->info = og_info_of_module(modules, module);
}

static void find_place(lookup *self, og_modules *modules)
{
    const og_journal_site *site = self->site;
    og_place *place = self->place;
    og_source_line found = {0};
    choose_module(self, modules, site->module);
    self->return_address = site->return_address;
    if (self->info) {
        self->call =
            og_find_call(self->info, site->entry_point, site->return_address, site->within);
        self->unit = og_unit_at(self->info, site->body);
        found = find_line(self);
        place->function = function_around(self);
    }
    if (take_stated_place(self, found.file))
        return;
    place->line = found.line;
    if (found.file)
        place->file = og_copy(found.file);
    else
        place->file = name_by_address(self);
    if (!place->function)
        place->function = og_copy("");
}

static void set_place(og_place *place, char *file, uint32_t line, char *function)
{
    OG_FREE(place->file, place->function);
    place->file = file;
    place->line = line;
    place->function = function ? function : og_copy("");
}

static void take_frame(lookup *self, og_modules *modules, const og_own_frame *own)
{
    const og_source_line line = own->frame.line;
    lookup there = {&(og_journal_site){.within = self->site->within},
                    .return_address = own->address ? own->address + 1 : 0};
    choose_module(&there, modules, own->module);
    char *function = og_name_from_symbol(there.info, own->frame.function, own->address);
    const char *name = og_text_or(line.file, function);
    set_place(self->place, name ? og_copy(name) : name_by_address(&there), line.line, function);
    self->place->is_of_caller = true;
}

/* Moves a construct that has no line of the user's own to the best frame of its stack. */
static void move_to_own_code(lookup *self, og_modules *modules, const og_own_frame *own,
                             const og_place *places)
{
    og_place *place = self->place;
    if (!*place->file || (place->line && !og_is_system_file(place->file)))
        return;
    const og_place *region = own->site == OG_NONE ? place : &places[own->site];
    const bool has_better_symbol =
        own->frame.function && (own->module != self->site->module || !*place->function ||
                                og_starts_with(place->function, "std::"));
    if (own->frame.line.file && region != place && !region->is_of_caller) {
        set_place(place, og_copy(region->file), region->line, og_copy(region->function));
        place->is_of_caller = true;
    } else if (own->frame.line.file || (!place->line && has_better_symbol)) {
        take_frame(self, modules, own);
    } else if (!place->line && *place->function) {
        set_place(place, og_copy(place->function), 0, og_copy(place->function));
    }
}

/* A kernel without a label gets the name of its type, which tells less than its place. */
static bool is_name_of_type(const char *label)
{
    char *symbol = og_format("_ZTS%.*s", (int)strcspn(label, "/"), label);
    char *demangled = strchr("ZN123456789", *label) ? og_demangle(symbol) : NULL;
    const bool is_type = demangled || strstr(label, "lambda(") || strstr(label, "(lambda");
    OG_FREE(symbol, demangled);
    return is_type;
}

/* Labels take the place of the function, as in "solve.cc:20 in step/axpy". */
static void take_labels(og_place *place, const og_journal_site *site, const og_place *places)
{
    og_writer path = {0};
    char *text = og_copy(site->labels);
    for (char *rest = text; rest;) {
        const char *label = strsep(&rest, (const char[]){OG_LABEL_SEPARATOR, '\0'});
        if (*label && !is_name_of_type(label))
            og_put_format(&path, "%s%s", path.count ? "/" : "", label);
    }
    if (site->kind == OG_SITE_LOOP && site->region && places[site->region - 1].is_labelled)
        og_put(&path, places[site->region - 1].function);
    place->is_labelled = path.count;
    if (place->is_labelled)
        set_place(place, og_copy(place->file), place->line, og_copy(og_writer_text(&path)));
    og_writer_finish(&path);
    free(text);
}

/* The first site that has each body, and the first that names each file. */
typedef struct {
    const lookup *all;
    og_id_map by_body, by_file;
} earlier_sites;

/* clang 14 names an outlined function after nothing, but it is the body of an earlier site. */
static const char *function_of_outer_site(const earlier_sites *earlier, const lookup *self)
{
    og_symbol symbol = {0};
    if (self->info && self->return_address)
        symbol = og_symbol_at(self->info, self->return_address - 1);
    if (!symbol.name || !og_is_outlined(symbol.name))
        return NULL;
    const uint32_t outer =
        og_id_map_get(&earlier->by_body, og_hash((uintptr_t)self->info, symbol.start));
    return outer == OG_NONE ? NULL : earlier->all[outer].place->holder;
}

static void inherit_function(earlier_sites *earlier, uint32_t index)
{
    const lookup *self = &earlier->all[index];
    og_place *place = self->place;
    const char *outer = function_of_outer_site(earlier, self);
    og_id_map_intern(&earlier->by_body, og_hash((uintptr_t)self->info, self->site->body), index);
    if (!outer || (*place->function && !is_instance_of(outer, place->function)))
        return;
    free(place->function);
    place->function = og_copy(outer);
}

/* After a tail call there is no address to look up, but another site has the file's whole path. */
static void inherit_path(earlier_sites *earlier, uint32_t index)
{
    const lookup *self = &earlier->all[index];
    const char *source = self->site->source;
    if (!*source)
        return;
    size_t length = strcspn(source + 1, ";");
    if (og_starts_with(source, ";" FLANG_FILE ";"))
        length += 1 + strcspn(source + length + 2, ";"); /* the function tells the file */
    char *file = og_format("%.*s", (int)length, source + 1);
    const uint32_t first = og_id_map_intern(
        &earlier->by_file, og_hash((uintptr_t)self->info, og_hash_text(file, false)), index);
    free(file);
    if (first == index || self->site->body || self->site->return_address ||
        earlier->all[first].place->is_of_caller)
        return;
    free(self->place->file);
    self->place->file = og_copy(earlier->all[first].place->file);
}

static int compare_lines(const lookup *a, const lookup *b)
{
    if (a->site->kind != b->site->kind)
        return OG_COMPARE(a->site->kind, b->site->kind);
    if (a->place->line != b->place->line)
        return OG_COMPARE(a->place->line, b->place->line);
    return strcmp(a->place->file, b->place->file);
}

OG_COMPARATOR(compare_lookups, lookup, compare_lines(a, b),
              strcmp(a->place->function, b->place->function), OG_ASCENDING(unit),
              OG_ASCENDING(site->body))

/* Two bodies in one translation unit are different constructs. A construct in a header has one body
 * in each unit that includes it. */
static void number_instances(const lookup *line, size_t count)
{
    bool are_several = false;
    uint32_t instance = 1;
    for (size_t i = 1; i < count; i++) {
        const bool is_same_function =
            strcmp(line[i].place->function, line[i - 1].place->function) == 0;
        if (!is_same_function || line[i].unit != line[i - 1].unit)
            instance = 1;
        else if (line[i].site->body != line[i - 1].site->body && line[i - 1].site->body)
            instance++;
        line[i].place->instance = instance;
        are_several |= !is_same_function || instance > 1;
    }
    line[0].place->instance = are_several;
    for (size_t i = 0; i < count && !are_several; i++)
        line[i].place->instance = 0;
}

static void tell_constructs_apart(lookup *all, size_t count)
{
    og_sort(all, count, sizeof *all, compare_lookups);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_lines(&all[first], &all[end]) == 0)
            end++;
        if (all[end - 1].site->body)
            number_instances(all + first, end - first);
    }
}

og_place *og_find_places(const og_journal *journal, const char **missing)
{
    const size_t count = journal->sites.count;
    og_place *places = og_alloc(count, sizeof *places);
    lookup *all = og_alloc(count, sizeof *all);
    earlier_sites earlier = {.all = all};
    og_modules modules = {.journal = journal};
    for (size_t i = 0; i < count; i++) {
        const og_journal_site *site = &journal->sites.items[i];
        all[i] = (lookup){site, .place = &places[i]};
        const og_site_stack stack = og_read_stack(&modules, (uint32_t)i);
        if (og_is_call_of_libc(site->kind)) {
            take_frame(&all[i], &modules, &stack.place);
        } else {
            find_place(&all[i], &modules);
            inherit_function(&earlier, (uint32_t)i);
            inherit_path(&earlier, (uint32_t)i);
        }
        places[i].holder = og_copy(places[i].function);
        if (!og_is_call_of_libc(site->kind))
            move_to_own_code(&all[i], &modules, &stack.place, places);
        og_find_callers(&modules, places, (uint32_t)i, &stack);
        free(stack.frames.items);
    }
    for (size_t i = 0; i < count; i++)
        take_labels(&places[i], &journal->sites.items[i], places);
    og_complete_callers(journal, places);
    og_correct_fortran_lines(journal, places);
    tell_constructs_apart(all, count);
    for (size_t i = 0; i < count; i++)
        places[i].instance += places[i].is_labelled && !places[i].instance;
    *missing = modules.missing;
    og_close_modules(&modules);
    og_id_map_free(&earlier.by_body);
    og_id_map_free(&earlier.by_file);
    free(all);
    return places;
}

void og_free_places(og_place *places, size_t count)
{
    for (og_place *each = places; each < places + count; each++) {
        OG_FREE(each->file, each->function, each->holder);
        og_strings_free(&each->callers);
    }
    free(places);
}
