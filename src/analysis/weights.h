/* How long nodes take: as traced, or as if the program were changed. */
#pragma once

#include "graph/edges.h"

/* A wait or a limit that a site is supposed not to cause any more. */
typedef enum {
    OG_NEEDS_NO_LOCK = 1,
    OG_SENDS_IN_TIME = 2,
    OG_RECEIVES_IN_TIME = 4,
    OG_NEEDS_NO_SENDER = 8,   /* a receive */
    OG_HAS_DEFAULT_TEAM = 64, /* a parallel region */
    OG_DIVIDES_EVENLY = 128,  /* a loop, on any number of threads */
} og_relaxation;

typedef struct {
    const og_dag *dag;
    og_column work_ns, longest_ns; /* by node; a node on a device has only `longest_ns` */
    og_column offset_ns;           /* by strand */
    bool owns_columns;             /* otherwise they are the DAG's, and must not be changed */
    float *sample_factors;         /* by sample, once a what-if has changed any; not copied */

    /* Only a simulation heeds these. */
    og_column spread_ns; /* by node, sparse: further work, which any threads can do */
    uint32_t spread_pieces;
    bool keeps_teams;     /* more cores do not divide a team node again; not copied */
    uint8_t *relaxations; /* by site plus one, or NULL */
} og_weights;

og_weights og_traced_weights(const og_dag *dag);
/* A copy that may be changed. */
og_weights og_copy_weights(const og_weights *weights);
void og_weights_free(og_weights *weights);

/* Multiplies a node's work, and the offsets of its children. */
void og_scale_node(og_weights *weights, uint32_t node, double factor);
void og_relax(og_weights *weights, uint32_t site, og_relaxation relaxation);
/* Takes out the time in which threads were at work and had no core. */
void og_take_out_preemption(og_weights *weights);

static inline uint64_t og_scaled(uint64_t ns, double factor)
{
    return (uint64_t)OG_MIN((double)ns * factor, 0x1p62);
}

/* The factor by which the weights have scaled a node's traced times. */
static inline double og_factor_of(const og_weights *weights, uint32_t node)
{
    const uint64_t traced = og_get(&weights->dag->forest.work_ns, node);
    return traced ? (double)og_get(&weights->work_ns, node) / (double)traced : 1;
}

static OG_INLINE bool og_is_relaxed(const og_weights *weights, uint32_t site,
                                    og_relaxation relaxation)
{
    return weights->relaxations && weights->relaxations[site + 1] & relaxation;
}

static OG_INLINE bool og_is_in_time(const og_weights *weights, const og_edge *edge)
{
    if (!weights->relaxations ||
        (edge->kind != OG_EDGE_MESSAGE && edge->kind != OG_EDGE_RENDEZVOUS))
        return false;
    const og_column *sites = &weights->dag->forest.site;
    if (edge->kind == OG_EDGE_RENDEZVOUS)
        return og_is_relaxed(weights, og_get_index(sites, edge->from), OG_RECEIVES_IN_TIME);
    return og_is_relaxed(weights, og_get_index(sites, edge->from), OG_SENDS_IN_TIME) ||
           og_is_relaxed(weights, og_get_index(sites, edge->to), OG_NEEDS_NO_SENDER);
}

/* How long a node takes, given cores for all its threads. */
static OG_INLINE uint64_t og_weight_of(const og_weights *weights, uint32_t node)
{
    const og_node_kind kind = og_kind_of(&weights->dag->forest, node);
    if (kind == OG_NODE_TEAM || kind == OG_NODE_DEVICE)
        return og_get(&weights->longest_ns, node);
    return og_is_abandoned(weights->dag, node) ? 0 : og_get(&weights->work_ns, node);
}

/* What a node adds to its row of a table. */
static OG_INLINE uint64_t og_time_of(const og_weights *weights, uint32_t node)
{
    if (weights->dag->device_tasks && og_kind_of(&weights->dag->forest, node) == OG_NODE_DEVICE)
        return og_get(&weights->longest_ns, node);
    return og_get(&weights->work_ns, node);
}

/* How long after its source's start the edge reaches its target. `weight` is the source's. */
static OG_INLINE uint64_t og_delay_of(const og_weights *weights, const og_edge *edge,
                                      uint64_t weight)
{
    if (edge->kind == OG_EDGE_SPAWN)
        return og_get(&weights->offset_ns, og_strand_of(&weights->dag->forest, edge->to));
    if (og_edge_kinds[edge->kind].leaves_at_start)
        return 0;
    return weight;
}
