#include "otf2/references.h"

#include "base/text.h"

#include <inttypes.h>

static const struct {
    const char *name;
    og_code code;
} kinds[OG_DEF_KIND_COUNT] = {
#define KIND(kind, name, code) [kind] = {name, code},
#include "otf2/definition_kinds.inc"
};

_Static_assert(OTF2_TYPE_LOCATION_GROUP - OTF2_TYPE_STRING == OG_DEF_LOCATION_GROUP,
               "og_def_kind follows OTF2_Type");

const char *og_def_kind_name(og_def_kind kind)
{
    return kinds[kind].name;
}

bool og_is_no_reference(og_def_kind kind, uint64_t id)
{
    if (kind == OG_DEF_LOCATION)
        return id == OTF2_UNDEFINED_LOCATION;
    if (kind == OG_DEF_IO_PARADIGM)
        return id == OTF2_UNDEFINED_UINT8;
    return id == OTF2_UNDEFINED_UINT32;
}

static void note_missing(og_dangling *dangling, og_def_kind kind, uint64_t id)
{
    if (og_id_map_add(&dangling->missing[kind], id))
        OG_PUSH(dangling->listed, (og_reference){id, kind});
}

void og_dangling_event(og_dangling *dangling, uint64_t location, uint64_t position,
                       og_def_kind kind, uint64_t id)
{
    note_missing(dangling, kind, id);
    dangling->from_events[kind]++;
    og_diagnose(dangling->diagnosis, kinds[kind].code,
                "location %" PRIu64 ", event %" PRIu64 ", %s %" PRIu64, location, position,
                kinds[kind].name, id);
}

void og_dangling_definition(og_dangling *dangling, const char *owner, og_def_kind kind, uint64_t id)
{
    note_missing(dangling, kind, id);
    og_diagnose(dangling->diagnosis, kinds[kind].code, "the definition of %s, %s %" PRIu64, owner,
                kinds[kind].name, id);
}

void og_dangling_merge(og_dangling *dangling, const og_dangling *later)
{
    OG_EACH (reference, later->listed)
        note_missing(dangling, reference->kind, reference->id);
    for (og_def_kind kind = 0; kind < OG_DEF_KIND_COUNT; kind++)
        dangling->from_events[kind] += later->from_events[kind];
}

void og_dangling_finish(og_dangling *dangling)
{
    for (og_def_kind kind = 0; kind < OG_DEF_KIND_COUNT; kind++) {
        const uint64_t events = dangling->from_events[kind];
        const uint64_t missing = dangling->missing[kind].count;
        if (events && events == dangling->diagnosis->faults[kinds[kind].code].count)
            og_set_headline(dangling->diagnosis, kinds[kind].code,
                            "%s %s to %s %s%s that %s not defined", og_grouped(events).text,
                            og_one_or_many(events, "event refers", "events refer"),
                            og_grouped(missing).text, kinds[kind].name, og_plural(missing),
                            og_one_or_many(missing, "is", "are"));
    }
    og_dangling_free(dangling);
}

void og_dangling_free(og_dangling *dangling)
{
    for (og_def_kind kind = 0; kind < OG_DEF_KIND_COUNT; kind++)
        og_id_map_free(&dangling->missing[kind]);
    free(dangling->listed.items);
}
