/* The attributes of nodes and edges, which have the same names in every format. */
#pragma once

#include "base/writer.h"
#include "graph/graph.h"

typedef enum {
    OG_VALUE_TEXT,   /* may come from the trace, so needs escaping */
    OG_VALUE_WORD,   /* one of our own */
    OG_VALUE_ID,     /* a number written as a string, since it may pass 2^53 */
    OG_VALUE_COUNT,  /* fits 31 bits */
    OG_VALUE_AMOUNT, /* may not */
    OG_VALUE_FLAG,
} og_value_type;

typedef struct {
    const char *name;
    og_value_type type;
} og_attribute;

typedef enum {
    OG_ATTR_KIND,
    OG_ATTR_LABEL,
    OG_ATTR_TASK,
    OG_ATTR_PARENT,
    OG_ATTR_TASK_TYPE,
    OG_ATTR_CONSTRUCT,
    OG_ATTR_TASK_LABEL,
    OG_ATTR_FUNCTION,
    OG_ATTR_PLACE,
    OG_ATTR_TASKS,
    OG_ATTR_WORK_NS,
    OG_ATTR_COUNT,
    OG_ATTR_TIMES,
    OG_ATTR_MIN_NS,
    OG_ATTR_MEAN_NS,
    OG_ATTR_MAX_NS,
    OG_ATTR_LONGEST_NS,
    OG_ATTR_THREADS,
    OG_ATTR_WAITS_FOR,
    OG_ATTR_CRITICAL,
    OG_ATTR_PROCESS,
    OG_ATTR_PHASE,
    OG_ATTR_INCOMPLETE,
    OG_NODE_ATTRIBUTE_COUNT,
} og_node_attribute;

typedef enum {
    OG_EDGE_ATTR_KIND,
    OG_EDGE_ATTR_OFFSET_NS,
    OG_EDGE_ATTR_COUNT,
    OG_EDGE_ATTR_CRITICAL,
    OG_EDGE_ATTRIBUTE_COUNT,
} og_edge_attribute;

extern const og_attribute og_node_attributes[OG_NODE_ATTRIBUTE_COUNT];
extern const og_attribute og_edge_attributes[OG_EDGE_ATTRIBUTE_COUNT];

typedef struct {
    bool is_set;
    const char *text; /* for text, words and flags */
    uint64_t number;  /* for the rest */
} og_value;

/* Starts zeroed, and serves for one node after another. */
typedef struct {
    og_value values[OG_NODE_ATTRIBUTE_COUNT];
    og_writer label, construct, task_label, place;
} og_node_values;

/* The values hold until the next call. */
void og_describe_node(og_node_values *into, const og_graph *graph, size_t index);
void og_node_values_free(og_node_values *values);
void og_describe_edge(og_value into[OG_EDGE_ATTRIBUTE_COUNT], const og_edge *edge);
