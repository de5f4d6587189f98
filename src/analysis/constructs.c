#include "analysis/constructs.h"

#include "analysis/callers.h"
#include "base/text.h"

#include <inttypes.h>

char *og_name_of_place(const og_names *names, og_task_type type, uint32_t site)
{
    if (!og_has_own_row(names, type, site))
        return og_copy(og_task_types[type].row_name);
    const og_site location = og_site_at(names, site);
    og_writer text = {0};
    if (location.file == OG_NONE && !og_has_fixed_label(&location))
        og_put_pattern(&text, og_string_at(&names->strings, location.label));
    else
        og_put_construct(&text, names, site);
    og_put_instance(&text, names, site);
    char *name = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    return name;
}

char *og_name_of_construct(const og_names *names, og_task_type type, uint32_t site)
{
    char *place = og_name_of_place(names, type, site);
    if (!og_has_own_row(names, type, site) || !og_site_at(names, site).callers)
        return place;
    og_writer text = {0};
    og_writer callers = {0};
    /* An instance of a template has a long name, which tells less than its caller. */
    if (og_put_telling_callers(&callers, names, site))
        og_put_construct(&text, names, site);
    else
        og_put(&text, place);
    og_put(&text, og_writer_text(&callers));
    og_writer_finish(&callers);
    free(place);
    return og_take_text(&text);
}

char *og_name_of_site(const og_names *names, uint32_t site, const char *unnamed)
{
    if (site == OG_NONE)
        return og_copy(unnamed);
    return og_name_of_construct(names, OG_TASK_EXPLICIT, site);
}

char *og_name_of_process(const og_dag *dag, uint32_t process)
{
    og_writer text = {0};
    og_put_process(&text, process, dag->processes.items[process].rank);
    char *name = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    return name;
}

static char *name_of(const og_names *names, const og_task *task)
{
    if (task->type == OG_TASK_EXPLICIT && task->site == OG_NONE)
        return og_format("task %" PRIu64, task->id);
    return og_name_of_construct(names, task->type, task->site);
}

char *og_advised_name_of(const og_stats *stats, const og_task *task)
{
    if (og_stands_for_its_work(stats, task->process) && task->type != OG_TASK_DEVICE)
        return og_name_of_process(stats->dag, task->process);
    return name_of(&stats->dag->names, task);
}

char *og_name_for_advice(const og_stats *stats, uint32_t task)
{
    const og_task own = og_task_at(stats->dag, task);
    return og_advised_name_of(stats, &own);
}
