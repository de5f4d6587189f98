/* The global definitions of an archive, as far as checks and producers need them. */
#pragma once

#include "base/names.h"
#include "diagnostics/diagnosis.h"

typedef enum {
#define KIND(kind, ...) kind,
#include "otf2/definition_kinds.inc"
    OG_DEF_KIND_COUNT,
} og_def_kind;

/* The strings in the structures below are ids from the trace, since a string may be defined later,
 * or never. */
typedef struct {
    uint32_t name, file, description, line;
    uint8_t role, paradigm;
    uint32_t canonical_name;
} og_region;

/* Otter defines a region for each task, so regions are kept in packed columns. */
typedef struct {
    og_column name, file, description, line, role, paradigm;
    og_column canonical_name; /* sparse: plus one, where it differs from the name */
    size_t count;
} og_region_table;

typedef struct {
    uint32_t id, name, creator;
} og_location_group;

typedef struct {
    uint64_t id, declared_events;
    uint32_t group, process;
    bool is_defined, is_thread, is_stream, is_for_metrics;
    bool is_unused;      /* it has no events and no file, and is skipped */
    bool starts_process; /* it is the first used location of its process */
} og_location;

/* A frame of a call stack. Its fields are ids. */
typedef struct {
    uint32_t region, source_location, parent;
    uint32_t module; /* the path of its program or library, if Score-P gives that */
} og_calling_context;

typedef struct {
    uint32_t file, line;
} og_source_location;

/* An MPI group. The world's members are locations; those of any other group are ranks in the
 * world. */
typedef struct {
    size_t first_member;
    uint32_t id, member_count;
    uint8_t type;
    bool has_global_members; /* events name a member by its rank in the world */
} og_mpi_group;

typedef struct {
    uint32_t name;
    uint32_t groups[2]; /* ids; only an inter-communicator has the second */
} og_comm;

/* Starts zeroed. */
typedef struct {
    og_string_table strings;
    og_id_map ids[OG_DEF_KIND_COUNT]; /* from ids to indices */
    og_indices attribute_names, parameter_names, system_tree_names;
    og_region_table regions;
    OG_ARRAY(og_location_group) location_groups;
    OG_ARRAY(og_location) locations; /* once open: by process, threads before streams */
    OG_ARRAY(og_calling_context) calling_contexts;
    OG_ARRAY(og_source_location) source_locations;
    OG_ARRAY(double) sample_periods; /* by interrupt generator, in seconds; 0 if it counts events */
    OG_ARRAY(og_mpi_group) mpi_groups; /* EZTrace gives some the ids of others */
    og_column mpi_members;
    OG_ARRAY(og_comm) comms;
    og_indices window_comms; /* ids */
    uint64_t ticks_per_second;
    char *creator;
    og_strings properties; /* NAME=VALUE */
} og_definitions;

/* Gives the id the next index of its kind. False if the id is defined already. */
bool og_define(og_definitions *definitions, og_def_kind kind, uint64_t id);
bool og_define_string(og_definitions *definitions, uint32_t id, const char *text);

static inline uint32_t og_defined(const og_definitions *definitions, og_def_kind kind, uint64_t id)
{
    return og_id_map_get(&definitions->ids[kind], id);
}

void og_add_region(og_definitions *definitions, og_region region);
og_region og_region_at(const og_definitions *definitions, size_t index);
/* The name's index in `strings`; OG_NONE if the name is not defined, or `index` is OG_NONE. */
uint32_t og_name_of_region(const og_definitions *definitions, uint32_t index);
const char *og_region_name(const og_definitions *definitions, size_t index);

/* "" if the string is not defined. */
const char *og_defined_string(const og_definitions *definitions, uint32_t id);
bool og_has_attribute(const og_definitions *definitions, const char *name);
/* The value of one of the anchor's properties, or NULL. */
const char *og_property(const og_definitions *definitions, const char *name);
void og_definitions_free(og_definitions *definitions);
