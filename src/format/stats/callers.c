/* The callers of rows and findings. */
#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "format/stats/sections.h"

void og_put_callers_json(og_json *json, const og_names *names, uint32_t site)
{
    og_strings callers = og_list_callers(names, site);
    og_json_strings(json, "callers", &callers);
    og_strings_free(&callers);
    const og_site own = og_site_at(names, site);
    if (own.instance && og_has_fixed_label(&own))
        og_json_text(json, "label", og_string_at(&names->strings, own.label));
}

void og_put_row_name_json(og_json *json, const og_names *names, uint32_t site, const char *name)
{
    if (!og_site_at(names, site).callers) {
        og_json_text(json, "name", name);
        return;
    }
    char *place = og_name_of_place(names, OG_TASK_EXPLICIT, site);
    og_json_text(json, "name", place);
    if (strcmp(place, name) != 0)
        og_json_text(json, "full_name", name);
    free(place);
}
