/* Walks every task, depth first, and then adds what needs all nodes to be there. */
#include "graph/builder.h"

/* Prefetches the actions of the next few pending tasks, down to `first`. */
static void prefetch_actions(const og_builder *self, size_t first)
{
    for (size_t i = self->pending.count; i > first && i + 4 > self->pending.count; i--)
        if (self->pending.items[i - 1].task != OG_NONE)
            og_prefetch_actions(
                &self->model->history,
                self->model->tasks.items[self->pending.items[i - 1].task].actions.first);
}

OG_COMPARATOR(compare_sets, og_dependence_set, OG_ASCENDING(after), OG_ASCENDING(point))

/* A set's node is a sibling of the task that it follows. */
static void push_sets_after(og_builder *self, const og_pending *task)
{
    const og_dependence_set *sets = self->dependence_sets.items;
    const size_t count = self->dependence_sets.count;
    for (size_t i = OG_BINARY_SEARCH(at, 0, count, sets[at].after < task->task);
         i < count && sets[i].after == task->task; i++)
        OG_PUSH(self->pending, (og_pending){0, OG_NONE, task->parent, .origin = task->origin,
                                            .point = sets[i].point, .scope = task->scope});
}

static void add_point(const og_builder *self, const og_pending *set)
{
    og_dag *dag = self->dag;
    const og_node_kind kind = set->is_join_point ? OG_NODE_JOIN_POINT : OG_NODE_DEPENDENCE_SET;
    og_append_index(&dag->exit, OG_NONE);
    og_append(&dag->offset_ns, 0);
    const uint32_t node = og_forest_add(&dag->forest, &(og_node){.task = set->parent,
                                                                 .site = OG_NONE,
                                                                 .scope = set->scope,
                                                                 .up = set->origin,
                                                                 .kind = kind,
                                                                 .begins_strand = true});
    og_place_point(self, set->point, node);
}

static void walk_pending(og_builder *self)
{
    while (self->pending.count) {
        const og_pending next = self->pending.items[--self->pending.count];
        if (next.task == OG_NONE) {
            add_point(self, &next);
            continue;
        }
        if (self->dependence_sets.count)
            push_sets_after(self, &next);
        const size_t first_child = self->pending.count;
        og_walk_task(self, &next);
        OG_REVERSE(self->pending.items + first_child, self->pending.count - first_child);
        prefetch_actions(self, first_child);
    }
}

static void deduct_unmarked_waits(og_builder *self)
{
    og_dag *dag = self->dag;
    OG_EACH (wait, self->unmarked_waits) {
        const uint64_t estimate = og_estimate_taskgroup_wait(self, wait);
        const uint64_t waited = OG_MIN(wait->work, estimate);
        self->idle->in_waits += waited;
        dag->usage.estimated_waits += estimate > 0;
        og_set(&dag->forest.work_ns, wait->node,
               og_ticks_to_ns(wait->work - waited, self->ticks_per_second));
    }
    self->unmarked_waits.count = 0;
}

/* An estimated wait shortens a node, so a child's offset may have come to lie past the node's
 * end. */
static void limit_offsets(og_dag *dag)
{
    for (uint32_t strand = 0; strand < og_strand_count(&dag->forest); strand++) {
        const uint32_t origin = og_origin_of(&dag->forest, strand);
        if (origin != OG_NONE &&
            og_get(&dag->offset_ns, strand) > og_get(&dag->forest.work_ns, origin))
            og_set(&dag->offset_ns, strand, og_get(&dag->forest.work_ns, origin));
    }
}

/* Walks an initial task and all tasks below it. `adopted` is the next index into the model's
 * adopted tasks. */
static void walk_initial(og_builder *self, uint32_t initial, size_t *adopted)
{
    og_dag *dag = self->dag;
    const og_model *model = self->model;
    const uint32_t index = og_task_count(dag);
    const uint32_t strand = og_strand_count(&dag->forest);
    /* With several processes, scope n is that of process n. */
    const uint32_t scope = model->processes.count > 1 ? self->process : OG_NONE;
    if (model->processes.items[self->process].initial == initial)
        dag->processes.items[self->process].initial = index;
    OG_PUSH(self->pending, (og_pending){0, initial, OG_NONE, .origin = OG_NONE, .join = OG_NONE,
                                        .deep_join = OG_NONE, .scope = scope});
    walk_pending(self);

    const uint32_t first = og_head_of(&dag->forest, strand);
    const uint32_t last = og_end_of(&dag->forest, strand) - 1;
    for (; *adopted < model->adopted.count; ++*adopted) {
        const uint32_t task = model->adopted.items[*adopted];
        if (model->tasks.items[task].parent != initial)
            break;
        OG_PUSH(self->pending, (og_pending){0, task, index, .origin = first, .join = last,
                                            .deep_join = last, .scope = scope});
        walk_pending(self);
    }
    deduct_unmarked_waits(self);
    og_settle_waits_and_teams(self, first);
    self->team_points.count = 0;
}

static void walk_process(og_builder *self, og_idle_time *idle, size_t *adopted)
{
    const og_model *model = self->model;
    const og_model_process *process = &model->processes.items[self->process];
    size_t end = model->tasks.count;
    if (process != &OG_LAST(model->processes))
        end = process[1].first_task;
    self->ticks_per_second = process->clock.ticks_per_second;
    self->idle = idle;
    og_begin_process_time(self, end - process->first_task);
    for (uint32_t task = process->first_task; task < end; task++)
        if (og_task_types[model->tasks.items[task].type].joins_all &&
            og_is_root(&self->dag->edits, model, task))
            walk_initial(self, task, adopted);
    og_end_process_time(self);
}

OG_COMPARATOR(compare_holds, og_hold, OG_ASCENDING(node), OG_ASCENDING(offset_ns),
              OG_ASCENDING(lock))

static void set_host_work_apart(og_dag *dag)
{
    const og_forest *forest = &dag->forest;
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        og_append(&dag->host_work_ns,
                  og_get(&forest->work_ns, node) - og_get_sparse(&forest->device_ns, node));
}

static void walk_all(og_builder *self)
{
    const og_model *model = self->model;
    og_dag *dag = self->dag;
    og_idle_time *idle = og_alloc(model->processes.count, sizeof *idle);
    self->team_ends = og_alloc(model->teams.count, sizeof *self->team_ends);
    self->first_intervals = og_alloc_none(model->teams.count);
    if (self->request.divides_thread_time)
        og_find_releases(self);
    og_begin_samples(self);
    size_t adopted = 0;
    for (self->process = model->outline.own_processes.first;
         self->process < model->outline.own_processes.end; self->process++)
        walk_process(self, &idle[self->process], &adopted);
    og_add_ghosts(self);
    og_finish_samples(self);
    OG_RUN_REDUCE(dag, OG_SUM, &dag->usage.estimated_waits, &dag->device_tasks);
    if (dag->usage.estimated_waits)
        limit_offsets(dag);
    if (dag->device_tasks)
        set_host_work_apart(dag);
    og_sum_up_thread_time(self, idle);
    OG_SORT(dag->holds, compare_holds);
    dag->lock_count = (uint32_t)self->lock_numbers.count;
    og_merge_windows(&dag->windows);
    OG_FREE(idle, self->team_ends, self->barriers, self->dependence_sets.items,
            self->has_join_point, self->first_intervals, self->pending.items,
            self->team_points.items, self->unmarked_waits.items, self->without_join.items,
            self->without_deep_join.items, self->open_taskgroups.items, self->open_holds.items,
            self->moved_joins.items, self->exclusions.items);
    og_id_map_free(&self->first_exclusions);
    og_id_map_free(&self->lock_numbers);
}

static void add_processes(og_dag *dag, const og_model *model)
{
    for (uint32_t i = 0; i < model->processes.count; i++) {
        const og_model_process *process = &model->processes.items[i];
        const uint32_t partner = dag->edits.drops_messages ? i : og_component_of(model, i);
        OG_PUSH(dag->processes,
                (og_process){OG_NONE, process->clock, process->rank, partner, process->busy_threads,
                             .is_recorded = process->is_recorded, .command = process->command,
                             .cores = process->identity.cores, .host = process->identity.pid_space,
                             .binding = process->identity.binding,
                             .is_plain = process->identity.is_plain});
        if (model->processes.count > 1)
            OG_PUSH(dag->scopes, (og_scope){OG_NONE, OG_NONE, i, OG_SCOPE_PROCESS});
    }
    OG_EACH (thread, model->threads)
        OG_PUSH(dag->threads, *thread);
}

OG_COMPARATOR(compare_join_points, og_join_point, OG_ASCENDING(call), OG_ASCENDING(point))

/* Most points of MPI calls have no link. Returns how many points have one. */
static uint32_t list_linked_points(og_builder *self)
{
    const og_numbered_set points = self->linked_points = og_numbered_set_new(self->point_count);
    OG_EACH_LINK (link, self) {
        if (link->is_from_point)
            og_numbered_set_add(&points, link->from);
        if (link->is_to_point)
            og_numbered_set_add(&points, link->to);
    }
    OG_EACH (join_point, self->model->join_points)
        og_numbered_set_add(&points, join_point->point);
    return og_numbered_set_finish(&points);
}

/* Works out what the walk needs to know in advance. */
static void prepare_walk(og_builder *self)
{
    const og_model *model = self->model;
    self->point_count = (uint32_t)OG_MAX(model->point_kinds.count, 1U);
    OG_EACH (task, model->tasks)
        self->has_unstarted_tasks |= !task->is_started;
    og_derive_dependences(self);
    OG_SORT(self->dependence_sets, compare_sets);
    if (og_run_any(self->dag, model->links.count || self->links.count)) {
        self->first_nodes = og_alloc_none(model->tasks.count);
        self->last_nodes = og_alloc_none(model->tasks.count);
        self->point_nodes = og_alloc_none(list_linked_points(self));
    }
    self->has_join_point = og_bitset_new(self->point_count);
    OG_EACH (each, model->join_points) {
        og_bitset_add(self->has_join_point, each->call);
        OG_PUSH(self->join_points, *each);
    }
    OG_SORT(self->join_points, compare_join_points);
    self->barriers = og_alloc(model->teams.count, sizeof *self->barriers);
    for (size_t i = 0; i < model->teams.count; i++) {
        const og_team *team = &model->teams.items[i];
        self->barriers[i] = team->barriers;
        if (self->has_edits && team->barriers)
            self->barriers[i] = og_count_barriers(model, team, &self->dag->edits);
    }
}

/* `settings` has the fields up to `windows`. */
static og_builder *add_nodes(const og_builder *settings, const og_edits *edits)
{
    og_builder *self = memcpy(og_alloc(1, sizeof *self), settings, sizeof *self);
    const og_model *model = self->model;
    og_dag *dag = self->dag;
    *dag = (og_dag){model,
                    .focus = self->request.focus,
                    .shard = {model->analysers, .processes = model->outline.own_processes},
                    .lacks_links = model->lacks_links,
                    .lacks_waits = model->lacks_waits,
                    .has_pthreads = model->has_pthreads,
                    .has_child_processes = model->has_child_processes,
                    .shares_cores = !og_has_ranks(model),
                    .is_narrowed = og_is_narrowed(&self->request.focus),
                    .axis = model->axis,
                    .usage = {.messages = model->messages, .collectives = model->collectives},
                    .names = model->names};
    og_add_edits(&dag->edits, edits);
    self->has_edits = og_has_edits(edits);
    if (self->request.times)
        *self->timeline = (og_timeline){.model = model};
    add_processes(dag, model);
    prepare_walk(self);
    if (!self->skips_stops)
        og_list_stops(self);
    walk_all(self);
    return self;
}

static void add_links(og_builder *self, og_diagnosis *diagnosis)
{
    og_spill_evict(&self->model->spill);
    og_link_and_sort(self, diagnosis);
    og_complete_shard(self->dag);
    og_judge_stops(self);
    og_spill_evict(&self->model->spill);
    OG_FREE(self->links.items, self->join_points.items, self->first_nodes, self->last_nodes,
            self->point_nodes, self->linked_points.words, self);
    og_return_memory();
}

/* The first DAG of the run has reported any cycles. */
static void build_quietly(const og_builder *settings, const og_edits *edits)
{
    og_diagnosis known = {0};
    add_links(add_nodes(settings, edits), &known);
    og_diagnosis_free(&known);
}

og_builder *og_add_nodes(og_dag *dag, og_timeline *timeline, const og_model *model,
                         const og_build_request *request)
{
    return add_nodes(&(og_builder){dag, model, timeline, .request = *request}, &(og_edits){0});
}

void og_add_links(og_builder *builder, og_diagnosis *diagnosis)
{
    og_dag *dag = builder->dag;
    og_builder again = {dag, builder->model, builder->timeline, .request = builder->request};
    add_links(builder, diagnosis);
    if (!og_needs_windows(&dag->focus) || diagnosis->is_beyond_analysers)
        return;
    /* That DAG has only found out when the chosen task or phase runs. */
    og_windows windows = dag->windows;
    og_share_windows(&windows, dag->model);
    dag->windows = (og_windows){0};
    og_dag_free(dag);
    again.windows = &windows;
    build_quietly(&again, &(og_edits){0});
    free(windows.items);
}

og_dag og_edit_dag(const og_dag *dag, const og_edits *edits)
{
    og_edits all = {0};
    og_add_edits(&all, &dag->edits);
    if (og_is_shard(dag))
        og_add_edits_of_shard(&all, dag, edits);
    else
        og_add_edits(&all, edits);
    og_dag edited;
    build_quietly(&(og_builder){&edited, dag->model, .request.focus = dag->focus,
                                .windows = og_needs_windows(&dag->focus) ? &dag->windows : NULL,
                                .skips_stops = true},
                  &all);
    og_edits_free(&all);
    edited.usage = dag->usage;
    /* The run has stopped where it has, whatever is supposed. */
    edited.verdict = (og_stop_verdict){dag->verdict.kind, .process = dag->verdict.process};
    OG_EACH (stop, dag->stops)
        OG_PUSH(edited.stops, *stop);
    OG_EACH (stop, dag->verdict.cycle)
        OG_PUSH(edited.verdict.cycle, *stop);
    return edited;
}
