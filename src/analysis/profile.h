/* What the call stacks say: the cost of each frame and function, in the whole run. */
#pragma once

#include "analysis/stats.h"

enum {
    OG_MIN_SAMPLES = 20 /* fewer tell too little to name a function */
};

/* CPU time. */
typedef struct {
    uint64_t samples;
    uint64_t ns;
    uint64_t critical_ns; /* the part on the critical path */
    uint64_t serial_ns;   /* the part in which one thread works alone */
} og_cost;

static inline void og_add_cost(og_cost *sum, const og_cost *added)
{
    sum->samples += added->samples;
    sum->ns += added->ns;
    sum->critical_ns += added->critical_ns;
    sum->serial_ns += added->serial_ns;
}

typedef struct {
    uint32_t function; /* a site, as in og_stack_frame */
    uint32_t place;    /* the line with most of its own time, or else `function` */
    og_cost own;
    og_cost total; /* with its callees; recursion counts once */
} og_function_row;

typedef OG_ARRAY(og_function_row) og_function_rows;

/* Starts zeroed. All shards have the same. */
typedef struct {
    og_call_tree tree;
    og_cost *own; /* by frame */
    og_cost whole;
    /* The longest on the critical path first, callees included. Those with too little to tell have
     * no row. */
    og_function_rows functions;
    bool is_measured; /* the times are those of instrumented calls, and not samples */
} og_profile;

/* The stats must have their spans. */
og_profile og_profile_of(const og_stats *stats);
void og_profile_free(og_profile *profile);
/* Whether a function with this total gets a row. */
bool og_tells_enough(const og_profile *profile, const og_cost *cost);

/* Also those that have no row. The caller frees the items. */
og_function_rows og_list_all_functions(const og_profile *profile, const og_names *names);
/* The innermost frame with a line of the user's. Without one, it is the innermost outside the
 * kernel and the runtimes, which nobody can change. */
const og_stack_frame *og_frame_of_place(const og_dag *dag, uint32_t stack);

/* A sample's time, after any what-ifs. `index` is in the DAG's list. */
static inline uint64_t og_ns_of_sample(const og_weights *weights, uint32_t index)
{
    const uint64_t ns = weights->dag->samples.list.items[index].ns;
    return weights->sample_factors ? og_scaled(ns, weights->sample_factors[index]) : ns;
}

static inline const char *og_name_of_function(const og_names *names, uint32_t function)
{
    return og_string_at(&names->strings, og_site_at(names, function).label);
}

/* "" if it is unknown. */
static inline const char *og_module_of_function(const og_names *names, uint32_t function)
{
    return og_string_at(&names->strings, og_site_at(names, function).function);
}
