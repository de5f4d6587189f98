#include "journal/sampled_functions.h"

#include "base/io/files.h"
#include "base/text.h"
#include "journal/function_names.h"
#include "journal/record_format.h"
#include "journal/sample_fields.h"
#include "journal/system_files.h"

#include <inttypes.h>

static const og_journal_module *module_of(const og_function_table *self, uint32_t module)
{
    return &self->modules.journal->modules.items[module];
}

/* A module may have several numbers in a journal. */
static uint64_t hash_in_module(const og_function_table *self, uint32_t module, uint64_t value)
{
    return og_hash(og_hash(og_hash_text(module_of(self, module)->path, false),
                           og_hash_text(module_of(self, module)->build_id, false)),
                   value);
}

/* Nearly every run has samples in libc, whose lines are of no use and take long to read. */
static og_debug_info *info_of(og_function_table *self, uint32_t module)
{
    const og_journal_module *wanted = module_of(self, module);
    if (!og_is_runtime_library(wanted->path))
        return og_info_of_module(&self->modules, module);
    const uint32_t number =
        og_id_map_number(&self->runtime_numbers, hash_in_module(self, module, 0));
    if (number == self->runtime_infos.count)
        OG_PUSH(self->runtime_infos, og_open_symbols(wanted->path, wanted->build_id));
    return self->runtime_infos.items[number];
}

/* Takes the name over. */
static uint32_t add_function(og_function_table *self, uint32_t module, char *name)
{
    const char *file = og_base_name(module_of(self, module)->path);
    const uint32_t number = og_id_map_number(
        &self->by_name, og_hash(og_hash_text(name, false), og_hash_text(file, false)));
    if (number == self->functions.count)
        OG_PUSH(self->functions, (og_sampled_function){name, file, {0}});
    else
        free(name);
    return number;
}

static void cut_hash_of_rust(char *name)
{
    const size_t digits = 16;
    char *last = strrchr(name, ':');
    if (last && last > name && last[1] == 'h' && strlen(last + 2) == digits &&
        strspn(last + 2, "0123456789abcdef") == digits)
        last[-1] = '\0';
}

/* OG_NONE if the symbol does not tell. */
static uint32_t function_of_symbol(og_function_table *self, uint32_t module, uint64_t address,
                                   const char *symbol)
{
    const uint32_t known = og_id_map_get(&self->by_symbol, og_hash(module, (uintptr_t)symbol));
    if (known != OG_NONE || !og_length_without_suffix(symbol))
        return known;
    char *original = og_format("%.*s", (int)og_length_without_suffix(symbol), symbol);
    char *name = og_demangle(original);
    if (!name)
        name = og_copy(
            og_text_or(og_source_name_of(info_of(self, module), address, original), original));
    free(original);
    cut_hash_of_rust(name);
    return og_id_map_intern(&self->by_symbol, og_hash(module, (uintptr_t)symbol),
                            add_function(self, module, name));
}

uint32_t og_nameless_function(og_function_table *table, uint32_t module, uint64_t address)
{
    if (!module)
        return add_function(
            table, 0, og_copy(address == OG_IN_KERNEL ? OG_KERNEL_FUNCTION : "(generated code)"));
    const og_debug_info *info = info_of(table, module);
    return add_function(table, module,
                        og_format("%s+0x%" PRIx64, og_base_name(module_of(table, module)->path),
                                  info ? og_start_of_code_at(info, address) : address));
}

static og_named_frame name_frame(og_function_table *self, uint32_t module, uint64_t address,
                                 const og_source_frame *frame)
{
    if (!frame->function)
        return (og_named_frame){og_nameless_function(self, module, address), frame->line, false};
    return (og_named_frame){function_of_symbol(self, module, address, frame->function), frame->line,
                            og_is_outlined(frame->function)};
}

static void list_frames(og_function_table *self, uint32_t module, uint64_t address,
                        og_named_frames *frames)
{
    og_debug_info *info = info_of(self, module);
    const char *symbol = info ? og_symbol_at(info, address).name : NULL;
    og_inlined_frames in = {.is_done = true};
    if (info)
        in = og_frames_at(info, address);
    do {
        const og_source_line declaration = og_declaration_of_next_frame(&in);
        og_source_frame frame = {0};
        og_next_frame(&in, &frame);
        if (in.is_done && symbol)
            frame.function = symbol;
        const og_named_frame named = name_frame(self, module, address, &frame);
        OG_PUSH(*frames, named);
        if (named.function == OG_NONE || named.is_outlined || !declaration.file)
            continue;
        /* A lambda may go by the function in which it is written, and lies below its first line. */
        og_source_line *known = &self->functions.items[named.function].declaration;
        if (!known->file || declaration.line < known->line)
            *known = declaration;
    } while (!in.is_done);
}

void og_name_frames(og_function_table *table, uint32_t module, uint64_t address,
                    og_named_frames *frames)
{
    frames->count = 0;
    list_frames(table, module, address, frames);
    og_named_frame *items = frames->items;
    for (size_t i = 0, j = frames->count - 1; i < j; i++, j--) {
        const og_named_frame inner = items[i];
        items[i] = items[j];
        items[j] = inner;
    }
    const og_debug_info *info = info_of(table, module);
    if (!info || (items->function != OG_NONE && og_symbol_at(info, address).name))
        return;
    const uint32_t holder = og_id_map_get(
        &table->holders, hash_in_module(table, module, og_start_of_code_at(info, address)));
    if (holder != OG_NONE)
        *items = (og_named_frame){holder, items->line, true};
}

/* The function in clang's ";file;function;line;column;;", or NULL. */
static char *stated_function(const og_journal_site *site)
{
    const char *start = *site->source ? strchr(site->source + 1, ';') : NULL;
    if (!start || og_starts_with(start, ";unknown;"))
        return NULL;
    return og_format("%.*s", (int)strcspn(start + 1, ";"), start + 1);
}

/* After a tail call the return address lies in another function, so it must agree with clang's
 * word.
 */
static uint32_t find_holder(og_function_table *self, const og_journal_site *site,
                            og_named_frames *frames)
{
    uint32_t caller = OG_NONE;
    if (site->return_address) {
        og_name_frames(self, site->module, site->return_address - 1, frames);
        for (size_t i = frames->count; i-- > 0 && caller == OG_NONE;)
            caller = frames->items[i].function;
    }
    char *stated = stated_function(site);
    if (stated && (caller == OG_NONE || !strstr(self->functions.items[caller].name,
                                                og_text_or(strrchr(stated, ':'), stated))))
        return add_function(self, site->module, stated);
    free(stated);
    return caller;
}

void og_name_bodies(og_function_table *table)
{
    og_named_frames frames = {0};
    OG_EACH (site, table->modules.journal->sites) {
        const uint64_t key = hash_in_module(table, site->module, site->body);
        if (!site->body || !site->module || og_id_map_get(&table->holders, key) != OG_NONE)
            continue;
        const uint32_t holder = find_holder(table, site, &frames);
        if (holder != OG_NONE)
            og_id_map_intern(&table->holders, key, holder);
    }
    free(frames.items);
}

void og_function_table_free(og_function_table *table)
{
    OG_EACH (function, table->functions)
        free(function->name);
    OG_EACH (info, table->runtime_infos)
        og_close_debug_info(*info);
    OG_FREE(table->functions.items, table->runtime_infos.items);
    og_id_map_free(&table->by_name);
    og_id_map_free(&table->by_symbol);
    og_id_map_free(&table->runtime_numbers);
    og_id_map_free(&table->holders);
    og_close_modules(&table->modules);
}
