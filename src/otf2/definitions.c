#include "otf2/definitions.h"

#include "base/text.h"

bool og_define(og_definitions *definitions, og_def_kind kind, uint64_t id)
{
    return og_id_map_add(&definitions->ids[kind], id);
}

bool og_define_string(og_definitions *definitions, uint32_t id, const char *text)
{
    if (!og_define(definitions, OG_DEF_STRING, id))
        return false;
    og_string_add(&definitions->strings, text, strlen(text));
    return true;
}

void og_add_region(og_definitions *definitions, og_region region)
{
    og_region_table *table = &definitions->regions;
    og_append_index(&table->name, region.name);
    og_append_index(&table->file, region.file);
    og_append_index(&table->description, region.description);
    og_append(&table->line, region.line);
    if (region.canonical_name != region.name && region.canonical_name != OG_NONE)
        og_set_sparse(&table->canonical_name, table->count, region.canonical_name + 1);
    og_append(&table->role, region.role);
    og_append(&table->paradigm, region.paradigm);
    table->count++;
}

og_region og_region_at(const og_definitions *definitions, size_t index)
{
    const og_region_table *table = &definitions->regions;
    const uint32_t canonical_name = (uint32_t)og_get_sparse(&table->canonical_name, index);
    return (og_region){og_get_index(&table->name, index),
                       og_get_index(&table->file, index),
                       og_get_index(&table->description, index),
                       og_get_index(&table->line, index),
                       (uint8_t)og_get(&table->role, index),
                       (uint8_t)og_get(&table->paradigm, index),
                       canonical_name ? canonical_name - 1 : og_get_index(&table->name, index)};
}

uint32_t og_name_of_region(const og_definitions *definitions, uint32_t index)
{
    if (index == OG_NONE)
        return OG_NONE;
    return og_defined(definitions, OG_DEF_STRING, og_get_index(&definitions->regions.name, index));
}

const char *og_region_name(const og_definitions *definitions, size_t index)
{
    return og_string_at(&definitions->strings, og_name_of_region(definitions, (uint32_t)index));
}

const char *og_defined_string(const og_definitions *definitions, uint32_t id)
{
    return og_string_at(&definitions->strings, og_defined(definitions, OG_DEF_STRING, id));
}

bool og_has_attribute(const og_definitions *definitions, const char *name)
{
    OG_EACH (id, definitions->attribute_names)
        if (strcmp(og_defined_string(definitions, *id), name) == 0)
            return true;
    return false;
}

const char *og_property(const og_definitions *definitions, const char *name)
{
    OG_EACH (property, definitions->properties)
        if (og_starts_with(*property, name) && (*property)[strlen(name)] == '=')
            return *property + strlen(name) + 1;
    return NULL;
}

void og_definitions_free(og_definitions *definitions)
{
    for (og_def_kind kind = 0; kind < OG_DEF_KIND_COUNT; kind++)
        og_id_map_free(&definitions->ids[kind]);
    og_string_table_free(&definitions->strings);
    OG_FREE(definitions->attribute_names.items, definitions->parameter_names.items,
            definitions->system_tree_names.items);
    og_region_table *regions = &definitions->regions;
    og_column *const columns[] = {&regions->name,          &regions->file, &regions->description,
                                  &regions->line,          &regions->role, &regions->paradigm,
                                  &regions->canonical_name};
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
    OG_FREE(definitions->location_groups.items, definitions->locations.items,
            definitions->calling_contexts.items, definitions->source_locations.items,
            definitions->sample_periods.items, definitions->mpi_groups.items);
    og_column_free(&definitions->mpi_members);
    OG_FREE(definitions->comms.items, definitions->window_comms.items, definitions->creator);
    og_strings_free(&definitions->properties);
    *definitions = (og_definitions){0};
}
