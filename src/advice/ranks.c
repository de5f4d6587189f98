/* Work that is unevenly divided among ranks. */
#include "advice/peers.h"
#include "advice/subjects.h"
#include "analysis/constructs.h"

/* The initial tasks of peers are cut into steps, at the calls that all of them make. So the nth
 * step that ends at a construct is the same step in all peers. The run's last step has a key of its
 * own. */
typedef struct {
    og_range nodes;
    uint32_t key, process;
    bool has_other_calls; /* receives or collectives that end no step */
} step;

/* One step, summed over all peers. */
typedef struct {
    uint64_t work_ns, longest_ns; /* `longest_ns` is the slowest rank's work for each thread */
    uint64_t threads;
    uint32_t slowest, site; /* the slowest rank, and the call that ends the step there */
} step_of_all;

static uint64_t mean_of(const step_of_all *sum)
{
    return sum->work_ns / OG_MAX(sum->threads, (uint64_t)1);
}

/* The number of keys that each group of peers has in the tallies. A group's keys follow those of
 * the group before. */
static uint32_t count_step_keys(const og_search *search)
{
    return og_construct_count(search) + 1;
}

typedef struct {
    OG_ARRAY(step_of_all) steps;
    uint32_t process, passed; /* the last rank to end a step here, and how often it has */
} series;

typedef struct {
    const og_search *search;
    const og_peers *peers;
    const og_weights *weights;
    og_weights *changed;   /* the same weights, or NULL if they are only read */
    const bool *is_chosen; /* NULL for all */
    series *by_key;
    og_indices stack;
} stepper;

/* Returns the work of the nodes and of all their descendants, and multiplies it by `factor`. */
static uint64_t visit_step(stepper *self, og_range nodes, double factor)
{
    const og_dag *dag = self->weights->dag;
    uint64_t work = 0;
    for (;;) {
        for (uint32_t node = nodes.first; node < nodes.end; node++) {
            work += og_get(&self->weights->work_ns, node);
            if (factor != 1 && og_kind_of(&dag->forest, node) != OG_NODE_DEVICE)
                og_scale_node(self->changed, node, factor);
        }
        for (og_range below = og_children_of_range(&dag->children, nodes); below.first < below.end;)
            OG_PUSH(self->stack, og_child(&dag->children, below.first++));
        if (!self->stack.count)
            return work;
        nodes = og_nodes_of(&dag->forest,
                            og_strand_of(&dag->forest, self->stack.items[--self->stack.count]));
    }
}

static step_of_all *find_in_all(const stepper *self, const step *each)
{
    series *own = &self->by_key[each->key];
    if (own->process != each->process)
        own->passed = 0;
    own->process = each->process;
    if (own->passed >= own->steps.count)
        OG_PUSH(own->steps, (step_of_all){0});
    return &own->steps.items[own->passed++];
}

static void add_step(stepper *self, const step *each)
{
    step_of_all *sum = find_in_all(self, each);
    const uint64_t threads = og_threads_of(self->search, each->process);
    const uint64_t work = visit_step(self, each->nodes, 1);
    if (work / threads >= sum->longest_ns)
        *sum = (step_of_all){sum->work_ns, work / threads, sum->threads, each->process,
                             og_get_index(&self->weights->dag->forest.site, each->nodes.end)};
    sum->work_ns += work;
    sum->threads += threads;
}

/* A rank that gets more work does it at the step's end, unless that would move it past other
 * calls. */
static void even_out_step(stepper *self, const step *each)
{
    const uint64_t mean = mean_of(find_in_all(self, each));
    const uint64_t work =
        visit_step(self, each->nodes, 1) / og_threads_of(self->search, each->process);
    const uint32_t last = each->nodes.end - 1;
    if (work > mean || (work && each->has_other_calls))
        visit_step(self, each->nodes, og_ratio(mean, work));
    else
        og_set(&self->changed->work_ns, last, og_get(&self->weights->work_ns, last) + mean - work);
}

static void for_each_step_in(stepper *self, og_range nodes, void (*take)(stepper *, const step *))
{
    const og_dag *dag = self->weights->dag;
    step next = {{nodes.first, nodes.first}, .process = og_process_of(dag, nodes.first)};
    while (++next.nodes.end <= nodes.end) {
        if (next.nodes.end == nodes.end) {
            next.key = og_construct_count(self->search);
        } else if (og_may_end_step(og_kind_of(&dag->forest, next.nodes.end))) {
            next.key = self->peers->keys[og_construct_at(self->search, dag, next.nodes.end)];
            if (!self->peers->ends_step[next.key]) {
                next.has_other_calls = true;
                continue;
            }
        } else {
            continue;
        }
        if (!self->is_chosen || self->is_chosen[next.key])
            take(self, &next);
        next.nodes.first = next.nodes.end;
        next.has_other_calls = false;
    }
}

static void for_each_step(stepper *self, void (*take)(stepper *, const step *))
{
    const og_dag *dag = self->weights->dag;
    for (uint32_t key = 0; key < count_step_keys(self->search); key++)
        self->by_key[key].passed = 0;
    const og_range roots = og_roots_of(dag);
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const og_range nodes = og_calling_nodes(dag, root);
        if (self->peers->is_member[og_process_of(dag, nodes.first)])
            for_each_step_in(self, nodes, take);
    }
}

/* Gives every shard equally many steps, and lists them. */
static step_of_all **line_up_steps(const stepper *self, size_t *count)
{
    const size_t keys = count_step_keys(self->search);
    uint64_t *lengths = og_alloc(keys, sizeof *lengths);
    for (size_t key = 0; key < keys; key++)
        lengths[key] = self->by_key[key].steps.count;
    og_run_reduce(self->weights->dag, lengths, keys, OG_GREATEST);
    OG_ARRAY(step_of_all *) all = {0};
    for (size_t key = 0; key < keys; key++) {
        while (self->by_key[key].steps.count < lengths[key])
            OG_PUSH(self->by_key[key].steps, (step_of_all){0});
        OG_EACH (each, self->by_key[key].steps)
            OG_PUSH(all, each);
    }
    free(lengths);
    *count = all.count;
    return all.items;
}

/* Sums the steps over the whole run. Of ranks that are equally slow the last counts, as in
 * add_step. */
static void sum_steps_over_run(const stepper *self)
{
    const og_dag *dag = self->weights->dag;
    size_t count = 0;
    step_of_all **steps = line_up_steps(self, &count);
    uint64_t *sums = og_alloc(2 * count, sizeof *sums);
    uint64_t *longest = og_alloc(count, sizeof *longest);
    uint64_t *slowest = og_alloc(count, sizeof *slowest);
    for (size_t i = 0; i < count; i++) {
        sums[2 * i] = steps[i]->work_ns;
        sums[2 * i + 1] = steps[i]->threads;
        longest[i] = steps[i]->longest_ns;
    }
    og_run_reduce(dag, sums, 2 * count, OG_SUM);
    og_run_reduce(dag, longest, count, OG_GREATEST);
    for (size_t i = 0; i < count; i++)
        if (steps[i]->longest_ns == longest[i])
            slowest[i] = (uint64_t)steps[i]->slowest << 32 | steps[i]->site;
    og_run_reduce(dag, slowest, count, OG_GREATEST);
    for (size_t i = 0; i < count; i++)
        *steps[i] = (step_of_all){sums[2 * i], longest[i], sums[2 * i + 1],
                                  (uint32_t)(slowest[i] >> 32), (uint32_t)slowest[i]};
    OG_FREE((void *)steps, sums, longest, slowest);
}

static stepper add_up_steps(const og_search *search, size_t group, const og_weights *weights,
                            const bool *is_chosen)
{
    stepper self = {search,    &search->peers.items[group],
                    weights,   NULL,
                    is_chosen, .by_key = og_alloc(count_step_keys(search), sizeof(series))};
    for_each_step(&self, add_step);
    sum_steps_over_run(&self);
    return self;
}

static void stepper_free(stepper *self)
{
    for (uint32_t key = 0; key < count_step_keys(self->search); key++)
        free(self->by_key[key].steps.items);
    free(self->by_key);
    free(self->stack.items);
}

/* The chosen keys all belong to one group. */
static void even_out_steps(og_weights *weights, const og_search *search, const bool *is_chosen)
{
    const size_t keys = count_step_keys(search);
    size_t first = 0;
    while (!is_chosen[first])
        first++;
    const size_t group = first / keys;
    stepper self = add_up_steps(search, group, weights, is_chosen + group * keys);
    self.changed = weights;
    for_each_step(&self, even_out_step);
    stepper_free(&self);
}

static uint32_t site_of_step(const og_search *search, uint32_t key)
{
    const uint32_t construct = key % count_step_keys(search);
    return construct < og_construct_count(search) ? construct - 1 : OG_NONE;
}

static const char even_ranks_cure[] = "Divide the work evenly among the ranks";

/* The tally's item is the rank that is furthest above the mean, and its `other_ns` is the mean
 * work. */
static void describe_steps(og_fix *fix, const og_search *search, uint32_t key, const og_tally *sum)
{
    const og_dag *dag = search->dag;
    og_finding *found = &fix->finding;
    const uint32_t ranks = search->peers.items[key / count_step_keys(search)].count;
    const uint32_t construct = key % count_step_keys(search);
    const char *call = "the end of the run";
    if (construct < og_construct_count(search)) {
        /* The ranks may get there from different callers. The slowest one's matter. */
        found->site = og_construct_of(search, sum->site) - 1;
        call = og_string_at(&dag->names.strings, og_site_at(&dag->names, sum->site).label);
        found->node = og_node_of_call(search, sum->item, sum->site, OG_WORK_BEFORE);
    } else {
        found->node = og_node_with_most(dag, &dag->forest.work_ns, sum->item);
    }
    found->name = og_name_of_process(dag, sum->item);
    const og_short_text longest = og_duration(sum->ns + sum->other_ns);
    const og_short_text mean = og_duration(sum->other_ns);
    if (ranks == dag->processes.count) {
        found->evidence = og_format("before %.60s, the slowest rank works %s where the mean is %s; "
                                    "the slowest is mostly %s",
                                    call, longest.text, mean.text, found->name);
        found->cure = even_ranks_cure;
        return;
    }
    found->evidence = og_format("before %.60s, the slowest of %s ranks that make the same calls "
                                "works %s where their mean is %s; the slowest is mostly %s",
                                call, og_grouped(ranks).text, longest.text, mean.text, found->name);
    found->cure = "Divide the work evenly among those ranks";
}

static og_tally tally_of_series(const series *own, uint64_t *blame)
{
    og_tally sum = {.count = own->steps.count};
    OG_EACH (each, own->steps) {
        const uint64_t mean = mean_of(each);
        sum.ns += each->longest_ns - mean;
        sum.other_ns += mean;
        blame[each->slowest] += each->longest_ns - mean;
        if (blame[each->slowest] >= sum.heaviest_ns) {
            sum.heaviest_ns = blame[each->slowest];
            sum.item = each->slowest;
            sum.site = each->site;
        }
    }
    OG_EACH (each, own->steps)
        blame[each->slowest] = 0;
    return sum;
}

static void even_out_whole_ranks(og_weights *weights, const og_search *search,
                                 const bool *is_chosen)
{
    (void)is_chosen;
    const og_dag *dag = weights->dag;
    const uint64_t mean = search->baseline->ranks->mean_ns;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t process = og_process_of(dag, node);
        const uint64_t work = search->stats->processes.items[process].work_ns;
        og_scale_node(weights, node,
                      og_ratio(mean * OG_MAX(dag->processes.items[process].threads, 1U), work));
    }
}

static void describe_whole_ranks(og_fix *fix, const og_search *search, uint32_t key,
                                 const og_tally *sum)
{
    (void)key, (void)sum;
    const og_dag *dag = search->dag;
    const og_ranks *ranks = search->baseline->ranks;
    og_finding *found = &fix->finding;
    if (ranks->calls.count)
        found->site = ranks->calls.items[0].call.site;
    found->name = og_name_of_process(dag, ranks->slowest);
    found->node = og_node_with_most(dag, &dag->forest.work_ns, ranks->slowest);
    found->evidence =
        og_format("%s works %s in total where the mean is %s, and the others wait", found->name,
                  og_duration(ranks->slowest_ns).text, og_duration(ranks->mean_ns).text);
    found->cure = even_ranks_cure;
}

/* Each call is compared in the first group whose steps it ends, and the end of the run in the group
 * of all ranks. If the ranks make calls but share none, their only step is their total work, which
 * is left to the last resort. */
static bool is_compared(const og_search *search, size_t group, uint32_t key)
{
    const og_peers *groups = search->peers.items;
    if (key < og_construct_count(search))
        return !og_ends_step_of_any(groups, group, key);
    if (group)
        return false;
    for (uint32_t call = 0; call < og_construct_count(search); call++)
        if (groups->ends_step[call])
            return true;
    return !groups->has_calls;
}

static void propose_even_steps(og_search *search, size_t group)
{
    static const og_cause cause = {OG_RANK_IMBALANCE, describe_steps, even_out_steps,
                                   .pools_small_ones = true, .site_of_key = site_of_step};
    const size_t keys = count_step_keys(search);
    stepper steps = add_up_steps(search, group, &search->weights, NULL);
    const og_tallies tallies = og_tallies_new((group + 1) * keys);
    uint64_t *blame = og_alloc(search->dag->processes.count, sizeof *blame);
    for (uint32_t key = 0; key < keys; key++)
        if (is_compared(search, group, key))
            tallies.by_key[group * keys + key] = tally_of_series(&steps.by_key[key], blame);
    free(blame);
    stepper_free(&steps);
    og_propose(search, &cause, tallies);
}

/* Where ranks run different code, or call MPI from their threads, only their totals compare. */
void og_propose_even_ranks(og_search *search)
{
    static const og_cause whole = {OG_RANK_IMBALANCE, describe_whole_ranks, even_out_whole_ranks,
                                   .is_last_resort = true};
    const og_ranks *ranks = search->baseline->ranks;
    if (!ranks->waits || OG_MAX(search->idle_ns, search->idle_of_all_ns) < search->min_gain_ns)
        return;
    og_find_peers(search);
    for (size_t group = 0; group < search->peers.count; group++)
        if (search->peers.items[group].count > 1)
            propose_even_steps(search, group);
    if (og_has_several_launches(search->dag))
        return;
    const og_tallies tallies = og_tallies_new(1);
    tallies.by_key[0] =
        (og_tally){og_saturating_sub(ranks->slowest_ns, ranks->mean_ns), .count = 1};
    og_propose(search, &whole, tallies);
}
