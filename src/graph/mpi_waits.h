/* The parts of MPI calls that are no transfer, as model/call_parts.h defines them. A DAG has those
 * of its own shard's processes, within its focus, if its run was loaded for statistics. */
#pragma once

#include "graph/whole_run.h"

/* One end of a wait. */
typedef struct {
    uint32_t process, site;
    uint32_t point; /* as in og_partner_call */
} og_call;

typedef struct {
    uint64_t ns;
    uint64_t from; /* in the ticks of its process, whatever the focus */
    uint32_t process, site;
    uint32_t node;    /* that the wait lies in or, if the call has nodes, before; or OG_NONE */
    uint32_t partner; /* the process that it is for; OG_NONE for nobody */
    og_call cause;    /* the call that it is for, even where the clocks cannot vouch for that */
    uint32_t point;
    og_call_part_kind kind;
    bool has_edge, is_out_of_order;
} og_mpi_wait;

/* The site that the shard of a process has under this number in its model. */
static OG_INLINE uint32_t og_site_in_run(const og_dag *dag, uint32_t process, uint32_t site)
{
    if (!og_is_shard(dag) || site == OG_NONE)
        return site;
    const uint32_t shard = dag->model->processes.items[process].shard;
    return dag->shard.sites.items[dag->shard.first_sites.items[shard] + site];
}

static OG_INLINE og_call og_call_in_run(const og_dag *dag, og_partner_call call)
{
    return (og_call){call.process, og_site_in_run(dag, call.process, call.site), call.point};
}

static inline size_t og_mpi_wait_count(const og_dag *dag)
{
    return dag->mpi_waits.part.count;
}

/* They are in the order of their processes. */
static OG_INLINE og_mpi_wait og_mpi_wait_at(const og_dag *dag, size_t index)
{
    const og_mpi_waits *all = &dag->mpi_waits;
    const og_call_part part = og_call_part_at(&dag->model->call_parts, og_get(&all->part, index));
    const uint32_t process = og_get_index(&all->process, index);
    const og_call_part_kind kind = og_kind_of_part(&part);
    return (og_mpi_wait){
        og_get(&all->ns, index),
        part.from,
        process,
        og_site_in_run(dag, process, part.site),
        og_get_index(&all->node, index),
        og_is_waiting(kind) && !(part.flags & OG_IS_FOR_NOBODY) ? part.partner.process : OG_NONE,
        og_call_in_run(dag, part.partner),
        part.call,
        kind,
        part.flags & OG_HAS_EDGE,
        part.flags & OG_IS_OUT_OF_ORDER};
}
