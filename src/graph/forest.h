/* Nodes in columns, as the DAG and every view lay them out.
 *
 * A strand is a chain of nodes with consecutive numbers. It is either a task, with the barriers of
 * the teams that it starts, or one thread's stretch between two such barriers. A strand's first
 * node is its head. Its origin is the node that creates it, in an earlier strand; a root strand has
 * none. So the strands form a forest. */
#pragma once

#include "base/containers/column.h"
#include "model/kinds.h"

/* One node, unpacked from the columns. */
typedef struct {
    uint64_t work_ns;
    uint64_t longest_ns; /* of a team node: its longest thread; on a device: its work */
    uint32_t task;       /* for a point that a team shares, the task that started the team */
    uint32_t site;
    uint32_t scope;
    uint32_t threads; /* of a team or parallel_begin node: how many; of a thread node: which */
    uint32_t up;      /* the node before it on its strand, or else the strand's origin */
    uint8_t kind;
    bool begins_strand, waits_for_descendants, is_incomplete, has_stopped;
} og_node;

/* A node's flags are its kind and these. The rare ones come last, where they cost least. */
enum {
    OG_KIND_LIMIT = 32,
    OG_BEGINS_STRAND = 32,
    OG_BEGINS_EXPLICIT_TASK = 64, /* set only in the DAG, as OG_IS_BYPASSED is */
    OG_WAITS_FOR_DESCENDANTS = 128,
    OG_IS_INCOMPLETE = 256,
    /* The start of a region, or a barrier, that reaches the next barrier only through its team's
     * threads. No edge leads straight to the next node of its strand. */
    OG_IS_BYPASSED = 512,
    OG_HAS_STOPPED = 1024, /* a thread was in it when the run was cut short */
};

/* A node that stands for several has these if any of them has. */
enum {
    OG_SHARED_FLAGS = OG_IS_INCOMPLETE | OG_HAS_STOPPED
};

/* Starts zeroed. */
typedef struct {
    og_column flags, task, site, scope, threads, work_ns, longest_ns, strand; /* by node */
    og_column mpi_ns, lock_wait_ns, device_ns;                                /* by node, sparse */
    og_column head, origin;                                                   /* by strand */
} og_forest;

/* The heads of the strands whose origin is node n are heads[first[n]] up to heads[first[n + 1]].
 * The roots are listed under one past the last node. */
typedef struct {
    og_column first, heads;
} og_children;

/* Returns the new node's number. Unless it begins a strand, it extends the last strand. */
uint32_t og_forest_add(og_forest *forest, const og_node *node);
/* `strands` gives the order among siblings. It lists all strands, or is NULL for their own
 * order. */
og_children og_children_of(const og_forest *forest, const uint32_t *strands);
size_t og_forest_bytes(const og_forest *forest);
void og_forest_free(og_forest *forest);
void og_children_free(og_children *children);

static OG_INLINE uint32_t og_node_count(const og_forest *forest)
{
    return (uint32_t)forest->flags.count;
}

static OG_INLINE uint32_t og_strand_count(const og_forest *forest)
{
    return (uint32_t)forest->head.count;
}

static OG_INLINE og_node_kind og_kind_of(const og_forest *forest, uint32_t node)
{
    return (og_node_kind)(og_get(&forest->flags, node) % OG_KIND_LIMIT);
}

static OG_INLINE bool og_begins_strand(const og_forest *forest, uint32_t node)
{
    return og_get(&forest->flags, node) & OG_BEGINS_STRAND;
}

static OG_INLINE uint32_t og_strand_of(const og_forest *forest, uint32_t node)
{
    return og_get_index(&forest->strand, node);
}

static OG_INLINE uint32_t og_head_of(const og_forest *forest, uint32_t strand)
{
    return og_get_index(&forest->head, strand);
}

/* One past its last node. */
static OG_INLINE uint32_t og_end_of(const og_forest *forest, uint32_t strand)
{
    if (strand + 1 == og_strand_count(forest))
        return og_node_count(forest);
    return og_head_of(forest, strand + 1);
}

static OG_INLINE og_range og_nodes_of(const og_forest *forest, uint32_t strand)
{
    return (og_range){og_head_of(forest, strand), og_end_of(forest, strand)};
}

static OG_INLINE uint32_t og_origin_of(const og_forest *forest, uint32_t strand)
{
    return og_get_index(&forest->origin, strand);
}

/* The next node on its strand, or OG_NONE. */
static OG_INLINE uint32_t og_next_on_strand(const og_forest *forest, uint32_t node)
{
    if (node + 1 == og_node_count(forest) || og_begins_strand(forest, node + 1))
        return OG_NONE;
    return node + 1;
}

static OG_INLINE uint32_t og_up_of(const og_forest *forest, uint32_t node)
{
    if (og_begins_strand(forest, node))
        return og_origin_of(forest, og_strand_of(forest, node));
    return node - 1;
}

static OG_INLINE og_node og_node_at(const og_forest *forest, uint32_t node)
{
    const uint64_t flags = og_get(&forest->flags, node);
    return (og_node){
        .work_ns = og_get(&forest->work_ns, node),
        .longest_ns = og_get(&forest->longest_ns, node),
        .task = og_get_index(&forest->task, node),
        .site = og_get_index(&forest->site, node),
        .scope = og_get_index(&forest->scope, node),
        .threads = og_get_index(&forest->threads, node),
        .up = og_up_of(forest, node),
        .kind = flags % OG_KIND_LIMIT,
        .begins_strand = flags & OG_BEGINS_STRAND,
        .waits_for_descendants = flags & OG_WAITS_FOR_DESCENDANTS,
        .is_incomplete = flags & OG_IS_INCOMPLETE,
        .has_stopped = flags & OG_HAS_STOPPED,
    };
}

static inline void og_set_kind(og_forest *forest, uint32_t node, og_node_kind kind)
{
    const uint64_t flags = og_get(&forest->flags, node);
    og_set(&forest->flags, node, flags - flags % OG_KIND_LIMIT + kind);
}

static inline void og_add_flags(og_forest *forest, uint32_t node, uint64_t flags)
{
    og_set(&forest->flags, node, og_get(&forest->flags, node) | flags);
}

/* A node's range in `heads`. */
static OG_INLINE og_range og_children_at(const og_children *children, uint32_t node)
{
    return og_get_range(&children->first, node);
}

/* The same for several nodes together. */
static OG_INLINE og_range og_children_of_range(const og_children *children, og_range nodes)
{
    return (og_range){og_get_index(&children->first, nodes.first),
                      og_get_index(&children->first, nodes.end)};
}

static OG_INLINE uint32_t og_child(const og_children *children, uint32_t index)
{
    return og_get_index(&children->heads, index);
}
