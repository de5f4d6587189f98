/* Chrome's trace events, which Perfetto opens. */
#include "analysis/timeline/tracks.h"
#include "base/containers/bitset.h"
#include "base/text.h"
#include "format/format.h"
#include "view/labels.h"

typedef struct {
    og_writer *out;
    const og_dag *dag;
    const og_timeline *timeline;
    const og_choice *choice;
    og_bitset *is_named; /* by thread */
    og_writer name;
    uint64_t events, arrows;
    og_departures departures;
    og_tracks tracks;
} exporter;

typedef void slice_taker(exporter *self, uint32_t task, const og_slice *slice);
typedef void arrow_taker(exporter *self, og_edge_kind kind, const og_arrow *arrow);

static void put_microseconds(og_writer *out, const char *key, uint64_t ns)
{
    const char decimals[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
                             (char)('0' + ns % 10)};
    og_put_number_after(out, key, ns / 1000);
    og_put_bytes(out, decimals, sizeof decimals);
}

/* Ids start at 1, since Perfetto takes thread 0 to be the kernel's idle task. */
static void begin_event(exporter *self, const char *phase, uint32_t thread)
{
    if (self->events++)
        og_put(self->out, ",");
    og_put(self->out, "\n{\"ph\":\"");
    og_put(self->out, phase);
    og_put_number_after(self->out, "\",\"pid\":", self->dag->threads.items[thread].process + 1ULL);
    og_put_number_after(self->out, ",\"tid\":", thread + 1ULL);
}

static void name_track(exporter *self, uint32_t index)
{
    if (og_bitset_has(self->is_named, index))
        return;
    og_bitset_add(self->is_named, index);
    const og_thread *thread = &self->dag->threads.items[index];
    begin_event(self, "M", index);
    og_put(self->out, ",\"name\":\"process_name\",\"args\":{\"name\":\"");
    const char *command = og_command_of(self->dag, thread->process);
    if (command) {
        og_put_text(self->out, command, OG_TEXT_JSON);
        og_put(self->out, ", ");
    }
    og_put_format(self->out, "process %u\"}}", thread->process);
    begin_event(self, "M", index);
    og_put(self->out, ",\"name\":\"thread_name\",\"args\":{\"name\":\"");
    og_put_thread(self->out, thread);
    og_put(self->out, "\"}}");
}

static const char *name_of(exporter *self, const og_task *task)
{
    const og_names *names = &self->dag->names;
    const uint32_t label = og_site_at(names, task->site).label;
    self->name.count = 0;
    if (task->type == OG_TASK_INITIAL && og_command_of(self->dag, task->process))
        return og_command_of(self->dag, task->process);
    if (!og_task_types[task->type].is_requested && !og_task_types[task->type].has_construct)
        og_put_format(&self->name, "%s task", og_task_types[task->type].name);
    else if (label != OG_NONE)
        return og_string_at(&names->strings, label);
    else
        og_put_construct_name(&self->name, names, task->site);
    return og_writer_text(&self->name);
}

static const char *name_of_wait(exporter *self, const og_slice *slice)
{
    self->name.count = 0;
    og_put_wait_name(&self->name, &self->dag->names, slice);
    return og_writer_text(&self->name);
}

static void put_slice_event(exporter *self, const og_task *task, const og_slice *slice)
{
    name_track(self, slice->thread);
    begin_event(self, "X", slice->thread);
    put_microseconds(self->out, ",\"ts\":", slice->start_ns);
    /* The duration is written a tenth of a nanosecond short. A reader that adds ts and dur in
     * doubles, as speedscope does, could otherwise pass the start of the next slice, and would nest
     * the two. */
    put_microseconds(self->out, ",\"dur\":", og_saturating_sub(slice->end_ns - slice->start_ns, 1));
    og_put(self->out, "9");
    og_put(self->out, slice->wait ? ",\"cat\":\"wait\"" : ",\"cat\":\"work\"");
    const char *name = slice->wait ? name_of_wait(self, slice) : name_of(self, task);
    og_put_text_after(self->out, ",\"name\":\"", name, OG_TEXT_JSON);
    og_put_number_after(self->out, "\",\"args\":{\"task\":\"", task->id);
    og_put(self->out, "\"}}");
}

static void put_slice(exporter *self, uint32_t index, const og_slice *slice)
{
    const og_task task = og_task_at(self->dag, index);
    const og_track_slice *shown =
        og_slice_around(&self->tracks, (og_instant){slice->start_ns, slice->thread});
    og_slice piece = *slice;
    if (shown && shown->is_split && shown->task == index) {
        piece.end_ns--;
        put_slice_event(self, &task, &piece);
        piece.start_ns = piece.end_ns++;
    }
    put_slice_event(self, &task, &piece);
}

static void add_to_track(exporter *self, uint32_t task, const og_slice *slice)
{
    OG_PUSH(self->tracks.by_thread[slice->thread],
            (og_track_slice){slice->start_ns, slice->end_ns, .task = task});
}

/* The tasks whose first node is selected. */
static og_bitset *find_chosen_tasks(const exporter *self)
{
    const og_forest *forest = &self->dag->forest;
    og_bitset *chosen = og_bitset_new(og_task_count(self->dag));
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        if (og_node_kinds[og_kind_of(forest, node)].begins_task && og_is_chosen(self->choice, node))
            og_bitset_add(chosen, og_get(&forest->task, node));
    return chosen;
}

/* Calls `take` for each selected slice. If a task begins outside the selected phase, only its
 * slices inside that phase count. */
static void each_slice(exporter *self, slice_taker *take)
{
    const og_choice *choice = self->choice;
    og_bitset *chosen = find_chosen_tasks(self);
    for (uint32_t index = choice->tasks.first; index < choice->tasks.end && !self->out->error;
         index++) {
        const uint32_t model_task = og_get_index(&self->timeline->model_task, index);
        og_slice_reader in = og_slices_of(self->dag, self->timeline, model_task);
        for (og_slice slice; og_next_slice(&in, &slice);) {
            if (!choice->phase || og_bitset_has(chosen, index) ||
                strcmp(og_string_at(&self->dag->names.strings, slice.phase), choice->phase) == 0)
                take(self, index, &slice);
        }
    }
    free(chosen);
}

static void put_arrow_end(exporter *self, og_edge_kind kind, const char *time_key, uint64_t ns)
{
    put_microseconds(self->out, time_key, ns);
    og_put_number_after(self->out, ",\"id\":", self->arrows);
    og_put(self->out, ",\"cat\":\"edge\",\"name\":\"");
    og_put(self->out, og_edge_kinds[kind].name);
    og_put(self->out, "\"}");
}

static void put_arrow(exporter *self, og_edge_kind kind, const og_arrow *arrow)
{
    self->arrows++;
    begin_event(self, "s", arrow->from.thread);
    put_arrow_end(self, kind, ",\"ts\":", arrow->from.ns);
    begin_event(self, "f", arrow->to.thread);
    put_arrow_end(self, kind, ",\"bp\":\"e\",\"ts\":", arrow->to.ns);
}

/* Perfetto binds an arrow to the slice around it, so an arrow at a slice's end is moved just
 * inside. */
static void aim_arrow(exporter *self, const og_edge *edge, og_instant from, arrow_taker *take)
{
    const og_forest *forest = &self->dag->forest;
    const og_node_kind target = og_kind_of(forest, edge->to);
    const bool is_to_start = og_node_kinds[target].begins_task;
    og_moment moment = og_moment_of(self->timeline, edge->to);
    if (is_to_start)
        moment = og_start_of(self->timeline, og_model_task_of(self->dag, self->timeline, edge->to));
    og_instant to = og_instant_of(self->dag, moment);
    /* The parent of an undeferred task resumes where and when that task ends. */
    if (target == OG_NODE_RESUME)
        to = from;
    if (from.thread == OG_NONE || to.thread == OG_NONE)
        return;
    og_arrow arrow = {from, to, .ends_wait = !is_to_start && target != OG_NODE_RESUME};
    if (og_leaves_at_end(self->dag, edge) && arrow.from.ns)
        arrow.from.ns--;
    if (arrow.ends_wait && !arrow.to.ns)
        return;
    if (arrow.ends_wait)
        arrow.to.ns--;
    if (og_aim_arrow(&self->tracks, &arrow) && take)
        take(self, edge->kind, &arrow);
}

/* Not every edge stands for something that the trace shows. */
static bool has_arrow(const exporter *self, const og_edge *edge)
{
    const og_dag *dag = self->dag;
    const og_task_type source = og_type_of(dag, og_get_index(&dag->forest.task, edge->from));
    const bool is_to_device = og_kind_of(&dag->forest, edge->to) == OG_NODE_DEVICE;
    if (edge->kind == OG_EDGE_CONTINUE || (source == OG_TASK_DEVICE && is_to_device))
        return false;
    if (dag->lacks_waits)
        return edge->kind == OG_EDGE_SPAWN && source != OG_TASK_INITIAL;
    if (!is_to_device)
        return true;
    const og_moment launch =
        self->departures.creations[og_model_task_of(dag, self->timeline, edge->to)];
    return launch.thread != OG_NONE && !dag->threads.items[launch.thread].is_stream;
}

static void aim_arrows_from(exporter *self, uint32_t node, arrow_taker *take)
{
    og_moment ending = {0, OG_NONE};
    og_edges out = og_edges_from(self->dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (!has_arrow(self, &edge) || !og_is_chosen(self->choice, edge.to))
            continue;
        if (!og_leaves_at_end(self->dag, &edge)) {
            aim_arrow(self, &edge, og_departure_of(&self->departures, &edge), take);
        } else {
            if (ending.thread == OG_NONE)
                ending = og_ending_at(&self->departures.endings, node);
            aim_arrow(self, &edge, og_instant_of(self->dag, ending), take);
        }
    }
}

/* `take` may be NULL. */
static void aim_arrows(exporter *self, arrow_taker *take)
{
    for (uint32_t node = 0; node < og_node_count(&self->dag->forest) && !self->out->error; node++)
        if (og_is_chosen(self->choice, node))
            aim_arrows_from(self, node, take);
}

static og_draw_status write_perfetto(og_writer *out, const og_document *document)
{
    const og_dag *dag = document->choice->dag;
    exporter self = {out,
                     dag,
                     document->timeline,
                     document->choice,
                     og_bitset_new(dag->threads.count),
                     .departures = og_departures_of(dag, document->timeline),
                     .tracks = og_tracks_new(dag->threads.count)};
    each_slice(&self, add_to_track);
    og_tracks_sort(&self.tracks);
    /* Arrows may split slices, which must be known before any slice is written. */
    aim_arrows(&self, NULL);
    og_put(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    each_slice(&self, put_slice);
    aim_arrows(&self, put_arrow);
    og_put(out, "\n]}\n");
    og_writer_finish(&self.name);
    og_departures_free(&self.departures);
    og_tracks_free(&self.tracks);
    free(self.is_named);
    return OG_DRAWN;
}

const og_output_format og_perfetto_format = {"perfetto", "perfetto.json", OG_SHOWS_TIMELINE,
                                             .write = write_perfetto};
