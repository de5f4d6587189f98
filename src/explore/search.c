#include "explore/search.h"

#include "base/containers/bitset.h"
#include "explore/running_node.h"
#include "format/report/inner_sites.h"

#include <strings.h>

/* Whether the text is the noun, any spaces and a number. The page writes numbers with commas. */
static bool is_numbered(const char *text, const char *noun, uint64_t *number)
{
    if (strncasecmp(text, noun, strlen(noun)) != 0)
        return false;
    text += strlen(noun);
    og_writer digits = {0};
    for (text += strspn(text, " "); *text; text++)
        if (*text != ',')
            og_put_bytes(&digits, text, 1);
    const bool is_number = og_parse_number(og_writer_text(&digits), number);
    og_writer_finish(&digits);
    return is_number;
}

/* Each process may have a task with that id. */
static void add_tasks_with_id(og_indices *nodes, const og_dag *dag, uint64_t id)
{
    og_bitset *is_found = og_bitset_new(og_task_count(dag));
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t task = og_get_index(&dag->forest.task, node);
        if (og_get(&dag->tasks.id, task) != id || og_bitset_has(is_found, task))
            continue;
        og_bitset_add(is_found, task);
        OG_PUSH(*nodes, node);
    }
    /* An implicit task that creates nothing is a part of its team's nodes. */
    for (uint32_t task = 0; task < og_task_count(dag); task++) {
        if (og_get(&dag->tasks.id, task) != id || og_bitset_has(is_found, task))
            continue;
        const uint32_t node = og_first_node_of_task(dag, task);
        if (node != OG_NONE)
            OG_PUSH(*nodes, node);
    }
    free(is_found);
}

static og_matches search_process(const og_dag *dag, uint64_t process)
{
    og_matches found = {.process = OG_NONE};
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++)
        if (og_process_of(dag, node) == process)
            OG_PUSH(found.nodes, node);
    if (found.nodes.count)
        found.process = (uint32_t)process;
    return found;
}

/* Without MPI, a rank is taken for a process. */
static uint64_t process_of_rank(const og_dag *dag, uint64_t rank)
{
    bool has_ranks = false;
    for (size_t process = 0; process < dag->processes.count; process++) {
        const uint32_t own = dag->processes.items[process].rank;
        if (own != OG_NONE && own == rank)
            return process;
        has_ranks |= own != OG_NONE;
    }
    return has_ranks ? UINT64_MAX : rank;
}

/* The file and line that a search text names. */
typedef struct {
    const char *text;
    char *file;    /* the end of its path */
    uint64_t line; /* 0 if the text names none */
} pattern;

static pattern pattern_of(const char *text)
{
    pattern asked = {text, og_copy(text), 0};
    char *colon = strrchr(asked.file, ':');
    if (colon && og_parse_number(colon + 1, &asked.line))
        *colon = '\0';
    else if (is_numbered(text, "line", &asked.line))
        *asked.file = '\0';
    else
        asked.line = 0;
    return asked;
}

/* Compares whole components of the path, so that "b.c" does not match "fib.c". */
static bool is_end_of_path(const char *end, const char *path)
{
    if (!*end)
        return true;
    if (strlen(end) > strlen(path))
        return false;
    const char *tail = path + strlen(path) - strlen(end);
    return strcasecmp(tail, end) == 0 && (tail == path || tail[-1] == '/' || *tail == '/');
}

static bool is_site_wanted(const og_names *names, const og_site *site, const pattern *asked)
{
    const char *file = og_string_at(&names->strings, site->file);
    if (asked->line && site->line == asked->line && is_end_of_path(asked->file, file))
        return true;
    return strcasestr(file, asked->text) ||
           strcasestr(og_string_at(&names->strings, site->label), asked->text) ||
           strcasestr(og_string_at(&names->strings, site->function), asked->text);
}

/* The sites that match. The index is the site plus one, so that OG_NONE has one. */
static og_bitset *find_sites(const og_names *names, const char *text)
{
    const pattern asked = pattern_of(text);
    og_bitset *sites = og_bitset_new(names->sites.count + 1);
    for (size_t site = 0; site < names->sites.count; site++)
        if (is_site_wanted(names, &names->sites.items[site], &asked))
            og_bitset_add(sites, site + 1);
    free(asked.file);
    return sites;
}

static bool has_site(const og_bitset *sites, uint32_t site)
{
    return og_bitset_has(sites, (uint32_t)(site + 1));
}

typedef struct {
    const og_bitset *sites;
    bool has_kind[OG_INNER_KIND_COUNT];
    og_bitset *nodes; /* that hold a match */
} inner_search;

static void mark_if_wanted(void *data, og_inner_site each)
{
    const inner_search *self = data;
    if (self->has_kind[each.kind] || has_site(self->sites, each.site))
        og_bitset_add(self->nodes, each.node);
}

static og_bitset *find_inner_sites(const og_dag *dag, const og_bitset *sites, const char *text)
{
    inner_search self = {sites, .nodes = og_bitset_new(og_node_count(&dag->forest))};
    for (og_inner_kind kind = 0; kind < OG_INNER_KIND_COUNT; kind++)
        self.has_kind[kind] = strcasestr(og_inner_kind_names[kind], text);
    og_each_inner_site(dag, mark_if_wanted, &self);
    return self.nodes;
}

static bool is_at_site(const og_dag *dag, uint32_t node, const og_bitset *sites)
{
    const og_forest *forest = &dag->forest;
    const og_node_traits *kind = &og_node_kinds[og_kind_of(forest, node)];
    if (og_bitset_has(sites, og_get_sparse(&dag->function, node)))
        return true;
    if (kind->begins_task)
        return has_site(sites, og_get_index(&dag->tasks.site, og_get(&forest->task, node)));
    /* A task is found once, and not at its end again. */
    return !kind->ends_task && has_site(sites, og_get_index(&forest->site, node));
}

static og_matches search_words(const og_dag *dag, const char *text)
{
    og_bitset *sites = find_sites(&dag->names, text);
    bool has_kind[OG_NODE_KIND_COUNT];
    for (og_node_kind kind = 0; kind < OG_NODE_KIND_COUNT; kind++)
        has_kind[kind] = strcasestr(og_node_kinds[kind].name, text) ||
                         strcasestr(og_node_kinds[kind].title, text);
    og_bitset *scopes = og_bitset_new(dag->scopes.count);
    for (uint32_t scope = 0; scope < dag->scopes.count; scope++)
        if (strcasestr(og_text_or(og_phase_name(&dag->names, &dag->scopes, scope), ""), text))
            og_bitset_add(scopes, scope);

    og_bitset *has_inner_site = find_inner_sites(dag, sites, text);

    og_matches found = {.process = OG_NONE};
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t scope = og_get_index(&dag->forest.scope, node);
        if (has_kind[og_kind_of(&dag->forest, node)] || is_at_site(dag, node, sites) ||
            (scope != OG_NONE && og_bitset_has(scopes, scope)) ||
            og_bitset_has(has_inner_site, node))
            OG_PUSH(found.nodes, node);
    }
    OG_FREE(has_inner_site, scopes, sites);
    return found;
}

og_matches og_search_text(const og_dag *dag, const char *text)
{
    og_matches found = {.process = OG_NONE};
    uint64_t number = 0;
    if (is_numbered(text, "task", &number) || is_numbered(text, "", &number))
        add_tasks_with_id(&found.nodes, dag, number);
    else if (is_numbered(text, "rank", &number))
        found = search_process(dag, process_of_rank(dag, number));
    else if (is_numbered(text, "process", &number))
        found = search_process(dag, number);
    /* A program may itself label a task "task 7". */
    if (!found.nodes.count && *text)
        return search_words(dag, text);
    return found;
}

og_matches og_search_row(const og_stats *stats, uint64_t row)
{
    og_matches found = {.process = OG_NONE};
    const og_forest *forest = &stats->dag->forest;
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        if (og_row_of(stats, forest, node) == row)
            OG_PUSH(found.nodes, node);
    return found;
}

og_matches og_search_phase(const og_dag *dag, const char *name)
{
    og_matches found = {.process = OG_NONE};
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const char *own =
            og_phase_name(&dag->names, &dag->scopes, og_get_index(&dag->forest.scope, node));
        if (own && strcmp(own, name) == 0)
            OG_PUSH(found.nodes, node);
    }
    return found;
}

/* A node that begins a task counts with all of that task's own work. */
static uint64_t weight_of(const og_stats *stats, uint32_t node)
{
    const og_forest *forest = &stats->dag->forest;
    if (og_kind_of(forest, node) == OG_NODE_TASK_BEGIN)
        return og_get(&stats->task_work_ns, og_get(&forest->task, node));
    return og_get(&forest->work_ns, node);
}

typedef struct {
    uint64_t weight;
    uint32_t node;
} weighed;

OG_COMPARATOR(compare_heaviest_first, weighed, OG_DESCENDING(weight), OG_ASCENDING(node))

uint32_t og_nth_heaviest(const og_matches *matches, const og_stats *stats, size_t nth)
{
    const size_t count = matches->nodes.count;
    weighed *all = og_alloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = (weighed){weight_of(stats, matches->nodes.items[i]), matches->nodes.items[i]};
    og_sort(all, count, sizeof *all, compare_heaviest_first);
    const uint32_t node = all[nth].node;
    free(all);
    return node;
}
