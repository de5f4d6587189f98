/* The nth collective that the members start on a communicator is one instance. Its links are those
 * that its data forces, and linear in its members. */
#include "base/containers/counting_sort.h"
#include "model/mpi/matching.h"

#include <otf2/OTF2_Events.h>

typedef enum {
    ALL_TO_ALL,
    FROM_ROOT,
    TO_ROOT,
    FROM_LOWER_RANKS
} data_flow;

typedef struct {
    uint32_t instance, process, position;
    uint32_t start, end; /* points; 0 where it gives nothing, or gets nothing */
    uint32_t meeting;    /* a point for the node in which others may meet it */
    uint8_t side;
} member;

typedef struct {
    uint64_t key;        /* the same for all analysers */
    uint32_t site, size; /* as its first member has them */
    uint8_t operation;
    bool is_inter, is_disputed;
} instance;

typedef struct {
    og_indices instances;
    uint32_t process, started; /* the last to use it, and how many that has started */
} series;

struct og_collectives {
    og_id_map numbers; /* of the series, by communicator */
    OG_ARRAY(series) series;
    OG_ARRAY(instance) instances;
    OG_ARRAY(member) members;
};

og_collectives *og_collectives_new(void)
{
    return og_alloc(1, sizeof(og_collectives));
}

static data_flow flow_of(uint32_t operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return FROM_ROOT;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return TO_ROOT;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return FROM_LOWER_RANKS;
    default:
        return ALL_TO_ALL;
    }
}

static bool makes_handle(uint32_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ||
           operation == OTF2_COLLECTIVE_OP_ALLOCATE ||
           operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE;
}

static uint32_t next_instance(og_collectives *self, uint32_t process, const og_operation *operation,
                              const og_membership *own)
{
    const uint32_t number = og_id_map_number(&self->numbers, own->key);
    if (number >= self->series.count)
        OG_PUSH(self->series, (series){.process = process});
    series *on_comm = &self->series.items[number];
    if (on_comm->process != process)
        *on_comm = (series){on_comm->instances, process, 0};
    if (on_comm->started >= on_comm->instances.count) {
        OG_PUSH(on_comm->instances, (uint32_t)self->instances.count);
        OG_PUSH(self->instances,
                (instance){og_hash(own->key, on_comm->started), operation->site, own->size,
                           (uint8_t)operation->tag, own->is_inter, false});
    }
    const uint32_t index = on_comm->instances.items[on_comm->started++];
    self->instances.items[index].is_disputed |=
        self->instances.items[index].operation != operation->tag;
    return index;
}

/* A blocking call gets one node: at its end if it waits there, and else at its start. */
void og_add_collective(og_collectives *collectives, og_matching *matching,
                       const og_operation *operation, const og_membership *own)
{
    const data_flow flow = flow_of(operation->tag);
    const bool is_root = operation->peer == OTF2_COLLECTIVE_ROOT_SELF ||
                         (!own->is_inter && operation->peer == own->rank);
    const bool is_bystander = operation->peer == OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    member added = {next_instance(collectives, matching->process, operation, own),
                    matching->process,
                    own->position,
                    operation->start,
                    operation->end,
                    og_add_point(matching->model),
                    own->side};
    if (is_bystander || (flow == FROM_ROOT && !is_root) || (flow == TO_ROOT && is_root))
        added.start = 0;
    if (is_bystander || (flow == FROM_ROOT && is_root) || (flow == TO_ROOT && !is_root))
        added.end = 0;
    og_need_node(matching->model, added.end, OG_NODE_COLLECTIVE);
    if (!operation->is_blocking || !added.end)
        og_need_node(matching->model, operation->start, OG_NODE_COLLECTIVE);
    OG_PUSH(collectives->members, added);
}

static og_global_point start_of(const member *each)
{
    return (og_global_point){each->process, each->start};
}

static og_global_point end_of(const member *each)
{
    return (og_global_point){each->process, each->end};
}

static og_global_point add_join_point(og_matching *matching, const member *host)
{
    const og_global_point meeting = {host->process, host->meeting};
    og_order_join_point(matching, meeting, host->start);
    return meeting;
}

/* Those who would wait may be missing from the trace, or never have got that far. */
static const member *last_to_wait(const member *first, const member *end, uint8_t side)
{
    const member *last = NULL;
    for (const member *each = first; each < end; each++)
        if (each->side == side && each->end)
            last = each;
    return last;
}

static void link_through_join_point(og_matching *matching, const member *first, const member *end,
                                    uint8_t giving_side, uint8_t getting_side)
{
    if (!last_to_wait(first, end, getting_side))
        return;
    og_global_point meeting = {0};
    for (const member *each = first; each < end; each++) {
        if (each->side != giving_side || !each->start)
            continue;
        if (!meeting.point)
            meeting = add_join_point(matching, each);
        og_order_link(matching, start_of(each), meeting, OG_EDGE_ARRIVE, OG_BY_JOIN_POINT);
    }
    for (const member *each = first; each < end; each++)
        if (each->side == getting_side)
            og_order_link(matching, meeting, end_of(each), OG_EDGE_COLLECTIVE, OG_BY_SOURCE);
}

/* Returns false if several claim to be the root. */
static bool link_with_root(og_matching *matching, const member *first, const member *end,
                           data_flow flow)
{
    const member *root = NULL;
    for (const member *each = first; each < end; each++) {
        const bool is_root = (flow == FROM_ROOT && each->start) || (flow == TO_ROOT && each->end);
        if (is_root && root)
            return false;
        if (is_root)
            root = each;
    }
    for (const member *each = first; root && each < end; each++) {
        if (flow == FROM_ROOT)
            og_order_link(matching, start_of(root), end_of(each), OG_EDGE_ARRIVE, OG_BY_SOURCE);
        else
            og_order_link(matching, start_of(each), end_of(root), OG_EDGE_ARRIVE, OG_BY_CALL);
    }
    return true;
}

static int compare_positions(const void *left, const void *right)
{
    return OG_COMPARE(((const member *)left)->position, ((const member *)right)->position);
}

/* Each meeting stands for a member and all below it. */
static void link_in_order(og_matching *matching, member *first, const member *end)
{
    og_sort(first, (size_t)(end - first), sizeof *first, compare_positions);
    const member *last = last_to_wait(first, end, 0);
    og_global_point below = {0};
    for (const member *each = first; last && each <= last; each++) {
        og_order_link(matching, below, end_of(each), OG_EDGE_COLLECTIVE, OG_ALONE);
        if (each == last || !each->start)
            continue;
        const og_global_point meeting = add_join_point(matching, each);
        og_order_link(matching, start_of(each), meeting, OG_EDGE_ARRIVE, OG_ALONE);
        og_order_link(matching, below, meeting, OG_EDGE_COLLECTIVE, OG_ALONE);
        below = meeting;
    }
}

static bool link_members(og_matching *matching, const instance *of, member *first,
                         const member *end)
{
    const data_flow flow = flow_of(of->operation);
    if (flow == FROM_ROOT || flow == TO_ROOT)
        return link_with_root(matching, first, end, flow);
    if (flow == FROM_LOWER_RANKS) {
        link_in_order(matching, first, end);
    } else if (of->is_inter) {
        link_through_join_point(matching, first, end, 0, 1);
        link_through_join_point(matching, first, end, 1, 0);
    } else if (end - first > 1) {
        link_through_join_point(matching, first, end, 0, 0);
    }
    return true;
}

static void finish_instance(og_matching *matching, const instance *of, member *first,
                            const member *end)
{
    const og_global_point spot = {first->process, first->meeting};
    const size_t count = (size_t)(end - first);
    if (of->is_disputed || !link_members(matching, of, first, end)) {
        og_note_mismatch(&matching->mismatches, spot, of->site,
                         "the ranks disagree on what this collective is");
        return;
    }
    for (const member *each = first; each < end; each++)
        og_connect_processes(matching->model, spot.process, each->process);
    if (count != of->size)
        og_note_mismatch(&matching->mismatches, spot, of->site,
                         "this collective has %zu of its %u members", count, of->size);
    else if (!makes_handle(of->operation))
        matching->model->collectives++;
}

typedef struct {
    instance of;
    member member;
} letter;

/* Frees the collectives, and returns the instances that this analyser is to link, whole. */
static og_collectives *deal_out(og_collectives *collectives, const og_analysers *analysers)
{
    og_exchange exchange = og_exchange_new(analysers);
    OG_EACH (each, collectives->members) {
        const letter posted = {collectives->instances.items[each->instance], *each};
        og_exchange_put(&exchange, (uint32_t)(posted.of.key % analysers->count), &posted,
                        sizeof posted);
    }
    og_collectives_free(collectives);
    og_exchange_run(&exchange, false);
    og_collectives *come = og_collectives_new();
    og_id_map numbers = {0};
    for (letter each; og_exchange_next(&exchange, &each, sizeof each);) {
        each.member.instance = og_id_map_number(&numbers, each.of.key);
        if (each.member.instance >= come->instances.count)
            OG_PUSH(come->instances, each.of);
        instance *known = &come->instances.items[each.member.instance];
        known->is_disputed |= each.of.is_disputed || each.of.operation != known->operation;
        OG_PUSH(come->members, each.member);
    }
    og_id_map_free(&numbers);
    og_exchange_free(&exchange);
    return come;
}

void og_finish_collectives(og_collectives *collectives, og_matching *matching)
{
    if (matching->model->analysers)
        collectives = deal_out(collectives, matching->model->analysers);
    const og_counting_sort by_instance = og_counting_sort_new(collectives->instances.count);
    OG_EACH (each, collectives->members)
        og_count_key(&by_instance, each->instance);
    member *sorted = og_alloc(og_start_placing(&by_instance), sizeof *sorted);
    OG_EACH (each, collectives->members)
        sorted[og_place_key(&by_instance, each->instance)] = *each;
    og_begin_orders(matching);
    for (size_t i = 0; i < collectives->instances.count; i++)
        finish_instance(matching, &collectives->instances.items[i], sorted + by_instance.first[i],
                        sorted + by_instance.first[i + 1]);
    free(sorted);
    free(by_instance.first);
    og_collectives_free(collectives);
    og_end_orders(matching);
}

void og_collectives_free(og_collectives *collectives)
{
    OG_EACH (each, collectives->series)
        free(each->instances.items);
    og_id_map_free(&collectives->numbers);
    free(collectives->series.items);
    free(collectives->instances.items);
    free(collectives->members.items);
    free(collectives);
}
