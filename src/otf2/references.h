/* References to definitions that do not exist. */
#pragma once

#include "otf2/definitions.h"

#include <otf2/OTF2_GeneralDefinitions.h>

typedef struct {
    uint64_t id;
    og_def_kind kind;
} og_reference;

/* Starts zeroed, but for `diagnosis`. */
typedef struct {
    og_diagnosis *diagnosis;
    og_id_map missing[OG_DEF_KIND_COUNT];
    OG_ARRAY(og_reference) listed; /* the same ids */
    uint64_t from_events[OG_DEF_KIND_COUNT];
} og_dangling;

const char *og_def_kind_name(og_def_kind kind);
/* Whether the id is OTF2's value for "none", which most references allow. */
bool og_is_no_reference(og_def_kind kind, uint64_t id);
/* The kind that an attribute of this OTF2 type refers to; OG_DEF_KIND_COUNT if it is a number. */
static inline og_def_kind og_kind_of_type(uint8_t type)
{
    const bool is_reference = type >= OTF2_TYPE_STRING && type <= OTF2_TYPE_LOCATION_GROUP;
    return is_reference ? (og_def_kind)(type - OTF2_TYPE_STRING) : OG_DEF_KIND_COUNT;
}

void og_dangling_event(og_dangling *dangling, uint64_t location, uint64_t position,
                       og_def_kind kind, uint64_t id);
/* `owner` names the definition, such as "region 4". */
void og_dangling_definition(og_dangling *dangling, const char *owner, og_def_kind kind,
                            uint64_t id);
/* Adds the missing ids of `later`, but not its diagnosis. */
void og_dangling_merge(og_dangling *dangling, const og_dangling *later);
/* Writes the headlines, and releases the memory. */
void og_dangling_finish(og_dangling *dangling);
void og_dangling_free(og_dangling *dangling);
