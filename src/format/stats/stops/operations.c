#include "format/stats/stops/operations.h"

enum {
    MAX_RUNS_NAMED = 8,
    MAX_OPERATIONS_NAMED = 4,
    MAX_NAME_LENGTH = 96
};

/* How many of the processes from `first` on are named together: one, or three and more whose ranks
 * are equally far apart. */
static size_t length_of_run(const og_dag *dag, const og_indices *processes, size_t first,
                            uint32_t *step)
{
    const uint32_t *at = processes->items + first;
    size_t length = 1;
    for (; first + length < processes->count; length++) {
        const uint32_t next = og_rank_of(dag, at[length]) - og_rank_of(dag, at[length - 1]);
        if (!next || next > INT32_MAX || (length > 1 && next != *step))
            break;
        *step = next;
    }
    return length >= (*step == 1 ? 3U : 5U) ? length : 1;
}

void og_put_ranks(og_writer *out, const og_dag *dag, const og_indices *processes)
{
    og_put_format(out, "rank%s ", og_plural(processes->count));
    size_t next = 0;
    for (size_t runs = 0; next < processes->count && runs < MAX_RUNS_NAMED; runs++) {
        uint32_t step = 0;
        const size_t length = length_of_run(dag, processes, next, &step);
        if (next)
            og_put(out, next + length == processes->count ? " and " : ", ");
        og_put_number(out, og_rank_of(dag, processes->items[next]));
        next += length;
        if (length > 1)
            og_put_number_after(out, " to ", og_rank_of(dag, processes->items[next - 1]));
        if (length > 1 && step > 1)
            og_put_number_after(out, " in steps of ", step);
    }
    if (next < processes->count)
        og_put_format(out, " and %s more", og_grouped(processes->count - next).text);
}

void og_put_ranks_json(og_json *json, const char *key, const og_dag *dag,
                       const og_indices *processes, size_t max)
{
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_MIN(processes->count, max); i++)
        og_json_number(json, NULL, og_rank_of(dag, processes->items[i]));
    og_json_close(json, ']');
}

static const og_open_operation *operation_at(const og_dag *dag, uint32_t index)
{
    return &dag->model->standstill.operations.items[index];
}

static const og_open_communicator *communicator_of(const og_dag *dag, const og_open_operation *of)
{
    return &dag->model->standstill.communicators.items[of->communicator];
}

static void put_communicator(og_writer *out, const og_open_communicator *named, og_detail detail)
{
    if (named->is_world) {
        og_put(out, "MPI_COMM_WORLD");
        return;
    }
    og_put_shortened(out, og_text_or(named->name, "a communicator"), MAX_NAME_LENGTH);
    if (detail == OG_OUTLINE)
        return;
    og_put(out, " (");
    if (named->namesake && detail == OG_EXACT)
        og_put_format(out, "#%u, ", named->namesake);
    og_put_counted(out, "", named->size, "rank");
    og_put(out, ")");
}

static void put_on(og_writer *out, const og_wording *how, const og_open_operation *of)
{
    if (of->communicator == OG_NONE)
        return;
    og_put(out, " on ");
    put_communicator(out, communicator_of(how->dag, of), how->detail);
}

static void put_peer(og_writer *out, const og_wording *how, const og_stop *stop, uint32_t index)
{
    const og_dag *dag = how->dag;
    const og_open_operation *of = operation_at(dag, index);
    const bool is_in_world = of->communicator == OG_NONE || communicator_of(dag, of)->is_world;
    if (of->rank == OG_NONE) {
        og_put(out, "any rank");
    } else if (how->detail == OG_OUTLINE) {
        og_put(out, "a rank");
    } else if (of->process == OG_NONE) {
        og_put_format(out, "rank %u%s", of->rank, is_in_world ? "" : " of that communicator");
    } else if (how->detail == OG_PATTERN && how->relations[index].is_peer_relative) {
        const int64_t offset =
            (int64_t)og_rank_of(dag, of->process) - og_rank_of(dag, stop->process);
        if (offset)
            og_put_format(out, "the rank %u %s it", (uint32_t)llabs(offset),
                          offset > 0 ? "above" : "below");
        else
            og_put(out, "itself");
    } else {
        og_put_number_after(out, "rank ", og_rank_of(dag, of->process));
        if (how->detail == OG_EXACT && of->rank != og_rank_of(dag, of->process))
            og_put_format(out, " (%u in that communicator)", of->rank);
    }
}

static void put_tag(og_writer *out, const og_wording *how, uint32_t index)
{
    const uint32_t tag = operation_at(how->dag, index)->tag;
    if (how->detail == OG_OUTLINE)
        return;
    if (tag == OG_NONE)
        og_put(out, " with any tag");
    else if (how->detail == OG_PATTERN && how->relations[index].is_tag_own_rank)
        og_put(out, " with its own rank as the tag");
    else if (how->detail == OG_PATTERN && how->relations[index].is_tag_peer)
        og_put(out, " with that rank as the tag");
    else
        og_put_number_after(out, " with tag ", tag);
}

static void put_absence(og_writer *out, const og_wording *how, const og_open_operation *of)
{
    const og_absence *absent = &how->dag->model->standstill.absences.items[of->absence];
    uint32_t unseen = absent->unseen;
    if (how->detail == OG_OUTLINE) {
        og_put(out, "other ranks");
    } else if (absent->processes.count) {
        og_put_ranks(out, how->dag, &absent->processes);
    } else if (absent->first_unseen != OG_NONE) {
        const bool is_in_world =
            of->communicator == OG_NONE || communicator_of(how->dag, of)->is_world;
        og_put_format(out, "rank %u%s", absent->first_unseen,
                      is_in_world ? "" : " of that communicator");
        unseen--;
    } else {
        og_put_counted(out, "", unseen, "rank");
        unseen = 0;
    }
    if (unseen && how->detail != OG_OUTLINE)
        og_put_format(out, " and %s more", og_grouped(unseen).text);
}

static bool is_complete_collective(const og_dag *dag, const og_open_operation *of)
{
    if (of->absence == OG_NONE)
        return false;
    const og_absence *absent = &dag->model->standstill.absences.items[of->absence];
    return !absent->processes.count && !absent->unseen;
}

static void put_need(og_writer *out, const og_wording *how, const og_stop *stop, uint32_t index)
{
    const og_open_operation *of = operation_at(how->dag, index);
    og_put(out, of->kind == OG_OPEN_RECEIVE ? " for a message from " : " for ");
    if (is_complete_collective(how->dag, of))
        og_put(out, "the collective to end");
    else if (of->absence != OG_NONE)
        put_absence(out, how, of);
    else
        put_peer(out, how, stop, index);
    if (of->kind == OG_OPEN_SEND)
        og_put(out, " to receive a message");
    if (of->kind != OG_OPEN_COLLECTIVE)
        put_tag(out, how, index);
}

/* The stop's operations whose roles lie from `first` to `last`. */
static og_range with_roles(const og_dag *dag, const og_stop *stop, og_open_role first,
                           og_open_role last)
{
    og_range found = stop->operations;
    while (found.first < found.end && operation_at(dag, found.first)->role < first)
        found.first++;
    while (found.first < found.end && operation_at(dag, found.end - 1)->role > last)
        found.end--;
    return found;
}

/* A communicator is named where it changes. An outline has only the first operation. */
static void put_needs(og_writer *out, const og_wording *how, const og_stop *stop, og_range all)
{
    const og_open_operation *first = operation_at(how->dag, all.first);
    if (how->detail == OG_OUTLINE)
        all.end = all.first + 1;
    const uint32_t end = all.first + OG_MIN(all.end - all.first, (uint32_t)MAX_OPERATIONS_NAMED);
    const char *conjunction = first->role == OG_ANY_AWAITED ? ", or" : ", and";
    for (uint32_t i = all.first; i < end; i++) {
        const og_open_operation *of = operation_at(how->dag, i);
        if (i > all.first)
            og_put(out, conjunction);
        if (i == all.first || of->communicator != of[-1].communicator)
            put_on(out, how, of);
        put_need(out, how, stop, i);
    }
    if (end < all.end)
        og_put_format(out, "%s for %s more", conjunction, og_grouped(all.end - end).text);
}

void og_put_awaited_operations(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_range awaited = with_roles(how->dag, stop, OG_ALL_AWAITED, OG_ANY_AWAITED);
    if (awaited.first < awaited.end)
        put_needs(out, how, stop, awaited);
}

static bool share_communicator(const og_dag *dag, og_range all)
{
    for (uint32_t i = all.first; i < all.end; i++)
        if (operation_at(dag, i)->communicator != operation_at(dag, all.first)->communicator)
            return false;
    return true;
}

void og_put_other_operations(og_writer *out, const og_wording *how, const og_stop *stop)
{
    const og_range posted = with_roles(how->dag, stop, OG_ONLY_POSTED, OG_ONLY_POSTED);
    const og_range stray = with_roles(how->dag, stop, OG_NOT_RECEIVED, OG_NOT_RECEIVED);
    if (posted.first < posted.end) {
        og_put(out, og_one_or_many(posted.end - posted.first, "; it has a request open",
                                   "; it has requests open"));
        put_needs(out, how, stop, posted);
    }
    if (stray.first < stray.end) {
        og_put(out, "; but ");
        put_peer(out, how, stop, stray.first);
        og_put(out, " has sent it a message");
        put_tag(out, how, stray.first);
        if (!share_communicator(how->dag, stop->operations))
            put_on(out, how, operation_at(how->dag, stray.first));
    }
}

static void put_operation_json(og_json *json, const og_dag *dag, const og_open_operation *of,
                               size_t max)
{
    static const char *const kinds[] = {"receive", "send", "collective"};
    og_json_open(json, NULL, '{');
    og_json_text(json, "kind", kinds[of->kind]);
    og_writer name = {0};
    if (of->communicator != OG_NONE)
        put_communicator(&name, communicator_of(dag, of), OG_EXACT);
    og_json_text(json, "communicator", name.count ? og_writer_text(&name) : "MPI_COMM_WORLD");
    og_writer_finish(&name);
    if (of->process != OG_NONE)
        og_json_number(json, "peer", og_rank_of(dag, of->process));
    if (of->rank != OG_NONE)
        og_json_number(json, "peer_in_communicator", of->rank);
    if (of->tag != OG_NONE)
        og_json_number(json, "tag", of->tag);
    if (of->absence != OG_NONE) {
        const og_absence *absent = &dag->model->standstill.absences.items[of->absence];
        og_json_number(json, "missing", absent->processes.count + absent->unseen);
        og_put_ranks_json(json, "missing_ranks", dag, &absent->processes, max);
    }
    og_json_close(json, '}');
}

void og_put_operations_json(og_json *json, const og_dag *dag, const og_stop *stop, size_t max)
{
    const struct {
        const char *key;
        og_range all;
    } lists[] = {{"awaits", with_roles(dag, stop, OG_ALL_AWAITED, OG_ANY_AWAITED)},
                 {"open_requests", with_roles(dag, stop, OG_ONLY_POSTED, OG_ONLY_POSTED)},
                 {"not_received", with_roles(dag, stop, OG_NOT_RECEIVED, OG_NOT_RECEIVED)}};
    for (size_t i = 0; i < OG_COUNT(lists); i++) {
        const og_range all = lists[i].all;
        if (all.first == all.end)
            continue;
        og_json_open(json, lists[i].key, '[');
        for (uint32_t at = all.first; at < all.end && at - all.first < max; at++)
            put_operation_json(json, dag, operation_at(dag, at), max);
        og_json_close(json, ']');
    }
}
