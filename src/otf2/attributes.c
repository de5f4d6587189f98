#include "otf2/attributes.h"

enum {
    /* libotf2 refuses a list that is longer than its attributes can be. */
    MAX_ATTRIBUTE_BYTES = 15,
    MAX_COUNT_BYTES = 5,
};

og_attribute_slots og_find_attribute_slots(const og_definitions *definitions,
                                           const og_event_needs *needs)
{
    const og_indices *names = &definitions->attribute_names;
    og_attribute_slots found = {definitions, og_alloc(names->count, sizeof(uint8_t)), 0};
    memset(found.slots, OG_UNWANTED, names->count);
    for (size_t slot = 0; slot < needs->attribute_count; slot++) {
        found.string_slots |= (uint32_t)needs->attributes[slot].is_string << slot;
        for (size_t i = 0; i < names->count; i++)
            if (strcmp(og_defined_string(definitions, names->items[i]),
                       needs->attributes[slot].name) == 0)
                found.slots[i] = (uint8_t)slot;
    }
    return found;
}

typedef struct {
    uint8_t size; /* the largest, if it is compressed */
    bool is_compressed, is_integer;
} value_format;

static value_format format_of(uint8_t type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return (value_format){sizeof(uint8_t), false, true};
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return (value_format){sizeof(uint16_t), false, true};
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT32:
        return (value_format){sizeof(uint32_t), true, true};
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_LOCATION:
        return (value_format){sizeof(uint64_t), true, true};
    case OTF2_TYPE_FLOAT:
        return (value_format){sizeof(float), false, false};
    case OTF2_TYPE_DOUBLE:
        return (value_format){sizeof(double), false, false};
    default: /* a reference; or a later type, which will be written as 64 bits */
        return (value_format){og_kind_of_type(type) == OG_DEF_KIND_COUNT ? sizeof(uint64_t)
                                                                         : sizeof(uint32_t),
                              true, false};
    }
}

/* Passes the value. `first` is the start of the list. */
static og_value_span take_span(og_cursor *in, const uint8_t *first, uint8_t type)
{
    const value_format format = format_of(type);
    const uint8_t *start = in->at + format.is_compressed;
    const uint64_t value = format.is_compressed ? og_take_compressed(in, format.size)
                                                : og_take_integer(in, format.size);
    const uint8_t size = (uint8_t)(in->at - start);
    return (og_value_span){size ? UINT64_MAX >> (64 - 8 * size) : 0,
                           size ? 0 : value,
                           (uint32_t)(start - first),
                           size,
                           OG_UNWANTED,
                           .kind = og_kind_of_type(type)};
}

static void add_value(og_attribute_layout *layout, const og_attribute_slots *slots, uint32_t id,
                      uint8_t type, og_value_span span)
{
    const uint32_t attribute = og_defined(slots->definitions, OG_DEF_ATTRIBUTE, id);
    const uint8_t slot = attribute == OG_NONE ? OG_UNWANTED : slots->slots[attribute];
    if (slot != OG_UNWANTED &&
        (slots->string_slots >> slot & 1 ? type == OTF2_TYPE_STRING : format_of(type).is_integer)) {
        span.slot = slot;
        layout->present |= 1U << slot;
    } else if (slot != OG_UNWANTED || attribute == OG_NONE) {
        layout->has_unreadable_attribute = true;
    }
    if (span.kind != OG_DEF_KIND_COUNT)
        OG_PUSH(layout->references, span);
    else if (span.slot != OG_UNWANTED)
        OG_PUSH(layout->numbers, span);
    if (attribute == OG_NONE)
        OG_PUSH(layout->references, (og_value_span){.constant = id,
                                                    .slot = OG_UNWANTED,
                                                    .kind = OG_DEF_ATTRIBUTE,
                                                    .is_undefined_attribute = true});
    memset(layout->mask.items + span.offset, 0, span.size);
}

bool og_parse_attribute_list(og_attribute_layout *layout, og_cursor list,
                             const og_attribute_slots *slots, const og_local_definitions *local)
{
    const uint8_t *first = list.at;
    const size_t length = (size_t)(list.end - first);
    uint64_t left = og_take_compressed(&list, sizeof(uint32_t));
    layout->length = layout->numbers.count = layout->references.count = 0;
    layout->present = 0;
    layout->has_unreadable_attribute = false;
    if (length > left * MAX_ATTRIBUTE_BYTES + MAX_COUNT_BYTES)
        return false;
    memcpy(og_bytes_end(&layout->bytes, length + sizeof(uint64_t)), first,
           length + sizeof(uint64_t));
    uint8_t *mask = og_bytes_end(&layout->mask, length + sizeof(uint64_t));
    memset(mask, UINT8_MAX, length);
    memset(mask + length, 0, sizeof(uint64_t));
    og_id_map seen = {0};
    for (; left && list.at < list.end; left--) {
        const uint32_t id = (uint32_t)og_global_id(local, OG_DEF_ATTRIBUTE,
                                                   og_take_compressed(&list, sizeof(uint32_t)));
        const uint8_t type = og_take_byte(&list);
        const og_value_span span = take_span(&list, first, type);
        if (og_has_failed(&list) || !og_id_map_add(&seen, id))
            break;
        add_value(layout, slots, id, type, span);
    }
    og_id_map_free(&seen);
    if (left || og_has_failed(&list))
        return false;
    layout->length = length;
    return true;
}

void og_layout_cache_clear(og_layout_cache *cache)
{
    for (size_t i = 0; i < OG_COUNT(cache->layouts); i++)
        cache->layouts[i].length = 0;
}

void og_layout_cache_free(og_layout_cache *cache)
{
    for (size_t i = 0; i < OG_COUNT(cache->layouts); i++) {
        og_attribute_layout *each = &cache->layouts[i];
        OG_FREE(each->bytes.items, each->mask.items, each->numbers.items, each->references.items);
    }
}
