#include "advice/stretch_functions.h"

enum {
    MIN_SAMPLES = 3
};

/* The innermost frame with a line of the user's. Without one, it is the innermost outside the
 * kernel and the runtimes, which nobody can change. */
static const og_stack_frame *frame_of_place(const og_dag *dag, uint32_t stack)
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

/* By site. */
typedef struct {
    uint64_t named_ns;  /* of a function, as og_named_function counts */
    uint64_t placed_ns; /* of a function or a line, by the places of the samples */
    uint32_t hottest;   /* of a function: its line, plus one */
} site_sum;

static void add_stack(site_sum *sums, const og_dag *dag, uint32_t stack, uint64_t ns)
{
    const og_stack_frame *frame = frame_of_place(dag, stack);
    site_sum *function = &sums[frame->function];
    sums[og_named_function(&dag->samples, stack)].named_ns += ns;
    function->placed_ns += ns;
    if (!og_is_own_source(og_file_of(&dag->names, frame->line)))
        return;
    sums[frame->line].placed_ns += ns;
    if (!function->hottest || sums[frame->line].placed_ns > sums[function->hottest - 1].placed_ns)
        function->hottest = frame->line + 1;
}

og_stretch_functions og_find_stretch_functions(const og_weights *weights, const og_node_gap *gaps,
                                               size_t count)
{
    const og_dag *dag = weights->dag;
    og_stretch_functions found = {.function = OG_NONE, .place = OG_NONE};
    uint64_t *ns = og_alloc(dag->samples.tree.frames.count, sizeof *ns);
    site_sum *sums = og_alloc(dag->names.sites.count, sizeof *sums);
    uint64_t samples = 0;
    for (size_t i = 0; i < count; i++) {
        samples += add_gap(ns, weights, &gaps[i]);
        found.heaviest.ns += gaps[i].gap.ns;
    }
    for (uint32_t stack = 0; stack < dag->samples.tree.frames.count; stack++)
        if (ns[stack] && samples >= MIN_SAMPLES)
            add_stack(sums, dag, stack, ns[stack]);
    uint64_t most = og_saturating_sub(found.heaviest.ns, 1) / 2; /* exactly half is enough */
    for (uint32_t site = 0; site < dag->names.sites.count; site++) {
        og_rank_function(&found.heaviest, site, OG_MIN(sums[site].named_ns, found.heaviest.ns));
        if (sums[site].placed_ns <= most || !*og_name_of_function(&dag->names, site))
            continue;
        most = sums[site].placed_ns;
        found.function = site;
        found.place = sums[site].hottest ? sums[site].hottest - 1 : site;
    }
    OG_FREE(ns, sums);
    return found;
}
