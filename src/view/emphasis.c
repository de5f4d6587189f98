#include "view/emphasis.h"

#include "view/code.h"
#include "view/functions.h"
#include "view/labels.h"

enum {
    NOTABLE_WAIT = 20, /* a wait of over a twentieth of its process's work and waits */
    NAMED_SHARE = 8,   /* a function with over an eighth of a node's work */
    MIN_NAMED_SAMPLES = 3,
    MAX_FUNCTION_NAME = 44,
    MAX_NODES_BY_PROCESS = 1000 /* in a larger view, a wait is held against all processes */
};

const unsigned og_tier_percents[OG_TIER_COUNT] = {0, 1, 4, 10, 20, 40};

/* That of the node's process, or of all that are drawn as one with it; or OG_NONE. */
static uint32_t outermost_frame(const og_view *view, uint32_t node)
{
    if (view->dag->processes.count == 1 || og_view_size(view) > MAX_NODES_BY_PROCESS)
        return OG_NONE;
    uint32_t frame = og_get_index(&view->forest->scope, node);
    while (frame != OG_NONE && view->frames->items[frame].parent != OG_NONE)
        frame = view->frames->items[frame].parent;
    return frame;
}

og_emphasis og_emphasis_of(const og_view *view, const og_findings *findings)
{
    og_emphasis self = {view, .findings = findings,
                        .time_of_frames = og_alloc(view->frames->count, sizeof(uint64_t))};
    const og_forest *forest = view->forest;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const uint64_t work = og_get(&forest->work_ns, node);
        self.work_ns += work;
        self.device_ns += og_get_sparse(&forest->device_ns, node);
        self.max_work_ns = OG_MAX(self.max_work_ns, work);
        const uint64_t waits =
            og_get_sparse(&forest->mpi_ns, node) + og_get_sparse(&forest->lock_wait_ns, node);
        const uint32_t frame = outermost_frame(view, node);
        self.waits_ns += waits;
        if (frame != OG_NONE)
            self.time_of_frames[frame] += work + waits;
    }
    if (!findings)
        return self;
    const og_view_chain views = og_view_chain_of(view);
    self.nodes_of_findings = og_alloc(findings->list.count, sizeof *self.nodes_of_findings);
    for (size_t i = 0; i < findings->list.count; i++) {
        const og_finding *each = &findings->list.items[i];
        const bool is_of_whole_run = each->kind == OG_OVERSUBSCRIBED && each->site == OG_NONE;
        self.nodes_of_findings[i] = is_of_whole_run ? OG_NONE : og_node_in_view(&views, each->node);
    }
    free(views.items);
    return self;
}

void og_emphasis_free(og_emphasis *emphasis)
{
    OG_FREE(emphasis->nodes_of_findings, emphasis->time_of_frames);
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

/* Where there are too few samples for figures, several may still agree on one function. */
static og_heaviest heaviest_of_few_samples(const og_view *view, uint32_t node)
{
    const og_function_times *times = og_function_times_of(view);
    og_heaviest heaviest = {0};
    for (size_t i = OG_BINARY_SEARCH(at, 0, times->count, times->items[at].node < node);
         i < times->count && times->items[i].node == node; i++) {
        heaviest.ns += times->items[i].ns;
        if (times->items[i].samples >= MIN_NAMED_SAMPLES)
            og_rank_function(&heaviest, times->items[i].function, times->items[i].ns);
    }
    return heaviest;
}

/* Names only, so that a node has one percentage. They end once three quarters are covered. */
static void put_functions(og_writer *out, const og_view *view, const og_view_node *shown)
{
    og_heaviest heaviest = og_heaviest_in_node(view, shown->index);
    if (!heaviest.count)
        heaviest = heaviest_of_few_samples(view, shown->index);
    const uint64_t most = shown->node.work_ns / 4 * 3;
    uint64_t covered = 0;
    uint32_t named = 0;
    for (; named < heaviest.count && covered <= most; named++) {
        const uint64_t ns =
            work_in_function(view, shown->index, heaviest.function_ns[named], heaviest.ns);
        if (ns <= shown->node.work_ns / NAMED_SHARE)
            break;
        covered += ns;
        if (named)
            og_put(out, named == 1 ? "\nalso " : ", ");
        og_put_shortened(out, og_name_of_function(&view->dag->names, heaviest.functions[named]),
                         MAX_FUNCTION_NAME);
    }
    if (named && covered <= most)
        og_put(out, named == 1 ? "\nand more" : " and more");
    og_put(out, named ? "\n" : "");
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

static void put_wait(og_writer *out, const og_emphasis *self, uint32_t node, uint64_t ns,
                     const char *words)
{
    const uint32_t frame = outermost_frame(self->view, node);
    const uint64_t all =
        frame == OG_NONE ? self->work_ns + self->waits_ns : self->time_of_frames[frame];
    if (ns > all / NOTABLE_WAIT)
        og_put_format(out, "plus %s %s\n", og_duration(ns).text, words);
}

static const char *name_time_in_mpi(const og_view *view, const og_view_node *shown)
{
    const og_node *node = &shown->node;
    if (!shown->mpi_ns || node->has_stopped || shown->task.type != OG_TASK_INITIAL ||
        !view->dag->processes.items[shown->task.process].set_up_ns)
        return "in MPI";
    if (node->begins_strand && node->kind == OG_NODE_TASK_BEGIN)
        return "in MPI, with its start-up";
    const bool is_last_call = og_node_kinds[node->kind].is_of_mpi && shown->summary.times == 1 &&
                              og_next_on_strand(view->forest, shown->index) != OG_NONE &&
                              og_kind_of(view->forest, shown->index + 1) == OG_NODE_TASK_END &&
                              !og_node_at(view->forest, shown->index + 1).is_incomplete;
    return is_last_call ? "in MPI, with its shutdown" : "in MPI";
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
    put_wait(waits, emphasis, shown->index, shown->mpi_ns, name_time_in_mpi(emphasis->view, shown));
    put_wait(waits, emphasis, shown->index, shown->lock_wait_ns, "waiting for locks");
    put_findings(findings, emphasis, shown->index);
    if (into->tier >= OG_NAMED_TIER && emphasis->view->dag->has_samples)
        put_functions(code, emphasis->view, shown);
    const bool is_exchange =
        shown->node.kind == OG_NODE_GROUP && og_node_kinds[shown->summary.heaviest_kind].is_of_mpi;
    if (is_exchange || (!code->count && (into->tier >= OG_NAMED_TIER || waits->count)))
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
