/* Decodes the attribute lists of events.
 *
 * Otter gives every event a dozen attributes, and few lists differ in more than their values. So a
 * list is parsed once into a layout, which says where the values lie. Any later list with the same
 * bytes between its values is then read without parsing. */
#pragma once

#include "otf2/cursor.h"
#include "otf2/local_definitions.h"

/* Where one value lies in a list, and what becomes of it. */
typedef struct {
    uint64_t mask;     /* of its bytes, in a little-endian word */
    uint64_t constant; /* the value, if it takes no bytes */
    uint32_t offset;
    uint8_t size;
    uint8_t slot; /* in og_event, or OG_UNWANTED */
    uint8_t kind; /* the og_def_kind that a reference refers to */
    bool is_undefined_attribute;
    /* A reference is usually the same as in the last list, and then needs no look-up. */
    bool is_resolved;
    uint64_t last_id, last_value;
} og_value_span;

enum {
    OG_UNWANTED = OG_MAX_WANTED_ATTRIBUTES,
    OG_LAYOUT_SETS = 64,
    OG_LAYOUT_WAYS = 4,
};

typedef struct {
    uint64_t length; /* of the list; 0 if the layout is unused */
    /* Those of the list, and a mask that is 0 in its values. Both are padded to whole words. */
    og_bytes bytes, mask;
    OG_ARRAY(og_value_span) numbers, references;
    uint32_t present;
    bool has_unreadable_attribute;
} og_attribute_layout;

/* A set-associative cache, for one thread. Starts zeroed. */
typedef struct {
    og_attribute_layout layouts[OG_LAYOUT_SETS * OG_LAYOUT_WAYS]; /* set after set */
} og_layout_cache;

/* Which attributes the producer wants, for a whole trace. */
typedef struct {
    const og_definitions *definitions;
    uint8_t *slots;        /* by index among the definitions: in og_event, or OG_UNWANTED */
    uint32_t string_slots; /* a bit for each slot that wants a string */
} og_attribute_slots;

og_attribute_slots og_find_attribute_slots(const og_definitions *definitions,
                                           const og_event_needs *needs);
/* False if the list is malformed, as when it has one attribute twice. */
bool og_parse_attribute_list(og_attribute_layout *layout, og_cursor list,
                             const og_attribute_slots *slots, const og_local_definitions *local);
/* A layout holds only for one location's mapping of ids. */
void og_layout_cache_clear(og_layout_cache *cache);
void og_layout_cache_free(og_layout_cache *cache);

static OG_INLINE bool og_has_layout(const og_attribute_layout *layout, const og_cursor *list)
{
    const uint64_t length = (uint64_t)(list->end - list->at);
    if (layout->length != length || !length)
        return false;
    uint64_t difference = 0;
    for (size_t i = 0; i < length; i += sizeof(uint64_t))
        difference |= (og_load_word(list->at + i) ^ og_load_word(layout->bytes.items + i)) &
                      og_load_word(layout->mask.items + i);
    return !difference;
}

static OG_INLINE uint64_t og_value_at(og_cursor list, const og_value_span *span)
{
    list.at += span->offset;
    if (list.is_big_endian)
        return og_take_integer(&list, span->size) | span->constant;
    return (og_load_word(list.at) & span->mask) | span->constant;
}
