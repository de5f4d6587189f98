#include "format/report/flames.h"

#include "analysis/named_stacks.h"

/* These keep the file small, whatever the trace. Each holds for one set of graphs. */
enum {
    MAX_BOXES = 20000,
    MAX_FRAMES = 5000,
    MAX_NAME_BYTES = 250000,
    MIN_SHARE = 100000 /* of its graph, a box is at least one part in so many */
};

/* A frame in one graph. */
typedef struct {
    uint32_t graph, frame;
    uint64_t own_ns, total_ns;
    double share; /* of its graph */
} box;

typedef OG_ARRAY(box) boxes;

typedef struct {
    og_named_stacks stacks;
    og_cost *wholes; /* by graph */
    uint32_t graph_count;
    boxes timed; /* the input: only those with time of their own */
    og_id_map timed_numbers;
} flames;

static flames flames_new(const og_call_tree *tree, const og_names *names, uint32_t graph_count)
{
    return (flames){og_name_stacks(tree, names), og_alloc(graph_count, sizeof(og_cost)),
                    .graph_count = graph_count};
}

/* `stack` is a frame of the call tree. */
static void add_time(flames *self, uint32_t graph, uint32_t stack, uint64_t ns)
{
    if (!ns)
        return;
    const uint32_t frame = self->stacks.frame_of[stack];
    const uint32_t number = og_id_map_number(&self->timed_numbers, (uint64_t)graph << 32 | frame);
    if (number == self->timed.count)
        OG_PUSH(self->timed, (box){graph, .frame = frame});
    self->timed.items[number].own_ns += ns;
    self->wholes[graph].ns += ns;
}

OG_COMPARATOR(compare_places, box, OG_ASCENDING(graph), OG_ASCENDING(frame))
/* A caller comes before its callees. */
OG_COMPARATOR(compare_widths, box, OG_DESCENDING(share), OG_ASCENDING(frame), OG_ASCENDING(graph))
OG_COMPARATOR(compare_descending, uint32_t, OG_COMPARE(*b, *a))

/* Adds the boxes of one graph to `all`, with those of the callers. `own` is its range in `timed`.
 * `by_frame` is zeroed before and after. */
static void add_boxes(boxes *all, const flames *self, og_range own, box *by_frame)
{
    const og_named_frame *frames = self->stacks.frames.items;
    const uint32_t graph = self->timed.items[own.first].graph;
    og_indices used = {0};
    for (uint32_t i = own.first; i < own.end; i++) {
        const box *timed = &self->timed.items[i];
        /* Until the totals are summed, the share marks the frames that are in `used`. */
        for (uint32_t at = timed->frame; at != OG_NONE && !by_frame[at].share;
             at = frames[at].caller) {
            by_frame[at] = (box){graph, at, .share = 1};
            OG_PUSH(used, at);
        }
        by_frame[timed->frame].own_ns = by_frame[timed->frame].total_ns = timed->own_ns;
    }
    OG_SORT(used, compare_descending);
    OG_EACH (frame, used) {
        box *each = &by_frame[*frame];
        if (frames[*frame].caller != OG_NONE)
            by_frame[frames[*frame].caller].total_ns += each->total_ns;
        each->share = og_ratio(each->total_ns, self->wholes[graph].ns);
        if (each->share * MIN_SHARE >= 1)
            OG_PUSH(*all, *each);
        *each = (box){0};
    }
    free(used.items);
}

/* The widest first. */
static boxes list_boxes(flames *self)
{
    boxes all = {0};
    box *by_frame = og_alloc(self->stacks.frames.count, sizeof *by_frame);
    OG_SORT(self->timed, compare_places);
    for (og_range own = {0, 0}; own.end < self->timed.count; own.first = own.end) {
        const uint32_t graph = self->timed.items[own.first].graph;
        while (own.end < self->timed.count && self->timed.items[own.end].graph == graph)
            own.end++;
        add_boxes(&all, self, own, by_frame);
        if (all.count > 2 * (size_t)MAX_BOXES) {
            OG_SORT(all, compare_widths);
            all.count = MAX_BOXES;
        }
    }
    free(by_frame);
    OG_SORT(all, compare_widths);
    all.count = OG_MIN(all.count, (size_t)MAX_BOXES);
    return all;
}

static uint32_t number_name(og_id_map *numbers, const char *name)
{
    return og_id_map_number(numbers, og_hash_text(name, false));
}

/* Writes the names of the widest boxes, and drops the boxes for which the budget has no room. */
static void put_names(og_json *json, const flames *self, boxes *all, og_id_map *name_numbers)
{
    og_id_map frames = {0};
    size_t kept = 0;
    size_t bytes = 0;
    og_json_open(json, "names", '[');
    for (; kept < all->count && frames.count < MAX_FRAMES && bytes < MAX_NAME_BYTES; kept++) {
        const uint32_t frame = all->items[kept].frame;
        const char *name = self->stacks.frames.items[frame].name;
        const size_t known = name_numbers->count;
        if (og_id_map_add(&frames, frame) && number_name(name_numbers, name) == known) {
            og_json_text(json, NULL, name);
            bytes += strnlen(name, json->max_text_length);
        }
    }
    og_json_close(json, ']');
    og_id_map_free(&frames);
    all->count = kept;
}

/* Returns the page's number for each frame, at the frame's index plus one. So OG_NONE is the
 * page's frame 0, the root. */
static uint32_t *put_frames(og_json *json, const flames *self, const boxes *all,
                            og_id_map *name_numbers)
{
    uint32_t *numbers = og_alloc(self->stacks.frames.count + 1, sizeof *numbers);
    uint32_t count = 0;
    OG_EACH (each, *all)
        numbers[each->frame + 1] = 1;
    og_json_open(json, "frames", '[');
    for (size_t i = 0; i < self->stacks.frames.count; i++) {
        if (!numbers[i + 1])
            continue;
        const og_named_frame *frame = &self->stacks.frames.items[i];
        numbers[i + 1] = ++count;
        og_json_open(json, NULL, '[');
        og_json_number(json, NULL, numbers[frame->caller + 1]);
        og_json_number(json, NULL, number_name(name_numbers, frame->name));
        og_json_close(json, ']');
    }
    og_json_close(json, ']');
    return numbers;
}

static void put_times(og_json *json, uint32_t frame, uint64_t own_ns, uint64_t left_out_ns)
{
    if (!own_ns && !left_out_ns)
        return;
    og_json_open(json, NULL, '[');
    og_json_number(json, NULL, frame);
    og_json_number(json, NULL, own_ns);
    if (left_out_ns)
        og_json_number(json, NULL, left_out_ns);
    og_json_close(json, ']');
}

/* `kept` is in the order of compare_places. */
static void put_graphs(og_json *json, const flames *self, const boxes *kept,
                       const uint32_t *numbers)
{
    uint64_t *in_callees = og_alloc(MAX_FRAMES + 1, sizeof *in_callees); /* those that are kept */
    size_t end = 0;
    og_json_open(json, "graphs", '[');
    for (uint32_t graph = 0; graph < self->graph_count; graph++) {
        const size_t first = end;
        for (; end < kept->count && kept->items[end].graph == graph; end++) {
            const uint32_t caller = self->stacks.frames.items[kept->items[end].frame].caller;
            in_callees[numbers[caller + 1]] += kept->items[end].total_ns;
        }
        og_json_open(json, NULL, '{');
        if (self->wholes[graph].samples)
            og_json_number(json, "samples", self->wholes[graph].samples);
        og_json_open(json, "times", '[');
        put_times(json, 0, 0, self->wholes[graph].ns - in_callees[0]);
        in_callees[0] = 0;
        for (size_t i = first; i < end; i++) {
            const box *each = &kept->items[i];
            const uint32_t frame = numbers[each->frame + 1];
            put_times(json, frame, each->own_ns, each->total_ns - each->own_ns - in_callees[frame]);
            in_callees[frame] = 0;
        }
        og_json_close(json, ']');
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    free(in_callees);
}

/* Frees `self`. */
static void put_flames(og_json *json, flames *self)
{
    og_id_map name_numbers = {0};
    og_id_map_free(&self->timed_numbers);
    boxes all = list_boxes(self);
    og_json_open(json, "flames", '{');
    put_names(json, self, &all, &name_numbers);
    uint32_t *numbers = put_frames(json, self, &all, &name_numbers);
    OG_SORT(all, compare_places);
    put_graphs(json, self, &all, numbers);
    og_json_close(json, '}');
    og_id_map_free(&name_numbers);
    og_named_stacks_free(&self->stacks);
    OG_FREE(numbers, all.items, self->timed.items, self->wholes);
}

void og_put_flames_of_run(og_json *json, const og_analysis *analysis)
{
    const og_profile *profile = &analysis->advice->profile;
    if (!analysis->stats->dag->has_samples)
        return;
    flames self = flames_new(&profile->tree, &analysis->stats->dag->names, OG_TIME_SHOWN_COUNT);
    for (og_time_shown shown = 0; shown < OG_TIME_SHOWN_COUNT; shown++)
        for (uint32_t i = 0; i < profile->tree.frames.count; i++)
            add_time(&self, shown, i, og_shown_ns(&profile->own[i], shown));
    self.wholes[OG_ALL_TIME].samples = profile->whole.samples;
    put_flames(json, &self);
}

void og_put_flames_of_nodes(og_json *json, const og_view *view)
{
    const og_samples *samples = &view->dag->samples;
    if (!view->dag->has_samples)
        return;
    const og_view_chain chain = og_view_chain_of(view);
    flames self = flames_new(&samples->tree, &view->dag->names, og_view_size(view));
    OG_EACH (sample, samples->list) {
        const uint32_t node = og_node_in_view(&chain, sample->node);
        if (node == OG_NONE)
            continue;
        add_time(&self, node, sample->frame, sample->ns);
        self.wholes[node].samples += !sample->is_measured;
    }
    free(chain.items);
    put_flames(json, &self);
}
