/* The part of the walk that gives each node its samples. */
#include "graph/walk/walk.h"
#include "graph/whole_run.h"
#include "journal/system_files.h"

enum {
    MIN_FUNCTION_NS = 20000,
    MIN_FUNCTION_SAMPLES = 3
};

void og_begin_samples(og_builder *builder)
{
    const og_model *model = builder->model;
    builder->dag->has_samples = og_run_any(builder->dag, model->call_tree.frames.count);
    if (!model->call_tree.frames.count)
        return;
    OG_EACH (frame, model->call_tree.frames)
        og_intern_frame(&builder->dag->samples.tree, *frame);
    builder->team_stacks = og_alloc(model->teams.count + 1, sizeof *builder->team_stacks);
    for (size_t i = 0; i < model->teams.count; i++)
        builder->team_stacks[i] = (og_team_stacks){OG_NONE, OG_NONE, OG_NONE};
}

/* Hangs a stack of the model below `base`. A worker's outermost function is the body of the region,
 * which goes by the name of the function that has started the team, and takes its place. */
static uint32_t graft(og_builder *builder, uint32_t base, uint32_t frame)
{
    og_call_tree *tree = &builder->dag->samples.tree;
    const uint64_t key = (uint64_t)base << 32 | frame;
    uint32_t grafted = base == OG_NONE ? frame : og_id_map_get(&builder->grafted_frames, key);
    if (grafted != OG_NONE)
        return grafted;
    og_indices path = {0};
    do
        OG_PUSH(path, frame);
    while ((frame = tree->frames.items[frame].caller) != OG_NONE);
    grafted = base;
    if (tree->frames.items[OG_LAST(path)].function == tree->frames.items[base].function)
        grafted = tree->frames.items[base].caller;
    while (path.count) {
        og_stack_frame next = tree->frames.items[path.items[--path.count]];
        next.caller = grafted;
        grafted = og_intern_frame(tree, next);
    }
    free(path.items);
    return og_id_map_intern(&builder->grafted_frames, key, grafted);
}

static uint32_t base_of(const og_walk *self, uint32_t thread)
{
    if (self->team == OG_NONE)
        return OG_NONE;
    const og_team_stacks *stacks = &self->builder->team_stacks[self->team];
    return thread == stacks->master ? stacks->of_master : stacks->of_workers;
}

/* The frame or, inside a loop or a lock, its twin for those. */
static uint32_t enclose(const og_walk *self, uint32_t frame)
{
    const og_builder *builder = self->builder;
    og_samples *samples = &builder->dag->samples;
    og_enclosure twin = {
        .loop = self->marks.is_in_loop ? builder->dag->loops.items[self->marks.loop].site : OG_NONE,
        .lock = builder->open_holds.count ? OG_LAST(builder->open_holds).hold.site : OG_NONE};
    if (twin.loop == OG_NONE && twin.lock == OG_NONE)
        return frame;
    const uint64_t constructs = (uint64_t)twin.loop << 32 | twin.lock;
    twin.frame = og_id_map_number(&samples->tree.by_hash, og_hash(og_hash(constructs, 0), frame));
    if (twin.frame == samples->tree.frames.count) {
        const og_stack_frame copy = *og_frame_at(samples, frame);
        OG_PUSH(samples->tree.frames, copy);
        OG_PUSH(samples->enclosures, twin);
    }
    return twin.frame;
}

void og_take_sample(og_walk *self, const og_action *mark)
{
    if (self->wait.kind || self->is_in_team || self->has_ended)
        return;
    og_builder *builder = self->builder;
    const uint32_t frame = graft(builder, base_of(self, mark->thread), mark->site);
    if (mark->detail == OG_MARK_TEAM_STACK) {
        if (self->team != OG_NONE && mark->thread == builder->team_stacks[self->team].master)
            builder->team_stacks[self->team].of_workers = frame;
        return;
    }
    if (!mark->other)
        self->marks.forking_stack = frame + 1;
    if (self->focus.is_left_out ||
        (builder->has_narrow_clock &&
         !og_is_in_window(builder->narrow_clock, self->focus.traced_time)))
        return;
    const bool is_measured = mark->detail >= OG_MARK_CALLS;
    /* A damaged trace may claim any time. */
    uint64_t ns = to_ns(self, mark->other);
    if (ns > UINT32_MAX)
        ns = OG_MIN(ns, OG_MIN(to_ns(self, self->spent.work), (uint64_t)UINT32_MAX << 8));
    for (; ns; ns -= OG_LAST(builder->dag->samples.list).ns) {
        OG_PUSH(builder->dag->samples.list,
                (og_stack_sample){0, enclose(self, frame),
                                  mark->detail == OG_MARK_SERIAL_SAMPLE ||
                                      mark->detail == OG_MARK_SERIAL_CALLS,
                                  is_measured, false, (uint32_t)OG_MIN(ns, UINT32_MAX),
                                  (float)to_ns(self, self->spent.work)});
        self->marks.has_any = true;
    }
}

void og_note_team_stacks(og_walk *self, uint32_t team)
{
    const uint32_t own = base_of(self, self->thread);
    self->builder->team_stacks[team] = (og_team_stacks){
        self->thread, own, self->marks.forking_stack ? self->marks.forking_stack - 1 : own};
    self->marks.forking_stack = 0;
}

void og_note_shorter_samples(const og_walk *self, og_team_point *point)
{
    og_samples *samples = &self->builder->dag->samples;
    og_range shorter = {self->marks.first_sample, (uint32_t)samples->list.count};
    if (self->spent.work > point->longest) {
        const og_range own = shorter;
        shorter = point->longest_samples;
        point->longest_samples = own;
    }
    while (shorter.first < shorter.end)
        samples->list.items[shorter.first++].is_shorter = true;
}

OG_COMPARATOR(compare_samples, og_stack_sample, OG_ASCENDING(node), OG_ASCENDING(offset_ns),
              OG_ASCENDING(ns), OG_ASCENDING(is_shorter))

/* The function with most time of its own in the node, or OG_NONE if too little is known. `ns` is by
 * site, and zero before and after. */
static uint32_t find_main_function(const og_samples *samples, og_range own, uint64_t *ns)
{
    uint32_t found = OG_NONE;
    uint64_t most = 0;
    for (uint32_t i = own.first; i < own.end; i++) {
        const og_stack_sample *each = &samples->list.items[i];
        const uint32_t function = og_named_function(samples, each->frame);
        ns[function] += each->is_shorter ? 0 : each->ns;
        if (ns[function] > most) {
            most = ns[function];
            found = function;
        }
    }
    for (uint32_t i = own.first; i < own.end; i++)
        ns[og_named_function(samples, samples->list.items[i].frame)] = 0;
    const bool is_known =
        samples->list.items[own.first].is_measured || own.end - own.first >= MIN_FUNCTION_SAMPLES;
    return is_known && most > MIN_FUNCTION_NS ? found : OG_NONE;
}

static bool has_own_source(const og_names *names, const og_stack_frame *frame)
{
    return og_is_own_source(og_file_of(names, frame->function));
}

/* `is_below_own_source` says whether a function of the user's is among its callers. */
static bool counts_for_caller(const og_names *names, const og_stack_frame *frame,
                              const og_stack_frame *caller, bool is_below_own_source)
{
    const og_site function = og_site_at(names, frame->function);
    if (og_is_system_file(og_file_of(names, frame->function)) ||
        og_is_kernel(names, frame->function))
        return true;
    if (function.function == OG_NONE || has_own_source(names, frame) ||
        has_own_source(names, caller) ||
        function.function != og_site_at(names, caller->function).function)
        return false;
    /* A stripped library names only what it exports, and an offset tells a reader nothing. */
    const bool is_unnamed_in_library =
        strstr(og_string_at(&names->strings, function.label), "+0x") &&
        strstr(og_string_at(&names->strings, function.function), ".so");
    return is_below_own_source || is_unnamed_in_library || og_is_of_runtime(names, frame->function);
}

static void name_frames(og_dag *dag)
{
    og_samples *samples = &dag->samples;
    const size_t count = samples->tree.frames.count;
    bool *has_source = og_alloc(count, sizeof *has_source); /* it, or any caller */
    samples->named_frames = og_alloc(count, sizeof *samples->named_frames);
    for (uint32_t i = 0; i < count; i++) {
        const og_stack_frame *frame = og_frame_at(samples, i);
        const bool is_below = frame->caller != OG_NONE && has_source[frame->caller];
        has_source[i] = is_below || has_own_source(&dag->names, frame);
        samples->named_frames[i] = i;
        if (frame->caller != OG_NONE &&
            counts_for_caller(&dag->names, frame, og_frame_at(samples, frame->caller), is_below))
            samples->named_frames[i] = samples->named_frames[frame->caller];
    }
    free(has_source);
}

void og_finish_samples(og_builder *builder)
{
    og_dag *dag = builder->dag;
    name_frames(dag);
    OG_SORT(dag->samples.list, compare_samples);
    uint64_t *ns = og_alloc(dag->samples.list.count ? dag->names.sites.count : 0, sizeof *ns);
    for (og_range own = {0, 0}; own.end < dag->samples.list.count; own.first = own.end) {
        const uint32_t node = dag->samples.list.items[own.first].node;
        while (own.end < dag->samples.list.count && dag->samples.list.items[own.end].node == node)
            own.end++;
        og_add_sparse(&dag->function, node,
                      (uint32_t)(find_main_function(&dag->samples, own, ns) + 1));
    }
    og_id_map_free(&builder->grafted_frames);
    og_id_map_free(&dag->samples.tree.by_hash);
    OG_FREE(ns, builder->team_stacks);
}
