#include "view/emphasis.h"

#include "view/code.h"
#include "view/functions.h"
#include "view/labels.h"

enum {
    NAMED_TIER = 2,    /* from here on, a node names its code */
    NOTABLE_WAIT = 20, /* a wait of over a twentieth of all work and waits */
    MAX_FUNCTION_NAME = 44
};

const unsigned og_tier_percents[OG_TIER_COUNT] = {0, 1, 4, 10, 20, 40};

og_emphasis og_emphasis_of(const og_view *view, const og_findings *findings)
{
    og_emphasis self = {view, .findings = findings};
    const og_forest *forest = view->forest;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const uint64_t work = og_get(&forest->work_ns, node);
        self.work_ns += work;
        self.device_ns += og_get_sparse(&forest->device_ns, node);
        self.max_work_ns = OG_MAX(self.max_work_ns, work);
        self.waits_ns +=
            og_get_sparse(&forest->mpi_ns, node) + og_get_sparse(&forest->lock_wait_ns, node);
    }
    if (!findings)
        return self;
    const og_view_chain views = og_view_chain_of(view);
    self.nodes_of_findings = og_alloc(findings->list.count, sizeof *self.nodes_of_findings);
    for (size_t i = 0; i < findings->list.count; i++)
        self.nodes_of_findings[i] = og_node_in_view(&views, findings->list.items[i].node);
    free(views.items);
    return self;
}

void og_emphasis_free(og_emphasis *emphasis)
{
    free(emphasis->nodes_of_findings);
}

unsigned og_tier_of(const og_emphasis *emphasis, uint64_t work_ns)
{
    if (emphasis->view->dag->verdict.kind == OG_DEADLOCK)
        return 0;
    const double percent = 100 * og_ratio(work_ns, emphasis->work_ns);
    unsigned tier = 0;
    /* Nodes that state the same rounded share look the same. */
    while (percent >= 1 && tier + 1 < OG_TIER_COUNT && percent + 0.5 >= og_tier_percents[tier + 1])
        tier++;
    return tier;
}

/* The part of a node's work that goes to a function with `ns` of its `sampled_ns`. The samples
 * stand for all the work, unless they cover much less than its time on a core: it may have slept.
 */
static uint64_t work_in_function(const og_view *view, uint32_t node, uint64_t ns,
                                 uint64_t sampled_ns)
{
    const uint64_t work =
        og_get(&view->forest->work_ns, node) - og_get_sparse(&view->forest->device_ns, node);
    const uint64_t on_core = og_saturating_sub(work, og_preempted_in(view, node));
    return (uint64_t)((double)work *
                      og_ratio(ns, sampled_ns > on_core / 3 * 2 ? sampled_ns : on_core));
}

static void put_function(og_writer *out, const og_view *view, uint32_t function)
{
    og_put_shortened(out, og_name_of_function(&view->dag->names, function), MAX_FUNCTION_NAME);
    og_put(out, "\n");
}

/* Too few samples give no percentage, but may still agree on a function. */
static void put_few_samples(og_writer *out, const og_view *view, uint32_t node)
{
    const og_function_times *times = og_function_times_of(view);
    og_function_time most = {0};
    uint64_t samples = 0;
    for (size_t i = OG_BINARY_SEARCH(at, 0, times->count, times->items[at].node < node);
         i < times->count && times->items[i].node == node; i++) {
        samples += times->items[i].samples;
        if (times->items[i].samples > most.samples)
            most = times->items[i];
    }
    if (most.samples < 2 || most.samples * 3 < samples)
        return;
    og_put_format(out, "%s of %s samples in ", og_grouped(most.samples).text,
                  og_grouped(samples).text);
    put_function(out, view, most.function);
}

/* Their percentages are of the whole view too, so that all figures of a picture compare. */
static void put_functions(og_writer *out, const og_emphasis *self, const og_view_node *shown)
{
    const og_heaviest heaviest = og_heaviest_in_node(self->view, shown->index);
    if (!heaviest.count)
        put_few_samples(out, self->view, shown->index);
    for (uint32_t i = 0; i < heaviest.count; i++) {
        const uint64_t ns =
            work_in_function(self->view, shown->index, heaviest.function_ns[i], heaviest.ns);
        const bool is_most = ns > shown->node.work_ns / 4 * 3;
        if (ns < self->work_ns / 100 || (i && ns < self->work_ns / 50))
            return;
        og_put_format(out, "%s in ", is_most ? "mostly" : og_percent(ns, self->work_ns).text);
        put_function(out, self->view, heaviest.functions[i]);
        if (is_most)
            return;
    }
}

static bool has_place(const og_names *names, uint32_t site)
{
    return og_site_at(names, site).file != OG_NONE;
}

/* Tells where a node's code is, if its label does not. */
static void put_place(og_writer *out, const og_view *view, const og_view_node *shown)
{
    const og_names *names = &view->dag->names;
    const og_node *node = &shown->node;
    const char *lead = "";
    uint32_t site = OG_NONE;
    if (node->kind == OG_NODE_GROUP) {
        if (shown->summary.regions == 1 || og_is_one_step_of_ranks(&shown->summary) ||
            (shown->summary.branches == 1 && shown->task.site != OG_NONE))
            return;
        lead = "such as ";
        site = shown->summary.heaviest_site - 1;
    } else if (node->kind == OG_NODE_TEAM || node->kind == OG_NODE_THREAD) {
        if (og_first_loop_of(view->dag, og_code_example(view, shown->index)) != OG_NONE)
            return;
        lead = "after ";
        site = og_nearest_place(view, shown->index);
    } else if (!has_place(names, node->site) &&
               og_next_on_strand(view->forest, shown->index) != OG_NONE) {
        lead = "before ";
        site = og_get_index(&view->forest->site, shown->index + 1);
    }
    if (node->kind == OG_NODE_GROUP ? site == OG_NONE : !has_place(names, site))
        return;
    og_put_format(out, "(%s", lead);
    if (node->kind == OG_NODE_GROUP && og_node_kinds[shown->summary.heaviest_kind].is_of_mpi)
        og_put_call(out, names, site, shown->summary.heaviest_kind);
    else
        og_put_construct_name(out, names, site);
    og_put(out, ")\n");
}

static void put_wait(og_writer *out, const og_emphasis *self, uint64_t ns, const char *words)
{
    if (ns > (self->work_ns + self->waits_ns) / NOTABLE_WAIT)
        og_put_format(out, "and %s %s\n", og_duration(ns).text, words);
}

static const char *name_time_in_mpi(const og_view *view, const og_view_node *shown)
{
    const bool has_set_up = shown->task.type == OG_TASK_INITIAL && shown->node.begins_strand &&
                            shown->node.kind == OG_NODE_TASK_BEGIN &&
                            view->dag->processes.items[shown->task.process].set_up_ns;
    return has_set_up ? "in MPI, with its start-up" : "in MPI";
}

static void put_findings(og_writer *out, const og_emphasis *self, uint32_t node)
{
    for (size_t i = 0; self->findings && i < self->findings->list.count; i++) {
        const og_finding *finding = &self->findings->list.items[i];
        if (self->nodes_of_findings[i] == node)
            og_put_format(out, "finding %zu: %s\n", i + 1, og_finding_kind_names[finding->kind]);
    }
}

bool og_find_remarks(og_remarks *into, const og_emphasis *emphasis, const og_view_node *shown)
{
    og_writer *code = &into->texts[OG_REMARK_CODE];
    og_writer *waits = &into->texts[OG_REMARK_WAITS];
    og_writer *findings = &into->texts[OG_REMARK_FINDING];
    og_writer *place = &into->texts[OG_REMARK_PLACE];
    place->count = code->count = waits->count = findings->count = 0;
    into->tier = og_tier_of(emphasis, shown->node.work_ns);
    into->share.text[0] = '\0';
    if (into->tier)
        into->share = og_percent(shown->node.work_ns, emphasis->work_ns);
    put_wait(waits, emphasis, shown->mpi_ns, name_time_in_mpi(emphasis->view, shown));
    put_wait(waits, emphasis, shown->lock_wait_ns, "waiting for locks");
    put_findings(findings, emphasis, shown->index);
    if (into->tier >= NAMED_TIER && emphasis->view->dag->has_samples)
        put_functions(code, emphasis, shown);
    const bool is_exchange =
        shown->node.kind == OG_NODE_GROUP && og_node_kinds[shown->summary.heaviest_kind].is_of_mpi;
    if (is_exchange || (!code->count && (into->tier >= NAMED_TIER || waits->count)))
        put_place(place, emphasis->view, shown);
    return into->tier || place->count || code->count || waits->count || findings->count;
}

void og_remarks_free(og_remarks *remarks)
{
    for (og_remark_kind kind = 0; kind < OG_REMARK_COUNT; kind++)
        og_writer_finish(&remarks->texts[kind]);
}

OG_COMPARATOR(compare_shares, og_function_share, OG_DESCENDING(ns), OG_ASCENDING(function))

og_function_shares og_heaviest_in_view(const og_view *view)
{
    const og_function_times *times = og_function_times_of(view);
    uint64_t *sampled_ns = og_alloc(og_view_size(view), sizeof *sampled_ns);
    og_function_time all = {0};
    OG_EACH (each, *times) {
        sampled_ns[each->node] += each->ns;
        all.samples += each->samples;
        all.measured_ns += each->measured_ns;
    }
    og_function_shares shares = {0};
    og_id_map numbers = {0};
    for (size_t i = 0; i < times->count && og_has_enough_samples(&all); i++) {
        const og_function_time *each = &times->items[i];
        const uint32_t number = og_id_map_number(&numbers, each->function);
        if (number >= shares.count)
            OG_PUSH(shares, (og_function_share){each->function, 0});
        shares.items[number].ns +=
            work_in_function(view, each->node, each->ns, sampled_ns[each->node]);
    }
    og_id_map_free(&numbers);
    free(sampled_ns);
    OG_SORT(shares, compare_shares);
    return shares;
}
