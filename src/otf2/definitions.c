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
    free(definitions->attribute_names.items);
    free(definitions->parameter_names.items);
    free(definitions->regions.items);
    free(definitions->location_groups.items);
    free(definitions->locations.items);
    free(definitions->calling_context_regions.items);
    free(definitions->mpi_groups.items);
    og_column_free(&definitions->mpi_members);
    free(definitions->comms.items);
    free(definitions->window_comms.items);
    free(definitions->creator);
    og_strings_free(&definitions->properties);
    *definitions = (og_definitions){0};
}
