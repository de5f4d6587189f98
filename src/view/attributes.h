/* The attributes of nodes and edges, which have the same names in every format and in igraph. */
#pragma once

#include "base/writer.h"
#include "view/edges.h"

typedef enum {
    OG_VALUE_TEXT,   /* may come from the trace, so needs escaping */
    OG_VALUE_WORD,   /* a fixed word of ours, which needs no escaping */
    OG_VALUE_ID,     /* a number written as a string, since it may pass 2^53 */
    OG_VALUE_COUNT,  /* fits 31 bits */
    OG_VALUE_AMOUNT, /* may take 64 bits */
    OG_VALUE_FLAG,
    OG_VALUE_OPTIONAL_FLAG, /* a flag that is left out unless it is true */
} og_value_type;

typedef struct {
    const char *name;
    og_value_type type;
} og_attribute;

#define ATTRIBUTE(number, name, type) number,
typedef enum {
#include "view/node_attributes.inc"
    OG_NODE_ATTRIBUTE_COUNT
} og_node_attribute;

typedef enum {
#include "view/edge_attributes.inc"
    OG_EDGE_ATTRIBUTE_COUNT
} og_edge_attribute;
#undef ATTRIBUTE

extern const og_attribute og_node_attributes[OG_NODE_ATTRIBUTE_COUNT];
extern const og_attribute og_edge_attributes[OG_EDGE_ATTRIBUTE_COUNT];

typedef struct {
    const char *text; /* for text, words and flags; else NULL */
    uint64_t number;  /* for the rest, and for flags too */
} og_value;

/* The attributes of one node. Starts zeroed, and can be reused for node after node. */
typedef struct {
    og_view_node shown;
    uint32_t present; /* a bit for each value that is set */
    og_value values[OG_NODE_ATTRIBUTE_COUNT];
    og_writer label, construct, task_label, place, fold, functions;
} og_node_values;

typedef struct {
    uint32_t present;
    og_value values[OG_EDGE_ATTRIBUTE_COUNT];
} og_edge_values;

/* The values are valid until the next call with `into`. */
void og_describe_node(og_node_values *into, const og_view *view, uint32_t index);
void og_node_values_free(og_node_values *values);
/* If the edge's variable has no name, its address is written into `buffer`. */
og_edge_values og_describe_edge(const og_dag *dag, const og_view_edge *edge, og_short_text *buffer);

static OG_INLINE bool og_has_value(uint32_t present, unsigned attribute)
{
    return present >> attribute & 1;
}
