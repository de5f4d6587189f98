/* The strings of a run, and its sites: the places in the program's source. */
#pragma once

#include "base/containers/column.h"
#include "base/containers/id_map.h"
#include "base/writer.h"

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(char) bytes;
    og_column starts;
} og_string_table;

/* `text` must not point into the table. Earlier results of og_string_at become invalid. */
uint32_t og_string_add(og_string_table *table, const char *text, size_t length);
/* "" for OG_NONE. */
const char *og_string_at(const og_string_table *table, uint32_t index);
void og_string_table_free(og_string_table *table);

/* A place in the program. Its strings are numbers in an og_string_table, or OG_NONE. */
typedef struct {
    uint32_t label, file, function;
    uint32_t line;
    /* 0 unless the line has several constructs, as from a template or a macro. The instances within
     * one function count from 1. */
    uint32_t instance;
    uint32_t callers; /* a string plus one, or 0: places, innermost first, with newlines between */
} og_site;

#define OG_NO_SITE ((og_site){OG_NONE, OG_NONE, OG_NONE, 0, 0, 0})

/* The site of a kernel or a region, whose name is all that is known. */
static inline og_site og_site_named(uint32_t name)
{
    return (og_site){name, OG_NONE, name, 0, 0, 0};
}

/* Whether digits in the label belong to a name, as in "kernel2". Otherwise they number tasks, as in
 * "cell 12". */
static inline bool og_has_fixed_label(const og_site *site)
{
    return site->label == site->function && site->label != OG_NONE;
}

static inline uint64_t og_hash_site(const og_site *site)
{
    return og_hash(((uint64_t)site->label << 32 | site->file) + ((uint64_t)site->instance << 48),
                   ((uint64_t)site->function << 32 | site->line) + ((uint64_t)site->callers << 20));
}

/* Starts zeroed. */
typedef struct {
    og_string_table strings;
    OG_ARRAY(og_site) sites;
    og_id_map string_by_hash, site_by_hash;
} og_names;

/* Equal texts get one number, whichever archive they come from. `text` must not point into the
 * names. */
uint32_t og_string_intern(og_names *names, const char *text);
/* OG_NONE for OG_NO_SITE. */
uint32_t og_site_intern(og_names *names, og_site site);
/* OG_NO_SITE for OG_NONE. */
og_site og_site_at(const og_names *names, uint32_t index);
/* "" if it has none. */
const char *og_file_of(const og_names *names, uint32_t site);
/* file:line, else the label; nothing if the site has neither. */
void og_put_construct(og_writer *out, const og_names *names, uint32_t site);
/* Writes a space and the site's instance, if its line has several constructs. */
void og_put_instance(og_writer *out, const og_names *names, uint32_t site);
/* A key that is equal for the sites of one construct: those with the same file, line, instance and
 * callers or, without a file, with labels that differ only in task numbers. */
uint64_t og_construct_key(const og_names *names, uint32_t site);
/* The same, whatever the callers. */
uint64_t og_place_key_of(const og_names *names, uint32_t site);
/* Keys that are equal for sites with the same construct and label. The index is the site plus one,
 * so that OG_NONE comes first. The caller frees them. */
uint64_t *og_site_keys(const og_names *names, bool with_callers);
/* `name` without the leading folders that are not needed to tell it from the run's other files. A
 * name that is no file's is returned whole. */
const char *og_short_place(const og_names *names, const char *name);
void og_names_free(og_names *names);
