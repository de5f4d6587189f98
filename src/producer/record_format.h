/* The names and numbers that the recorder and its reader share. They are stored in users' traces:
 * add to them, but change none. docs/record.md describes the format. */
#pragma once

#define OG_RECORD_VERSION_PROPERTY "OTTER_GRAPH::FORMAT"
#define OG_RECORD_VERSION 1

/* The folder that the recorder writes into. */
#define OG_RECORD_FOLDER_VARIABLE "OTTER_GRAPH_TRACE"
#define OG_RECORD_USUAL_FOLDER "trace"
/* Launchers tell a process its rank in one of these. */
#define OG_RECORD_RANK_VARIABLES "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"

typedef enum {
    OG_RECORD_TEAM,
    OG_RECORD_GENERATION,
    OG_RECORD_PARENT,
    OG_RECORD_UNDEFERRED,
    OG_RECORD_CANCELLED,
    OG_RECORD_DETACHED,
    OG_RECORD_ATTRIBUTE_COUNT,
} og_record_attribute;

/* Lists their names, each as `as` makes it. */
#define OG_RECORD_ATTRIBUTE_NAMES(as)                                                              \
    as("team"), as("generation"), as("parent"), as("undeferred"), as("cancelled"), as("detached")

/* The ids of the parameters that carry depend clauses. */
typedef enum {
    OG_DEPEND_IN,
    OG_DEPEND_OUT, /* or inout */
    OG_DEPEND_INOUTSET,
    OG_DEPEND_MUTEXINOUTSET,
    OG_DEPEND_OTHER,
    OG_DEPEND_TYPE_COUNT,
} og_depend_type;
