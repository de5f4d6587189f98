/* Turns fixes into findings. Each fix is simulated alone, and then on top of the fixes that have
 * become findings. So no loss is reported twice, and no gain depends on a change that the user has
 * not made. */
#include "advice/binding.h"
#include "advice/notes.h"
#include "analysis/mpi_barriers.h"
#include "analysis/simulation/predict.h"
#include "analysis/what_if.h"
#include "graph/build.h"

const char *const og_finding_kind_names[OG_FINDING_KIND_COUNT] = {
    "oversubscribed", "work-inflation",   "small-team",      "short-tasks",      "small-chunks",
    "small-messages", "small-regions",    "lock-contention", "undeferred-tasks", "dependence-chain",
    "no-progress",    "receive-order",    "late-sender",     "late-receiver",    "rank-imbalance",
    "loop-imbalance", "thread-imbalance", "creation-loop",   "slow-producer",    "straggler",
    "costly-wait",    "serial-stretch"};

enum {
    MIN_GAIN_SHARE = 20, /* a twentieth of the run */
    MAX_FINDINGS = 6,
    BUDGET = 100000000, /* of nodes, for all simulations together */
    MIN_TRIES = 3,      /* simulations that are made whatever they cost */
};

typedef struct {
    og_fix *fix;
    uint64_t simulated_ns; /* the fix's gain alone */
    bool is_tried, is_taken;
} evaluation;

typedef OG_ARRAY(const og_fix *) changes;

typedef struct {
    og_search search;
    OG_ARRAY(evaluation) evaluations;
    changes accepted;
    uint64_t base_ns, present_ns; /* simulated: without any fix, and with those accepted */
    uint64_t overhead_ns; /* the run's time beyond the simulation, as far as no finding claims it */
    og_recorder_cost recorder;
    uint64_t tries, spent;
    bool has_skipped;
    bool shows_small_gains; /* also beside `oversubscribed` */
    og_findings found;
} evaluator;

/* Whether the run's own cores give four fifths of the gain. Threads that work only for moments, as
 * for I/O, raise the peak and need no core of their own. */
static bool do_cores_suffice(const evaluator *self, const og_weights *changed, uint64_t time,
                             uint64_t peak)
{
    const uint64_t cores = og_cores_of_run(self->search.dag);
    return peak <= cores || og_predict_time(changed, cores, NULL) <=
                                time + og_saturating_sub(self->base_ns, time) / 5;
}

/* `peak` may be NULL. It gets the cores that the changed run needs, or 0 if the run had them. */
static uint64_t simulate(evaluator *self, const og_fix *const *list, size_t count, uint64_t *peak)
{
    const og_baseline *baseline = self->search.baseline;
    og_edits edits = {0};
    for (size_t i = 0; i < count; i++)
        og_add_edits(&edits, &list[i]->edits);
    self->tries++;
    self->spent += self->search.dag->shard.nodes_in_run;
    og_dag edited = {0};
    og_weights weights = self->search.weights;
    if (og_has_edits(&edits)) {
        edited = og_edit_dag(self->search.dag, &edits);
        weights = og_traced_weights(&edited);
    }
    weights = og_copy_weights(&weights);
    if (edited.model) {
        og_reweigh_for(&weights, baseline->what_ifs);
        og_take_out_preemption(&weights);
    }
    og_edits_free(&edits);
    for (size_t i = 0; i < count; i++)
        if (list[i]->reweigh)
            list[i]->reweigh(&weights, &self->search, list[i]->is_chosen);
    const uint64_t time = og_predict_time(&weights, baseline->cores, peak);
    if (peak && do_cores_suffice(self, &weights, time, *peak))
        *peak = 0;
    og_weights_free(&weights);
    og_dag_free(&edited);
    return time;
}

static bool needs_simulation(const og_fix *fix)
{
    return fix->reweigh || og_has_edits(&fix->edits);
}

static void try_alone(evaluator *self, evaluation *each)
{
    const og_fix *fix = each->fix;
    uint64_t *peak = fix->changes_threads ? &each->fix->finding.cores : NULL;
    each->is_tried = true;
    if (!needs_simulation(fix))
        return;
    if (self->tries >= MIN_TRIES && self->spent > BUDGET)
        self->has_skipped = true;
    else
        each->simulated_ns = og_saturating_sub(self->base_ns, simulate(self, &fix, 1, peak));
    if (fix->max_simulated_ns)
        each->simulated_ns = OG_MIN(each->simulated_ns, fix->max_simulated_ns);
}

static uint64_t overhead_of(const evaluator *self, const og_fix *fix, uint64_t simulated_ns)
{
    uint64_t claim = fix->overhead_ns;
    if (fix->claim == OG_WITH_SIMULATED_GAIN)
        claim = og_saturating_sub(claim, simulated_ns);
    else if (fix->claim == OG_UP_TO_SIMULATED_GAIN)
        claim = OG_MIN(claim, simulated_ns);
    return OG_MIN(claim, self->overhead_ns);
}

/* Whatever a finding counts, such as a lock's holds or a loop's chunks, has two events each. */
static uint64_t recorded_part_of(const evaluator *self, const og_fix *fix)
{
    const uint64_t ns = og_scaled(fix->finding.count, 2.0 * (double)self->recorder.event_ns);
    return fix->omits_recorder ? 0 : OG_MIN(ns, self->recorder.busiest_ns);
}

static uint64_t gain_of(const evaluator *self, const og_fix *fix, uint64_t simulated_ns)
{
    const uint64_t saved = simulated_ns + fix->sure_ns + overhead_of(self, fix, simulated_ns);
    return og_saturating_sub(saved,
                             og_scaled(saved, fix->cost_share) + recorded_part_of(self, fix));
}

/* Makes the fix a finding, if its gain is large enough. Returns whether it is. */
static bool report(evaluator *self, og_fix *fix, uint64_t simulated_ns)
{
    fix->finding.gain_ns = gain_of(self, fix, simulated_ns);
    if (fix->finding.gain_ns < self->search.min_gain_ns)
        return false;
    self->overhead_ns -= overhead_of(self, fix, simulated_ns);
    if (og_is_shard(self->search.dag))
        fix->finding.node = OG_NONE;
    OG_PUSH(self->found.list, fix->finding);
    fix->finding.name = fix->finding.evidence = NULL;
    fix->finding.other_sites = (og_indices){0};
    return true;
}

static void weigh_with_others(evaluator *self, const evaluation *each)
{
    og_fix *fix = each->fix;
    if (gain_of(self, fix, each->simulated_ns) < self->search.min_gain_ns)
        return;
    if (!needs_simulation(fix)) {
        report(self, fix, 0);
        return;
    }
    OG_PUSH(self->accepted, fix);
    uint64_t time = self->base_ns - each->simulated_ns;
    if (self->accepted.count > 1)
        time = simulate(self, self->accepted.items, self->accepted.count, NULL);
    const uint64_t gain = OG_MIN(each->simulated_ns, og_saturating_sub(self->present_ns, time));
    fix->finding.overlaps = gain < each->simulated_ns - each->simulated_ns / 10;
    if (report(self, fix, gain))
        self->present_ns = OG_MIN(self->present_ns, time);
    else
        self->accepted.count--;
}

/* The first fix, in the order of kinds, that gains at least half as much as the best. NULL after
 * the last. */
static evaluation *choose_next(const evaluator *self)
{
    uint64_t best = 0;
    OG_EACH (each, self->evaluations)
        if (each->is_tried && !each->is_taken)
            best = OG_MAX(best, gain_of(self, each->fix, each->simulated_ns));
    OG_EACH (each, self->evaluations)
        if (each->is_tried && !each->is_taken &&
            gain_of(self, each->fix, each->simulated_ns) >= best / 2)
            return each;
    return NULL;
}

static evaluation *most_evident_untried(const evaluator *self, bool is_last_resort)
{
    evaluation *found = NULL;
    OG_EACH (each, self->evaluations)
        if (!each->is_tried && each->fix->is_last_resort == is_last_resort &&
            (!found || each->fix->evidence_ns > found->fix->evidence_ns))
            found = each;
    return found;
}

static void evaluate_fixes(evaluator *self, bool is_last_resort)
{
    for (evaluation *each; (each = most_evident_untried(self, is_last_resort));)
        try_alone(self, each);
    for (evaluation *each; self->found.list.count < MAX_FINDINGS && (each = choose_next(self));) {
        each->is_taken = true;
        weigh_with_others(self, each);
    }
}

/* How long threads still idle in the simulation, once the accepted fixes are made. */
static uint64_t idle_left(const evaluator *self)
{
    return og_saturating_sub(self->search.idle_of_all_ns, self->base_ns - self->present_ns);
}

static uint32_t *number_sites(const og_names *names, uint64_t (*key_of)(const og_names *, uint32_t))
{
    uint32_t *constructs = og_alloc(names->sites.count + 1, sizeof *constructs);
    og_id_map known = {0};
    for (uint32_t site = 0; site < names->sites.count; site++)
        constructs[site + 1] = og_id_map_intern(&known, key_of(names, site), site + 1);
    og_id_map_free(&known);
    return constructs;
}

static void find_idle_time(evaluator *self)
{
    og_search *search = &self->search;
    const og_dag *dag = search->dag;
    uint64_t *work = og_alloc(dag->processes.count, sizeof *work);
    for (uint32_t process = 0; process < dag->processes.count; process++)
        work[process] = search->stats->processes.items[process].work_ns;
    for (uint32_t node = 0; node < dag->preempted_ns.count; node++)
        if (og_get(&dag->preempted_ns, node))
            work[og_process_of(dag, node)] -= og_get(&search->stats->weights->work_ns, node) -
                                              og_get(&search->weights.work_ns, node);
    OG_GATHER_BY_PROCESS(dag, work);
    uint64_t busiest = 0;
    uint64_t all_work = 0;
    uint64_t all_threads = 0;
    for (uint32_t process = 0; process < dag->processes.count; process++) {
        busiest = OG_MAX(busiest, work[process] / og_threads_of(search, process));
        all_work += work[process];
        if (dag->processes.items[process].threads)
            all_threads += og_threads_of(search, process);
    }
    if (dag->shares_cores && dag->processes.count > 1)
        busiest =
            all_work /
            OG_MAX(search->baseline->cores ? search->baseline->cores : dag->usage.threads, 1U);
    search->idle_ns = search->idle_of_all_ns = og_saturating_sub(self->base_ns, busiest);
    if (search->baseline->ranks->waits)
        search->idle_of_all_ns =
            og_saturating_sub(self->base_ns, all_work / OG_MAX(all_threads, 1U));
    free(work);
}

/* A greedy schedule may take longer than the real run did. Removing that difference is no gain. */
static void set_base(evaluator *self)
{
    og_search *search = &self->search;
    const og_baseline *baseline = search->baseline;
    uint64_t taken = self->found.whole_ns = baseline->simulated_ns;
    if (og_is_as_traced(baseline)) {
        taken = og_time_without_set_up(search->dag);
        taken -=
            OG_MIN(og_late_start_ns(search->dag), og_saturating_sub(taken, baseline->simulated_ns));
        self->found.whole_ns = search->dag->usage.elapsed_ns;
    }
    /* MPI_Init may take far longer than the rest of the run. Gains in that rest then matter to
     * nobody. */
    search->min_gain_ns = OG_MAX(taken, self->found.whole_ns / 4) / MIN_GAIN_SHARE + 1;
    self->overhead_ns = og_saturating_sub(taken, baseline->simulated_ns);
    self->base_ns = OG_MIN(taken, baseline->simulated_ns);
}

/* Every run has some preemption, so this finding needs twice the usual gain. */
static void report_lack_of_cores(evaluator *self, og_fix fix, uint64_t simulated_ns)
{
    if (gain_of(self, &fix, simulated_ns) >= 2 * self->search.min_gain_ns)
        report(self, &fix, simulated_ns);
    free(fix.finding.name);
    free(fix.finding.evidence);
}

/* Later simulations leave out the preempted time. If the run was oversubscribed, other findings
 * must gain at least a quarter as much as fixing that, since smaller losses may only be its
 * effects. */
static void take_out_preemption(evaluator *self)
{
    og_search *search = &self->search;
    const uint64_t with_preemption = self->base_ns;
    if (search->dag->usage.rest.preempted_ns > search->min_gain_ns / 10) {
        search->weights = og_copy_weights(search->stats->weights);
        og_take_out_preemption(&search->weights);
        uint64_t on_cores = search->baseline->unpreempted_ns;
        if (!on_cores)
            on_cores = og_predict_time(&search->weights, search->baseline->cores, NULL);
        self->base_ns = OG_MIN(self->base_ns, on_cores);
    }
    self->present_ns = self->base_ns;
    og_fix fix = og_examine_preemption(search);
    const uint64_t simulated_ns = with_preemption - self->base_ns;
    const uint64_t gain = gain_of(self, &fix, simulated_ns);
    if (gain < 2 * search->min_gain_ns) {
        OG_FREE(fix.finding.name, fix.finding.evidence);
        return;
    }
    og_fit_to_binding(&fix, search, gain);
    report_lack_of_cores(self, fix, simulated_ns);
    if (!self->shows_small_gains)
        search->min_gain_ns = OG_MAX(search->min_gain_ns, gain / 4);
    search->oversubscribed_ns = gain;
}

/* What a cause needs before it is worth examining. */
enum {
    NEEDS_EDGES = 1,     /* the trace has the edges between threads and ranks */
    NEEDS_IDLING = 2,    /* the threads of a process idle long enough in the simulation */
    NEEDS_WHOLE_DAG = 4, /* it cannot be examined in a shard */
    OF_STRUCTURE = NEEDS_EDGES | NEEDS_IDLING,
};

/* In the order of their kinds. */
static const struct {
    void (*propose)(og_search *search);
    unsigned needs;
} causes[] = {
    {og_propose_less_work, NEEDS_WHOLE_DAG},
    {og_propose_default_teams, NEEDS_EDGES},
    {og_propose_short_tasks, 0},
    {og_propose_larger_chunks, 0},
    {og_propose_larger_messages, NEEDS_EDGES},
    {og_propose_small_regions, 0},
    {og_propose_locks, NEEDS_EDGES},
    {og_propose_window_locks, NEEDS_EDGES},
    {og_propose_deferring, OF_STRUCTURE},
    {og_propose_dependences, OF_STRUCTURE},
    {og_propose_progress, NEEDS_EDGES},
    {og_propose_any_order, NEEDS_EDGES | NEEDS_IDLING},
    {og_propose_late_calls, NEEDS_EDGES},
    {og_propose_even_ranks, NEEDS_EDGES},
    {og_propose_even_loops, OF_STRUCTURE},
    {og_propose_even_threads, OF_STRUCTURE},
    {og_propose_creation, OF_STRUCTURE},
    {og_propose_faster_producers, OF_STRUCTURE},
    {og_propose_splitting, OF_STRUCTURE},
    {og_propose_waits, OF_STRUCTURE},
    {og_propose_no_barriers, NEEDS_EDGES},
    {og_propose_later_joins, NEEDS_EDGES},
    {og_propose_spreading, OF_STRUCTURE},
};

static void collect_fixes(evaluator *self)
{
    og_search *search = &self->search;
    const unsigned unmet = search->dag->lacks_links * NEEDS_EDGES +
                           (search->idle_ns < search->min_gain_ns) * NEEDS_IDLING +
                           og_is_shard(search->dag) * NEEDS_WHOLE_DAG;
    for (size_t i = 0; i < OG_COUNT(causes); i++)
        if (!(causes[i].needs & unmet))
            causes[i].propose(search);
    OG_EACH (fix, search->fixes)
        OG_PUSH(self->evaluations, (evaluation){.fix = fix});
}

/* An earlier kind may have the same loss, and yet be much harder to cure than a barrier. */
static og_leftovers leftovers_of(const evaluator *self)
{
    og_leftovers left = {self->present_ns, idle_left(self), self->overhead_ns, self->recorder,
                         .has_skipped = self->has_skipped};
    OG_EACH (each, self->evaluations) {
        const og_finding *found = &each->fix->finding;
        if (found->kind != OG_COSTLY_WAIT || !found->name ||
            !og_is_mpi_barrier(&self->search.dag->names, found->site) ||
            each->simulated_ns < OG_MAX(left.barrier_gain_ns + 1, self->search.min_gain_ns))
            continue;
        left.barrier = found;
        left.barrier_gain_ns = each->simulated_ns;
    }
    return left;
}

OG_COMPARATOR(compare_findings, og_finding, OG_DESCENDING(gain_ns), OG_ASCENDING(kind),
              OG_ASCENDING(site))

/* A serial stretch finds its own, and the other kinds here are not about what their work does. */
static void add_heaviest(og_finding *finding, const og_baseline *baseline)
{
    const og_finding_kind kind = finding->kind;
    const bool is_before = kind == OG_LATE_SENDER || kind == OG_LATE_RECEIVER ||
                           kind == OG_RANK_IMBALANCE || kind == OG_SLOW_PRODUCER;
    if (kind != OG_SERIAL_STRETCH && kind != OG_CREATION_LOOP && kind != OG_OVERSUBSCRIBED &&
        kind != OG_NO_PROGRESS && kind != OG_RECEIVE_ORDER && kind != OG_COSTLY_WAIT &&
        kind != OG_SMALL_MESSAGES && kind != OG_WORK_INFLATION)
        finding->heaviest =
            og_heaviest_of(baseline->heaviest, &baseline->stats->dag->names,
                           is_before ? OG_BEFORE_CALL : OG_IN_CONSTRUCT, finding->site);
}

static og_findings search_findings(const og_baseline *baseline, bool shows_small_gains)
{
    const og_dag *dag = baseline->stats->dag;
    if (dag->verdict.kind == OG_DEADLOCK || og_stands_still(baseline->stats))
        return (og_findings){0};
    evaluator self = {.search = {baseline, dag, baseline->stats, *baseline->stats->weights,
                                 .constructs = number_sites(&dag->names, og_construct_key),
                                 .places = number_sites(&dag->names, og_place_key_of)}};
    self.shows_small_gains = shows_small_gains;
    self.recorder = og_cost_of_recorder(dag, &baseline->diagnosis->facts);
    self.search.weights.owns_columns = false;
    self.search.cures = &self.found.cures;
    set_base(&self);
    take_out_preemption(&self);
    find_idle_time(&self);
    collect_fixes(&self);
    evaluate_fixes(&self, false);
    if (idle_left(&self) >= self.search.min_gain_ns)
        evaluate_fixes(&self, true);
    if (baseline->diagnosis->facts.cores)
        report_lack_of_cores(&self, og_count_cores(&self.search), 0);
    const og_leftovers left = leftovers_of(&self);
    og_add_notes(&self.found, &self.search, &left);
    OG_SORT(self.found.list, compare_findings);
    OG_EACH (finding, self.found.list)
        add_heaviest(finding, baseline);
    self.found.stretches = self.search.stretches;
    OG_EACH (fix, self.search.fixes) {
        OG_FREE(fix->finding.name, fix->finding.evidence, fix->finding.other_sites.items,
                fix->is_chosen);
        og_edits_free(&fix->edits);
    }
    OG_EACH (peers, self.search.peers) {
        free(peers->is_member);
        free(peers->ends_step);
        free(peers->keys);
    }
    OG_FREE(self.search.peers.items, self.search.fixes.items, self.search.constructs,
            self.search.places);
    og_weights_free(&self.search.weights);
    free(self.evaluations.items);
    free(self.accepted.items);
    return self.found;
}

/* Not everybody can get more cores, so the largest of the hidden findings is named. */
static void note_hidden_finding(og_strings *notes, const og_baseline *baseline)
{
    og_findings all = search_findings(baseline, true);
    OG_EACH (finding, all.list) {
        if (finding->kind == OG_OVERSUBSCRIBED)
            continue;
        OG_PUSH(*notes,
                og_format("Smaller losses may only be effects of the lack of cores. The largest is "
                          "at %s, with a gain of %s: %s.",
                          og_short_place(&baseline->stats->dag->names, finding->name),
                          og_duration(finding->gain_ns).text, finding->evidence));
        break;
    }
    og_findings_free(&all);
}

og_findings og_list_findings(const og_baseline *baseline)
{
    og_findings found = search_findings(baseline, false);
    /* The usual threshold is the higher one unless that gain is large. */
    if (found.list.count == 1 && found.list.items[0].kind == OG_OVERSUBSCRIBED &&
        found.list.items[0].gain_ns / 4 > found.whole_ns / MIN_GAIN_SHARE)
        note_hidden_finding(&found.notes, baseline);
    return found;
}

void og_findings_free(og_findings *findings)
{
    OG_EACH (finding, findings->list) {
        free(finding->name);
        free(finding->evidence);
        free(finding->other_sites.items);
    }
    OG_EACH (row, findings->stretches)
        free(row->bounds);
    OG_FREE(findings->list.items, findings->stretches.items);
    og_strings_free(&findings->notes);
    og_strings_free(&findings->cures);
    *findings = (og_findings){0};
}
