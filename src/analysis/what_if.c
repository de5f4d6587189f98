#include "analysis/what_if.h"

#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "analysis/faster_function.h"
#include "analysis/intervals.h"
#include "analysis/mpi_barriers.h"
#include "analysis/regions.h"

#define REMOVAL "=remove"

/* What a name stands for. */
typedef struct {
    bool by_type[OG_TASK_TYPE_COUNT];
    bool *by_site;
    bool has_id;
    uint64_t id;
    uint32_t process; /* or OG_NONE */
} subject;

/* A file may be named without its first folders, and "(initial task)" without its brackets. */
static bool is_called(const char *full, const char *name)
{
    const size_t length = strlen(name);
    if (full[0] == '(' && strlen(full) == length + 2 && strncmp(full + 1, name, length) == 0)
        return true;
    return og_ends_with(full, name) &&
           (strlen(full) == length || full[strlen(full) - length - 1] == '/');
}

/* A region of Kokkos has the labels around it, as in "step/solve/axpy". Any run of them names it.
 */
static bool is_among_labels(const char *labels, const char *name)
{
    for (const char *at = labels; *name && (at = strstr(at, name)); at++)
        if ((at == labels || at[-1] == '/') && strchr("/", at[strlen(name)]))
            return true;
    return false;
}

static bool is_construct_called(const og_names *names, og_task_type type, uint32_t site,
                                const char *name)
{
    char *full = og_name_of_place(names, type, site);
    const char *label = og_string_at(&names->strings, og_site_at(names, site).label);
    bool is_it = is_called(full, name) || (*label && strcmp(label, name) == 0);
    /* A line without an instance number names all constructs on it. */
    if (type == OG_TASK_EXPLICIT && og_site_at(names, site).instance) {
        og_writer line = {0};
        og_put_construct(&line, names, site);
        is_it |= is_called(og_writer_text(&line), name) || is_among_labels(label, name);
        og_writer_finish(&line);
    }
    free(full);
    return is_it;
}

/* Takes "PLACE from CALLER". A row's name means that row alone, though other rows may have the same
 * caller further out. */
static void add_sites_by_caller(bool *is_named, const og_names *names, const char *name)
{
    const char *callers = strstr(name, OG_FROM);
    char *place = og_format("%.*s", (int)(callers - name), name);
    og_indices found = {0};
    bool has_row = false;
    for (uint32_t site = 0; site < names->sites.count; site++) {
        if (!is_construct_called(names, OG_TASK_EXPLICIT, site, place) ||
            !og_has_callers(names, site, callers))
            continue;
        char *row = og_name_of_site(names, site, "");
        is_named[site + 1] = is_called(row, name);
        has_row |= is_named[site + 1];
        OG_PUSH(found, site);
        free(row);
    }
    OG_EACH (site, found)
        is_named[*site + 1] |= !has_row;
    OG_FREE(place, found.items);
}

/* By site plus one. The caller frees it. */
static bool *sites_called(const og_names *names, const char *name)
{
    bool *is_named = og_alloc(names->sites.count + 1, sizeof *is_named);
    for (uint32_t site = 0; site < names->sites.count; site++)
        is_named[site + 1] = is_construct_called(names, OG_TASK_EXPLICIT, site, name);
    if (strstr(name, OG_FROM))
        add_sites_by_caller(is_named, names, name);
    return is_named;
}

static uint32_t process_called(const og_dag *dag, const char *name)
{
    uint64_t number = 0;
    if (og_starts_with(name, "process ") && og_parse_number(name + strlen("process "), &number))
        return (uint32_t)OG_MIN(number, OG_NONE);
    if (!og_starts_with(name, "rank ") || !og_parse_number(name + strlen("rank "), &number))
        return OG_NONE;
    for (uint32_t process = 0; process < dag->processes.count; process++)
        if (dag->processes.items[process].rank == number && number != OG_NONE)
            return process;
    return OG_NONE;
}

static subject subject_called(const og_dag *dag, const char *name)
{
    const og_names *names = &dag->names;
    subject found = {.by_site = sites_called(names, name), .process = process_called(dag, name)};
    for (og_task_type type = 0; type < OG_TASK_TYPE_COUNT; type++)
        found.by_type[type] = is_construct_called(names, type, OG_NONE, name);
    found.has_id =
        og_starts_with(name, "task ") && og_parse_number(name + strlen("task "), &found.id);
    return found;
}

static bool has_node(const subject *named, const og_dag *dag, uint32_t node)
{
    if (og_process_of(dag, node) == named->process)
        return true;
    /* A team node belongs to the task that starts the team, but its work is that of implicit tasks.
     */
    if (og_kind_of(&dag->forest, node) == OG_NODE_TEAM)
        return named->by_type[OG_TASK_IMPLICIT];
    const og_task task = og_task_at(dag, og_get_index(&dag->forest.task, node));
    return named->by_type[task.type] || (named->has_id && task.id == named->id) ||
           (named->by_site[task.site + 1] && og_has_own_row(&dag->names, task.type, task.site));
}

/* Returns whether the interval's region, or one of its loops, has the name. */
static bool speed_up_interval(og_weights *weights, const og_interval *interval,
                              const subject *named, const char *name, double factor)
{
    const og_dag *dag = weights->dag;
    const uint32_t region = og_site_of_region_at(dag, interval);
    if (named->by_site[region + 1] || (region == OG_NONE && is_called(OG_UNNAMED_REGIONS, name))) {
        og_scale_interval(weights, interval, 1 / factor);
        return true;
    }
    bool is_found = false;
    uint64_t work = 0;
    OG_EACH_LOOP (loop, dag, interval) {
        if (named->by_site[loop->site + 1] ||
            (loop->site == OG_NONE && is_called(OG_UNNAMED_LOOPS, name))) {
            is_found = true;
            work += loop->work_ns;
        }
    }
    const og_weights traced = og_traced_weights(dag);
    if (work)
        og_scale_interval(weights, interval,
                          1 - OG_MIN(og_ratio(work, og_work_in(&traced, interval)), 1) *
                                  (1 - 1 / factor));
    return is_found;
}

static void own_columns(og_weights *weights)
{
    if (!weights->owns_columns)
        *weights = og_copy_weights(weights);
}

/* A line with a task construct names only that construct, though a macro may put a region there
 * too. */
bool og_speed_up(og_weights *weights, const char *name, double factor)
{
    const og_dag *dag = weights->dag;
    const subject named = subject_called(dag, name);
    own_columns(weights);
    bool has_nodes = false;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        if (has_node(&named, dag, node)) {
            og_scale_node(weights, node, 1 / factor);
            has_nodes = true;
        }
    }
    has_nodes = og_run_any(dag, has_nodes);
    bool has_intervals = false;
    for (size_t i = 0; i < dag->intervals.count && !has_nodes; i++)
        has_intervals |= speed_up_interval(weights, &dag->intervals.items[i], &named, name, factor);
    free(named.by_site);
    return has_nodes || og_run_any(dag, has_intervals);
}

static bool remove_waits(og_edits *edits, const og_dag *dag, const bool *is_named, const char *name)
{
    const og_forest *forest = &dag->forest;
    bool has_name[OG_NODE_KIND_COUNT] = {false};
    for (og_node_kind kind = 0; kind < OG_NODE_KIND_COUNT; kind++)
        has_name[kind] =
            og_node_kinds[kind].removal && is_called(og_node_kinds[kind].unnamed, name);
    bool is_found = false;
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const og_node_kind kind = og_kind_of(forest, node);
        const uint32_t site = og_get_index(&forest->site, node);
        if (og_node_kinds[kind].removal && (is_named[site + 1] || has_name[kind])) {
            og_add_edit(edits, site, og_node_kinds[kind].removal | OG_ALSO_INFERRED);
            is_found = true;
        }
    }
    return is_found;
}

static bool remove_mpi_barriers(og_edits *edits, const og_dag *dag, const bool *is_named)
{
    bool is_found = false;
    for (uint32_t site = 0; site < dag->names.sites.count; site++) {
        if (is_named[site + 1] && og_is_mpi_barrier(&dag->names, site)) {
            og_add_edit(edits, site, OG_REMOVE_BARRIER);
            is_found = true;
        }
    }
    if (is_found)
        og_remove_partner_barriers(edits, dag);
    return is_found;
}

/* Removes the dependences of the named constructs, at either end of an edge. */
static bool remove_dependences(og_edits *edits, const og_dag *dag, const bool *is_named)
{
    bool is_found = false;
    for (uint32_t node = 0; node + 1 < dag->links.first.count; node++) {
        og_edges out = og_links_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint32_t ends[] = {edge.from, edge.to};
            for (size_t i = 0; i < OG_COUNT(ends) && edge.kind == OG_EDGE_DEPEND; i++) {
                const uint32_t site = og_get_index(&dag->forest.site, ends[i]);
                if (!is_named[site + 1] || !og_is_end_of_task(og_kind_of(&dag->forest, ends[i])))
                    continue;
                og_add_edit(edits, site, OG_REMOVE_DEPENDENCES);
                is_found = true;
            }
        }
    }
    return is_found;
}

static bool remove_variable(og_edits *edits, const og_dag *dag, const bool *is_named,
                            const char *name)
{
    char *end = NULL;
    const uint64_t address = strtoull(name, &end, 16);
    const bool is_address = og_starts_with(name, "0x") && !*end;
    bool is_found = false;
    for (size_t i = 0; i < dag->variables.address.count; i++) {
        if (is_address && og_get(&dag->variables.address, i) == address) {
            OG_PUSH(edits->addresses, address);
            return true;
        }
        is_found |= is_named[og_get_index(&dag->variables.site, i) + 1];
    }
    for (uint32_t site = 0; site < dag->names.sites.count && is_found; site++)
        if (is_named[site + 1])
            og_add_edit(edits, site, OG_REMOVE_VARIABLE);
    return is_found;
}

/* Adds the edits that take out the waits or the dependences of that name. False if there are none.
 */
static bool remove_synchronisation(og_edits *edits, const og_dag *dag, const char *name)
{
    bool *is_named = sites_called(&dag->names, name);
    const bool is_found = og_run_any(dag, remove_waits(edits, dag, is_named, name)) ||
                          remove_mpi_barriers(edits, dag, is_named) ||
                          og_run_any(dag, remove_variable(edits, dag, is_named, name)) ||
                          og_run_any(dag, remove_dependences(edits, dag, is_named));
    free(is_named);
    return is_found;
}

/* False if no lock is taken at a site of that name. */
static bool remove_locks(og_weights *weights, const char *name)
{
    bool *is_named = sites_called(&weights->dag->names, name);
    is_named[0] = is_called(OG_UNNAMED_LOCKS, name);
    bool is_found = false;
    own_columns(weights);
    OG_EACH (hold, weights->dag->holds) {
        if (is_named[hold->site + 1]) {
            og_relax(weights, hold->site, OG_NEEDS_NO_LOCK);
            is_found = true;
        }
    }
    free(is_named);
    return og_run_any(weights->dag, is_found);
}

double og_factor_in(const char *what_if)
{
    const char *equals = strrchr(what_if, '=');
    char *end = NULL;
    if (!equals || equals == what_if)
        return 0;
    const double factor = strtod(equals + 1, &end);
    if (factor > 0 && !*end)
        return factor;
    return 0;
}

bool og_is_removal(const char *what_if)
{
    return og_ends_with(what_if, REMOVAL) && strlen(what_if) > strlen(REMOVAL);
}

/* The caller frees it. */
static char *name_in(const char *what_if)
{
    return og_format("%.*s", (int)(strrchr(what_if, '=') - what_if), what_if);
}

/* A construct's name comes before a function's. */
static bool speed_up_anything(og_weights *weights, const char *name, double factor)
{
    if (!weights->dag->has_samples)
        return og_speed_up(weights, name, factor);
    og_column before = og_column_copy(&weights->work_ns);
    const bool is_construct = og_speed_up(weights, name, factor);
    og_rescale_samples(weights, &before);
    og_column_free(&before);
    return is_construct || og_speed_up_function(weights, name, factor);
}

const char *og_reweigh_for(og_weights *weights, const og_strings *what_ifs)
{
    const char *unknown = NULL;
    OG_EACH (what_if, *what_ifs) {
        char *name = name_in(*what_if);
        if (og_is_removal(*what_if))
            remove_locks(weights, name);
        else if (!speed_up_anything(weights, name, og_factor_in(*what_if)) && !unknown)
            unknown = *what_if;
        free(name);
    }
    return unknown;
}

/* Whether a lock has the name, or else a wait or a dependence, for which it adds the edits. */
static bool find_removal(og_edits *edits, const og_dag *dag, const char *name)
{
    og_weights tried = og_traced_weights(dag);
    const bool is_found = remove_locks(&tried, name) || remove_synchronisation(edits, dag, name);
    og_weights_free(&tried);
    return is_found;
}

char *og_edits_for(og_edits *edits, const og_dag *dag, const og_strings *what_ifs)
{
    char *mistake = NULL;
    OG_EACH (what_if, *what_ifs) {
        char *name = name_in(*what_if);
        if (og_is_removal(*what_if) && !mistake && !find_removal(edits, dag, name))
            mistake =
                og_format("no wait, lock or dependence is called \"%s\"; give the file:line of "
                          "one, or the variable of a depend clause",
                          name);
        free(name);
    }
    og_run_merge_edits(dag, edits);
    return mistake;
}

char *og_explain_unknown_name(const og_stats *traced, const char *what_if)
{
    char *name = name_in(what_if);
    og_edits unused = {0};
    char *mistake = NULL;
    if (find_removal(&unused, traced->dag, name))
        mistake =
            og_format("\"%s\" has no work of its own to speed up; give %s" REMOVAL, name, name);
    else
        mistake = og_format("nothing is called \"%s\"; name a row of the table, such as "
                            "\"%.80s\",%s or \"task ID\"",
                            name, traced->constructs.items[0].name,
                            traced->dag->has_samples ? " a function," : "");
    og_edits_free(&unused);
    free(name);
    return mistake;
}
