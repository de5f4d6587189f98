#include "analysis/weights.h"

#include "analysis/constructs.h"
#include "base/text.h"

og_weights og_traced_weights(const og_store *store)
{
    return (og_weights){store, store->forest.work_ns, store->forest.longest_ns, store->offset_ns,
                        false};
}

void og_weights_free(og_weights *weights)
{
    if (!weights->owns_columns)
        return;
    og_column_free(&weights->work_ns);
    og_column_free(&weights->longest_ns);
    og_column_free(&weights->offset_ns);
}

/* What a name stands for. */
typedef struct {
    bool by_type[OG_TASK_TYPE_COUNT];
    bool *by_site;
    bool has_id;
    uint64_t id;
    uint32_t process; /* or OG_NONE */
} subject;

/* A file may be named without its folders, and "(initial task)" without its brackets. */
static bool is_called(const char *full, const char *name)
{
    const size_t length = strlen(name);
    if (full[0] == '(' && strlen(full) == length + 2 && strncmp(full + 1, name, length) == 0)
        return true;
    return og_ends_with(full, name) &&
           (strlen(full) == length || full[strlen(full) - length - 1] == '/');
}

static bool is_construct_called(const og_names *names, og_task_type type, uint32_t site,
                                const char *name)
{
    char *full = og_name_of_construct(names, type, site);
    const char *label = og_string_at(&names->strings, og_site_at(names, site).label);
    bool is_it = is_called(full, name) || (*label && strcmp(label, name) == 0);
    /* A line alone names all its constructs. */
    if (type == OG_TASK_EXPLICIT && og_site_at(names, site).instance) {
        og_writer line = {0};
        og_put_construct(&line, names, site);
        is_it |= is_called(og_writer_text(&line), name);
        og_writer_finish(&line);
    }
    free(full);
    return is_it;
}

static uint32_t process_called(const og_store *store, const char *name)
{
    uint64_t number = 0;
    if (og_starts_with(name, "process ") && og_parse_number(name + strlen("process "), &number))
        return (uint32_t)OG_MIN(number, OG_NONE);
    if (!og_starts_with(name, "rank ") || !og_parse_number(name + strlen("rank "), &number))
        return OG_NONE;
    for (uint32_t process = 0; process < store->processes.count; process++)
        if (store->processes.items[process].rank == number && number != OG_NONE)
            return process;
    return OG_NONE;
}

static subject subject_called(const og_store *store, const char *name)
{
    const og_names *names = &store->names;
    subject found = {.by_site = og_alloc(names->sites.count, sizeof(bool)),
                     .process = process_called(store, name)};
    for (og_task_type type = 0; type < OG_TASK_TYPE_COUNT; type++)
        found.by_type[type] = is_construct_called(names, type, OG_NONE, name);
    for (uint32_t site = 0; site < names->sites.count; site++)
        found.by_site[site] = is_construct_called(names, OG_TASK_EXPLICIT, site, name);
    found.has_id =
        og_starts_with(name, "task ") && og_parse_number(name + strlen("task "), &found.id);
    return found;
}

static bool has_node(const subject *named, const og_store *store, uint32_t node)
{
    if (og_process_of(store, node) == named->process)
        return true;
    /* A team node belongs to the task that starts the team, but its work is that of implicit tasks.
     */
    if (og_kind_of(&store->forest, node) == OG_NODE_TEAM)
        return named->by_type[OG_TASK_IMPLICIT];
    const og_task task = og_task_at(store, og_get_index(&store->forest.task, node));
    return named->by_type[task.type] || (named->has_id && task.id == named->id) ||
           (task.type == OG_TASK_EXPLICIT && task.site != OG_NONE && named->by_site[task.site]);
}

static void append_time(og_column *column, uint64_t ns, bool is_faster, double factor)
{
    if (is_faster)
        ns = (uint64_t)OG_MIN((double)ns / factor, 0x1p62);
    og_append(column, ns);
}

bool og_speed_up(og_weights *weights, const char *name, double factor)
{
    const og_store *store = weights->store;
    const subject named = subject_called(store, name);
    og_weights faster = {store, .owns_columns = true};
    bool is_found = false;
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++) {
        const bool is_faster = has_node(&named, store, node);
        is_found |= is_faster;
        append_time(&faster.work_ns, og_get(&weights->work_ns, node), is_faster, factor);
        append_time(&faster.longest_ns, og_get(&weights->longest_ns, node), is_faster, factor);
    }
    for (uint32_t strand = 0; strand < og_strand_count(&store->forest); strand++) {
        const uint32_t origin = og_origin_of(&store->forest, strand);
        const bool is_faster = origin != OG_NONE && has_node(&named, store, origin);
        append_time(&faster.offset_ns, og_get(&weights->offset_ns, strand), is_faster, factor);
    }
    free(named.by_site);
    og_weights_free(weights);
    *weights = faster;
    return is_found;
}
