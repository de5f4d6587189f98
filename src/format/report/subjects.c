#include "format/report/subjects.h"

#include "analysis/constructs.h"
#include "analysis/intervals.h"

/* For each row of a table, the heaviest node so far. */
typedef struct {
    uint32_t *nodes;
    uint64_t *ns;
    size_t count;
} heaviest_nodes;

static heaviest_nodes heaviest_nodes_new(size_t count)
{
    return (heaviest_nodes){og_alloc_none(count), og_alloc(count, sizeof(uint64_t)), count};
}

static OG_INLINE void consider(const heaviest_nodes *table, uint32_t row, uint32_t node,
                               uint64_t ns)
{
    if (row < table->count && (table->nodes[row] == OG_NONE || ns > table->ns[row])) {
        table->nodes[row] = node;
        table->ns[row] = ns;
    }
}

static void find_heaviest(const heaviest_nodes *tables, const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const og_forest *forest = &dag->forest;
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const uint64_t ns = og_get(&forest->work_ns, node);
        if (!ns && og_get_sparse(&dag->is_node_left_out, node))
            continue;
        consider(&tables[OG_OF_CONSTRUCTS], og_row_of(stats, forest, node), node, ns);
        consider(&tables[OG_OF_PROCESSES], og_process_of(dag, node), node, ns);
        consider(&tables[OG_OF_PHASES], stats->phase_rows[og_get(&forest->scope, node) + 1], node,
                 ns);
    }
}

/* By site plus one: its row among the loops or among the regions, or OG_NONE. The caller frees it.
 */
static uint32_t *find_region_rows(const og_names *names, const og_region_rows *rows, bool of_loops)
{
    og_id_map by_key = {0};
    og_id_map by_place = {0};
    for (uint32_t i = 0; i < rows->count; i++) {
        const og_region_row *row = &rows->items[i];
        if (of_loops != (row->kind == OG_LOOP_ROW || row->kind == OG_SECTIONS_ROW))
            continue;
        if (row->pooled_callers)
            og_id_map_intern(&by_place, og_place_key_of(names, row->site), i);
        else
            og_id_map_intern(&by_key, og_construct_key(names, row->site), i);
    }
    uint32_t *found = og_alloc(names->sites.count + 1, sizeof *found);
    for (uint32_t index = 0; index <= names->sites.count; index++) {
        found[index] = og_id_map_get(&by_key, og_construct_key(names, index - 1));
        if (found[index] == OG_NONE)
            found[index] = og_id_map_get(&by_place, og_place_key_of(names, index - 1));
    }
    og_id_map_free(&by_key);
    og_id_map_free(&by_place);
    return found;
}

/* A loop is its team's work, and a region without a loop on its line is its start. */
static void find_longest_runs(const heaviest_nodes *table, const og_dag *dag,
                              const og_region_rows *rows)
{
    uint32_t *of_regions = find_region_rows(&dag->names, rows, false);
    uint32_t *of_loops = find_region_rows(&dag->names, rows, true);
    OG_EACH (interval, dag->intervals) {
        const uint32_t team =
            interval->team_node == OG_NONE ? interval->start : interval->team_node;
        const uint32_t row = of_regions[og_site_of_region_at(dag, interval) + 1];
        const bool is_loop = row != OG_NONE && rows->items[row].kind == OG_COMBINED_LOOP_ROW;
        consider(table, row, is_loop ? team : interval->region, interval->elapsed_ns);
        OG_EACH_LOOP (loop, dag, interval)
            consider(table, of_loops[loop->site + 1], team, loop->work_ns);
    }
    OG_FREE(of_regions, of_loops);
}

/* The node in which the critical path stays longest, of the tasks with that id. */
static uint32_t find_critical_task(const og_stats *stats, uint64_t id)
{
    og_segment found = {.node = OG_NONE};
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment each = og_segment_at(stats, i);
        if (each.length_ns > found.length_ns &&
            og_get(&stats->dag->tasks.id, og_get(&stats->dag->forest.task, each.node)) == id)
            found = each;
    }
    return found.node;
}

/* A gain is named for a construct, a task or a process. */
static og_subject subject_of_gain(const heaviest_nodes *tables, const og_stats *stats,
                                  const char *name)
{
    for (size_t row = 0; row < stats->constructs.count; row++)
        if (strcmp(stats->constructs.items[row].name, name) == 0)
            return (og_subject){.node = tables[OG_OF_CONSTRUCTS].nodes[row]};
    uint64_t id = 0;
    if (og_starts_with(name, "task ") && og_parse_number(name + strlen("task "), &id))
        return (og_subject){find_critical_task(stats, id), .is_individual = true};
    og_subject found = {OG_NONE, .is_individual = true};
    for (uint32_t process = 0; process < stats->processes.count && found.node == OG_NONE;
         process++) {
        char *own = og_name_of_process(stats->dag, process);
        if (strcmp(own, name) == 0)
            found.node = tables[OG_OF_PROCESSES].nodes[process];
        free(own);
    }
    return found;
}

static bool is_about_one(og_finding_kind kind)
{
    return kind == OG_STRAGGLER || kind == OG_THREAD_IMBALANCE || kind == OG_RANK_IMBALANCE ||
           kind == OG_LATE_SENDER || kind == OG_LATE_RECEIVER || kind == OG_NO_PROGRESS ||
           kind == OG_RECEIVE_ORDER;
}

static void add_list(og_subjects *self, og_subject_list list, const heaviest_nodes *tables,
                     const og_analysis *analysis)
{
    const og_advice *advice = analysis->advice;
    self->lists[list].first = (uint32_t)self->all.count;
    if (list == OG_OF_FINDINGS) {
        OG_EACH (finding, advice->findings.list)
            OG_PUSH(self->all, (og_subject){finding->node, is_about_one(finding->kind)});
    } else if (list == OG_OF_GAINS) {
        OG_EACH (gain, advice->gains)
            OG_PUSH(self->all, subject_of_gain(tables, analysis->stats, gain->name));
    } else if (list == OG_OF_SLOWEST && advice->ranks.waits) {
        OG_PUSH(self->all, (og_subject){tables[OG_OF_PROCESSES].nodes[advice->ranks.slowest],
                                        .is_individual = true});
    }
    for (size_t row = 0; row < OG_MIN(tables[list].count, (size_t)OG_MAX_REPORT_ROWS); row++)
        OG_PUSH(self->all, (og_subject){tables[list].nodes[row], list == OG_OF_PROCESSES});
    self->lists[list].end = (uint32_t)self->all.count;
}

og_subjects og_list_subjects(const og_analysis *analysis)
{
    const og_stats *stats = analysis->stats;
    const heaviest_nodes tables[OG_SUBJECT_LIST_COUNT] = {
        [OG_OF_CONSTRUCTS] = heaviest_nodes_new(stats->constructs.count),
        [OG_OF_PHASES] = heaviest_nodes_new(stats->phases.count),
        [OG_OF_REGIONS] = heaviest_nodes_new(analysis->advice->regions.count),
        [OG_OF_PROCESSES] = heaviest_nodes_new(stats->processes.count)};
    find_heaviest(tables, stats);
    find_longest_runs(&tables[OG_OF_REGIONS], stats->dag, &analysis->advice->regions);
    og_subjects self = {0};
    for (og_subject_list list = 0; list < OG_SUBJECT_LIST_COUNT; list++)
        add_list(&self, list, tables, analysis);
    for (og_subject_list list = 0; list < OG_SUBJECT_LIST_COUNT; list++)
        OG_FREE(tables[list].nodes, tables[list].ns);
    return self;
}

bool og_shows_subject(const og_view *view, og_subject subject)
{
    const uint32_t node = og_node_holding(view, subject.node);
    if (node == OG_NONE || view->is_of_constructs)
        return false;
    const og_summary sum = og_summary_of(view, node);
    if (subject.is_individual && sum.has_many_tasks)
        return false;
    if (og_kind_of(view->forest, node) != OG_NODE_GROUP)
        return true;
    /* A group of one region without tasks is named for that region. */
    const og_node_kind kind = og_kind_of(&view->dag->forest, subject.node);
    return sum.regions == 1 && !sum.tasks && !subject.is_individual &&
           (kind == OG_NODE_PARALLEL_BEGIN || kind == OG_NODE_TEAM);
}

/* What the link shows or leads to, besides its node. */
static void put_details(og_json *json, og_subject_list list, uint32_t row,
                        const og_analysis *analysis)
{
    const og_advice *advice = analysis->advice;
    const og_names *names = &analysis->stats->dag->names;
    uint32_t site = OG_NONE;
    if (list == OG_OF_FINDINGS) {
        site = advice->findings.list.items[row].site;
    } else if (list == OG_OF_GAINS) {
        og_json_text(json, "name", og_short_place(names, advice->gains.items[row].name));
    } else if (list == OG_OF_CONSTRUCTS) {
        og_json_text(json, "name",
                     og_short_place(names, analysis->stats->constructs.items[row].name));
    } else if (list == OG_OF_REGIONS) {
        og_json_text(json, "name", og_short_place(names, advice->regions.items[row].name));
        site = advice->regions.items[row].site;
    } else if (list != OG_OF_PHASES) {
        og_json_number(json, "process", list == OG_OF_SLOWEST ? advice->ranks.slowest : row);
    }
    if (analysis->source_folder && og_site_at(names, site).line)
        og_json_number(json, "site", site);
}

void og_put_subjects(og_json *json, const og_subjects *subjects, const og_analysis *analysis)
{
    static const char *const names[OG_SUBJECT_LIST_COUNT] = {
        "findings", "slowest", "gains", "constructs", "phases", "regions", "processes"};
    og_json_open(json, "subjects", '{');
    for (og_subject_list list = 0; list < OG_SUBJECT_LIST_COUNT; list++) {
        const og_range range = subjects->lists[list];
        og_json_open(json, names[list], '[');
        for (uint32_t i = range.first; i < range.end; i++) {
            if (subjects->all.items[i].node == OG_NONE) {
                og_json_text(json, NULL, NULL);
                continue;
            }
            og_json_open(json, NULL, '{');
            og_json_number(json, "id", i);
            og_json_number(json, "member", subjects->all.items[i].node);
            put_details(json, list, i - range.first, analysis);
            og_json_close(json, '}');
        }
        og_json_close(json, ']');
    }
    og_json_close(json, '}');
}

void og_put_landings(og_json *json, const og_subjects *subjects, const og_view *view)
{
    og_json_open(json, "landings", '[');
    OG_EACH (subject, subjects->all) {
        const uint32_t node = og_node_holding(view, subject->node);
        if (node == OG_NONE) {
            og_json_text(json, NULL, NULL);
            continue;
        }
        og_json_open(json, NULL, '[');
        og_json_number(json, NULL, node);
        og_json_flag(json, NULL, og_shows_subject(view, *subject));
        og_json_close(json, ']');
    }
    og_json_close(json, ']');
}
