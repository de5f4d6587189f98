/* References to definitions that do not exist. */
#pragma once

#include "otter-graph/definitions.h"

/* Starts zeroed, but for `report`. */
typedef struct {
    og_report *report;
    og_id_map missing[OG_DEF_KIND_COUNT];
    uint64_t from_events[OG_DEF_KIND_COUNT];
} og_dangling;

const char *og_def_kind_name(og_def_kind kind);
/* OTF2's way to say "none", which most references allow. */
bool og_is_no_reference(og_def_kind kind, uint64_t id);
/* The kind that an attribute of this OTF2 type refers to; OG_DEF_KIND_COUNT if it is a number. */
og_def_kind og_kind_of_type(uint8_t type);

void og_dangling_event(og_dangling *dangling, uint64_t location, uint64_t position,
                       og_def_kind kind, uint64_t id);
/* `owner` names the definition, such as "region 4". */
void og_dangling_definition(og_dangling *dangling, const char *owner, og_def_kind kind,
                            uint64_t id);
/* Writes the headlines, and releases the memory. */
void og_dangling_finish(og_dangling *dangling);
