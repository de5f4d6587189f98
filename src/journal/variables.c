#include "journal/variables.h"

#include "base/text.h"
#include "journal/function_names.h"
#include "journal/modules.h"

uint32_t og_module_with_variable(const og_journal *journal, uint64_t address)
{
    for (uint32_t module = 1; module < journal->modules.count; module++) {
        const og_module_extent *extent = &journal->modules.items[module].extent;
        if (address >= extent->first && address < extent->end)
            return module;
    }
    return 0;
}

void og_note_clause(og_variables *variables, const og_journal *journal, uint64_t address)
{
    const uint32_t module = og_module_with_variable(journal, address);
    if (module && og_id_map_add(&variables->numbers, address))
        OG_PUSH(variables->addresses, (og_static_address){address, module, OG_NONE});
}

/* A function's static is "tally.0" to gcc and "main.tally" to clang, and a variable of a Fortran
 * module is "__grid_MOD_tally". */
static char *source_name_of(const char *symbol)
{
    char *name = og_demangle(symbol);
    if (name)
        return name;
    const char *mark = strstr(symbol, "_MOD_");
    if (mark && og_starts_with(symbol, "__"))
        return og_copy(mark + strlen("_MOD_"));
    name = og_copy(symbol);
    char *dot = strrchr(name, '.');
    uint64_t number = 0;
    if (dot && og_parse_number(dot + 1, &number))
        *dot = '\0';
    dot = strrchr(name, '.');
    char *own = og_copy(dot ? dot + 1 : name);
    free(name);
    return own;
}

static uint32_t number_name(og_variables *self, og_id_map *known, const char *symbol)
{
    char *name = source_name_of(symbol);
    const uint32_t number = *name ? og_id_map_number(known, og_hash_text(name, false)) : OG_NONE;
    if (number == self->names.count)
        OG_PUSH(self->names, name);
    else
        free(name);
    return number;
}

/* A search of the symbols is slow, and an array's elements come in a row. */
static void name_in_module(og_variables *self, og_id_map *known, const og_journal *journal,
                           uint32_t module)
{
    og_debug_info *info = NULL;
    og_symbol last = {0};
    uint32_t name = OG_NONE;
    OG_EACH (each, self->addresses) {
        if (each->module != module)
            continue;
        if (!info && !(info = og_open_module(journal, module)))
            return;
        const uint64_t address = each->address - journal->modules.items[module].extent.base;
        if (address < last.start || address >= last.end) {
            last = og_symbol_at(info, address);
            name = OG_NONE;
            if (last.name)
                name = number_name(self, known, last.name);
        }
        each->name = name;
    }
    og_close_debug_info(info);
}

OG_COMPARATOR(compare_addresses, og_static_address, OG_ASCENDING(address))

void og_name_variables(og_variables *variables, const og_journal *journal)
{
    OG_SORT(variables->addresses, compare_addresses);
    og_id_map_free(&variables->numbers);
    OG_EACH (each, variables->addresses)
        og_id_map_add(&variables->numbers, each->address);
    og_id_map known = {0};
    for (uint32_t module = 1; module < journal->modules.count; module++)
        name_in_module(variables, &known, journal, module);
    og_id_map_free(&known);
}

uint32_t og_variable_at(const og_variables *variables, uint64_t address)
{
    const uint32_t number = og_id_map_get(&variables->numbers, address);
    return number == OG_NONE ? OG_NONE : variables->addresses.items[number].name;
}

void og_variables_free(og_variables *variables)
{
    og_id_map_free(&variables->numbers);
    free(variables->addresses.items);
    og_strings_free(&variables->names);
}
