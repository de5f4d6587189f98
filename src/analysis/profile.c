#include "analysis/profile.h"

#include "graph/whole_run.h"

enum {
    MIN_MEASURED_SHARE = 1000 /* an instrumented function has a row from one part in so many */
};

/* The path may leave a node early, for a child. */
static void add_critical_costs(og_cost *own, const og_stats *stats)
{
    const og_samples *samples = &stats->dag->samples;
    for (size_t i = 0; i < stats->segment_count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        const bool is_whole = segment.length_ns >= og_weight_of(stats->weights, segment.node);
        const double factor = og_factor_of(stats->weights, segment.node);
        for (og_range in = og_samples_of(samples, segment.node); in.first < in.end; in.first++) {
            const og_stack_sample *each = &samples->list.items[in.first];
            if (!each->is_shorter &&
                (is_whole || each->offset_ns * factor <= (float)segment.length_ns))
                own[each->frame].critical_ns += og_ns_of_sample(stats->weights, in.first);
        }
    }
}

/* A sample stands for a whole period, however short its node is. And the path favours nodes that a
 * sample or a switch of threads has lengthened, so its samples may add up to more than it lasts. */
static void fit_critical_costs(og_profile *self, const og_stats *stats)
{
    if (self->whole.critical_ns <= stats->span_ns)
        return;
    const double factor = (double)stats->span_ns / (double)self->whole.critical_ns;
    self->whole.critical_ns = 0;
    for (og_cost *cost = self->own; cost < self->own + self->tree.frames.count; cost++) {
        cost->critical_ns = og_scaled(cost->critical_ns, factor);
        self->whole.critical_ns += cost->critical_ns;
    }
}

/* A frame as it travels between shards. */
typedef struct {
    og_stack_frame frame;
    uint32_t number; /* in its shard */
    og_cost own;
} costed_frame;

static void add_frames(og_profile *self, const og_stats *stats)
{
    const og_samples *samples = &stats->dag->samples;
    og_cost *own = og_alloc(samples->tree.frames.count, sizeof *own);
    for (uint32_t i = 0; i < samples->list.count; i++) {
        const og_stack_sample *each = &samples->list.items[i];
        const uint64_t ns = og_ns_of_sample(stats->weights, i);
        og_add_cost(&own[each->frame], &(og_cost){!each->is_measured, ns, 0, each->is_serial * ns});
        self->is_measured |= each->is_measured;
    }
    self->is_measured = og_run_any(stats->dag, self->is_measured);
    add_critical_costs(own, stats);
    OG_ARRAY(costed_frame) all = {0};
    for (uint32_t i = 0; i < samples->tree.frames.count; i++)
        OG_PUSH(all, (costed_frame){*og_frame_at(samples, i), i, own[i]});
    OG_RUN_GATHER(stats->dag, all);
    self->own = og_alloc(all.count, sizeof *self->own);
    uint32_t *numbers = og_alloc(all.count, sizeof *numbers);
    OG_EACH (each, all) {
        if (each->frame.caller != OG_NONE)
            each->frame.caller = numbers[each->frame.caller];
        numbers[each->number] = og_intern_frame(&self->tree, each->frame);
        og_add_cost(&self->own[numbers[each->number]], &each->own);
        og_add_cost(&self->whole, &each->own);
    }
    OG_FREE(own, all.items, numbers);
}

typedef struct {
    og_function_row row;
    uint32_t last_stack; /* that has been added to its total, plus one */
    uint64_t place_ns;
} function_sum;

/* By site. */
static function_sum *sum_by_function(const og_profile *self, size_t site_count)
{
    const og_stack_frame *frames = self->tree.frames.items;
    function_sum *sums = og_alloc(site_count, sizeof *sums);
    uint64_t *line_ns = og_alloc(site_count, sizeof *line_ns);
    for (uint32_t stack = 0; stack < self->tree.frames.count; stack++) {
        const og_cost *cost = &self->own[stack];
        function_sum *inner = &sums[frames[stack].function];
        const uint32_t line = frames[stack].line;
        og_add_cost(&inner->row.own, cost);
        if (line != OG_NONE && (line_ns[line] += cost->ns) > inner->place_ns) {
            inner->place_ns = line_ns[line];
            inner->row.place = line;
        }
        for (uint32_t at = stack; at != OG_NONE && cost->ns; at = frames[at].caller) {
            function_sum *outer = &sums[frames[at].function];
            if (outer->last_stack != stack + 1)
                og_add_cost(&outer->row.total, cost);
            outer->last_stack = stack + 1;
        }
    }
    free(line_ns);
    return sums;
}

OG_COMPARATOR(compare_rows, og_function_row, OG_DESCENDING(total.critical_ns),
              OG_DESCENDING(total.ns), OG_ASCENDING(own.ns), OG_ASCENDING(function))

bool og_tells_enough(const og_profile *profile, const og_cost *cost)
{
    return cost->samples >= OG_MIN_SAMPLES ||
           (profile->is_measured && cost->ns > profile->whole.ns / MIN_MEASURED_SHARE);
}

og_function_rows og_list_all_functions(const og_profile *profile, const og_names *names)
{
    og_function_rows rows = {0};
    function_sum *sums = sum_by_function(profile, names->sites.count);
    for (uint32_t site = 0; site < names->sites.count; site++) {
        og_function_row row = sums[site].row;
        row.function = site;
        if (!sums[site].place_ns)
            row.place = site;
        if (row.total.ns)
            OG_PUSH(rows, row);
    }
    free(sums);
    return rows;
}

og_profile og_profile_of(const og_stats *stats)
{
    og_profile self = {0};
    if (!stats->dag->has_samples)
        return self;
    add_frames(&self, stats);
    fit_critical_costs(&self, stats);
    const og_function_rows all = og_list_all_functions(&self, &stats->dag->names);
    OG_EACH (row, all)
        if (og_tells_enough(&self, &row->total))
            OG_PUSH(self.functions, *row);
    OG_SORT(self.functions, compare_rows);
    free(all.items);
    return self;
}

void og_profile_free(og_profile *profile)
{
    og_call_tree_free(&profile->tree);
    OG_FREE(profile->own, profile->functions.items);
    *profile = (og_profile){0};
}

const og_stack_frame *og_frame_of_place(const og_dag *dag, uint32_t stack)
{
    const og_stack_frame *found = NULL;
    for (uint32_t at = stack; at != OG_NONE; at = og_frame_at(&dag->samples, at)->caller) {
        const og_stack_frame *frame = og_frame_at(&dag->samples, at);
        if (og_is_own_source(og_file_of(&dag->names, frame->line)))
            return frame;
        if (!found && !og_is_kernel(&dag->names, frame->function) &&
            !og_is_of_runtime(&dag->names, frame->function))
            found = frame;
    }
    return found ? found : og_frame_at(&dag->samples, dag->samples.named_frames[stack]);
}
