#include "advice/stretch_functions.h"

enum {
    MIN_SAMPLES = 3
};

static bool has_own_line(const og_dag *dag, const og_stack_frame *frame)
{
    return og_is_own_source(og_file_of(&dag->names, frame->line));
}

static float offset_of(const og_dag *dag, uint32_t child)
{
    return (float)og_get(&dag->offset_ns, og_strand_of(&dag->forest, child));
}

/* Adds to `ns`, by frame, and returns the number of samples. */
static uint64_t add_gap(uint64_t *ns, const og_weights *weights, const og_node_gap *own)
{
    const og_dag *dag = weights->dag;
    uint64_t count = 0;
    for (og_range in = og_samples_of(&dag->samples, own->node); in.first < in.end; in.first++) {
        const og_stack_sample *each = &dag->samples.list.items[in.first];
        if (each->is_shorter ||
            (own->gap.before != OG_NONE && each->offset_ns <= offset_of(dag, own->gap.before)) ||
            (own->gap.after != OG_NONE && each->offset_ns > offset_of(dag, own->gap.after)))
            continue;
        ns[each->frame] += og_ns_of_sample(weights, in.first);
        count += each->is_measured ? MIN_SAMPLES : 1;
    }
    return count;
}

/* The function's line with the most time, or else the function. `ns` is by stack. */
static uint32_t find_hottest_line(const og_dag *dag, const uint64_t *ns, const uint64_t *placed_ns,
                                  uint32_t function)
{
    uint32_t hottest = function;
    uint64_t most = 0;
    for (uint32_t stack = 0; stack < dag->samples.tree.frames.count; stack++) {
        const og_stack_frame *frame = ns[stack] ? og_frame_of_place(dag, stack) : NULL;
        if (frame && frame->function == function && has_own_line(dag, frame) &&
            placed_ns[frame->line] > most) {
            most = placed_ns[frame->line];
            hottest = frame->line;
        }
    }
    og_run_max_with(dag, &most, &hottest, sizeof hottest);
    return hottest;
}

og_stretch_functions og_find_stretch_functions(const og_weights *weights, const og_node_gap *gaps,
                                               size_t count)
{
    const og_dag *dag = weights->dag;
    og_stretch_functions found = {.function = OG_NONE, .place = OG_NONE};
    uint64_t *ns = og_alloc(dag->samples.tree.frames.count, sizeof *ns);
    /* By site: the time of a function, as og_named_function counts; and that of a function or a
     * line, by the places of the samples. */
    const size_t sites = dag->names.sites.count;
    uint64_t *named_ns = og_alloc(sites, sizeof *named_ns);
    uint64_t *placed_ns = og_alloc(sites, sizeof *placed_ns);
    uint64_t samples = 0;
    for (size_t i = 0; i < count; i++) {
        samples += add_gap(ns, weights, &gaps[i]);
        found.heaviest.ns += gaps[i].gap.ns;
    }
    OG_RUN_REDUCE(dag, OG_SUM, &samples, &found.heaviest.ns);
    for (uint32_t stack = 0; stack < dag->samples.tree.frames.count; stack++) {
        if (!ns[stack] || samples < MIN_SAMPLES)
            continue;
        const og_stack_frame *frame = og_frame_of_place(dag, stack);
        named_ns[og_named_function(&dag->samples, stack)] += ns[stack];
        placed_ns[frame->function] += ns[stack];
        if (has_own_line(dag, frame))
            placed_ns[frame->line] += ns[stack];
    }
    og_run_reduce(dag, named_ns, sites, OG_SUM);
    og_run_reduce(dag, placed_ns, sites, OG_SUM);
    uint64_t most = og_saturating_sub(found.heaviest.ns, 1) / 2; /* exactly half is enough */
    for (uint32_t site = 0; site < sites; site++) {
        og_rank_function(&found.heaviest, site, OG_MIN(named_ns[site], found.heaviest.ns));
        if (placed_ns[site] > most && *og_name_of_function(&dag->names, site)) {
            most = placed_ns[site];
            found.function = site;
        }
    }
    if (found.function != OG_NONE)
        found.place = find_hottest_line(dag, ns, placed_ns, found.function);
    OG_FREE(ns, named_ns, placed_ns);
    return found;
}
