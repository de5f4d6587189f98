#include "otf2/decoder.h"

#include "otf2/event_formats.h"
#include "otf2/markers.h"

typedef struct {
    const og_decoder *decoder;
    const og_definitions *definitions;
    const og_local_definitions *local;
    og_batch *batch;
    bool maps_ids;
} decoding;

void og_decoder_init(og_decoder *decoder, const og_definitions *definitions,
                     const og_event_needs *needs)
{
    *decoder = (og_decoder){definitions, *needs, og_find_attribute_slots(definitions, needs)};
}

void og_decoder_free(og_decoder *decoder)
{
    free(decoder->attributes.slots);
}

static void note_undefined(og_batch *batch, og_def_kind kind, uint64_t id)
{
    OG_PUSH(batch->undefined, (og_undefined_use){batch->count, {id, kind}});
}

/* Returns the definition's index among those of its kind. If there is none, notes that and returns
 * OG_NONE. */
static OG_INLINE uint32_t refer(const decoding *self, og_def_kind kind, uint64_t id)
{
    const uint32_t index = og_defined(self->definitions, kind, id);
    if (index == OG_NONE && !og_is_no_reference(kind, id))
        note_undefined(self->batch, kind, id);
    return index;
}

static OG_INLINE uint64_t global_id(const decoding *self, og_def_kind kind, uint64_t id)
{
    if (!self->maps_ids)
        return id;
    id = og_global_id(self->local, kind, id);
    return kind == OG_DEF_LOCATION ? id : (uint32_t)id;
}

/* No event has a location as a field, so the id has at most 32 bits. */
static OG_INLINE uint64_t take_id(const decoding *self, og_cursor *in, og_def_kind kind)
{
    if (kind == OG_DEF_IO_PARADIGM)
        return og_take_byte(in);
    return global_id(self, kind, og_take_compressed(in, sizeof(uint32_t)));
}

/* NULL if the list is malformed. */
static OG_INLINE const og_attribute_layout *find_layout(const decoding *self, og_cursor list,
                                                        uint8_t event_type)
{
    const size_t hash = (size_t)(list.end - list.at) + 23 * (size_t)event_type;
    og_attribute_layout *set = &self->batch->cache.layouts[hash % OG_LAYOUT_SETS * OG_LAYOUT_WAYS];
    for (size_t way = 0; way < OG_LAYOUT_WAYS; way++)
        if (og_has_layout(&set[way], &list))
            return &set[way];
    /* The newest goes first, since values grow longer as a run goes on. */
    const og_attribute_layout oldest = set[OG_LAYOUT_WAYS - 1];
    memmove(set + 1, set, (OG_LAYOUT_WAYS - 1) * sizeof *set);
    *set = oldest;
    return og_parse_attribute_list(set, list, &self->decoder->attributes, self->local) ? set : NULL;
}

/* Checks a reference. A string's value is its index, and a location's its global id. */
static void resolve(const decoding *self, og_value_span *span, uint64_t id, og_event *event)
{
    if (span->is_undefined_attribute) {
        note_undefined(self->batch, OG_DEF_ATTRIBUTE, id);
        return;
    }
    const uint64_t global = global_id(self, span->kind, id);
    const uint32_t index = refer(self, span->kind, global);
    span->is_resolved = index != OG_NONE;
    span->last_id = id;
    span->last_value = span->kind == OG_DEF_STRING ? index : global;
    if (index == OG_NONE && span->kind == OG_DEF_STRING && span->slot != OG_UNWANTED) {
        event->present &= ~(1U << span->slot);
        event->has_unreadable_attribute = true;
    }
}

/* Not inlined, so that the loop over records has enough registers. */
__attribute__((noinline)) static bool decode_attributes(const decoding *self, const uint8_t *first,
                                                        const uint8_t *end, bool is_big_endian,
                                                        og_event *event)
{
    const og_cursor list = {first, end, .is_big_endian = is_big_endian};
    const og_attribute_layout *layout = find_layout(self, list, event->type);
    if (!layout)
        return false;
    event->present = layout->present;
    event->has_unreadable_attribute = layout->has_unreadable_attribute;
    const og_value_span *numbers = layout->numbers.items;
    for (size_t i = 0, count = layout->numbers.count; i < count; i++)
        event->attributes[numbers[i].slot] = og_value_at(list, &numbers[i]);
    og_value_span *references = layout->references.items;
    for (size_t i = 0, count = layout->references.count; i < count; i++) {
        og_value_span *span = &references[i];
        const uint64_t id = og_value_at(list, span);
        if (!span->is_resolved || id != span->last_id)
            resolve(self, span, id, event);
        event->attributes[span->slot] = span->last_value;
    }
    return true;
}

static uint64_t take_strings(decoding self, og_cursor *in)
{
    const uint64_t count = og_take_compressed(in, sizeof(uint32_t));
    for (uint64_t i = 0; i < count && !og_has_failed(in); i++)
        refer(&self, OG_DEF_STRING, take_id(&self, in, OG_DEF_STRING));
    return count;
}

/* Returns the bits of the first value, or 0. */
static uint64_t take_metric_values(og_cursor *in)
{
    const uint8_t count = og_take_byte(in);
    uint64_t first = 0;
    for (unsigned i = 0; i < count && !og_has_failed(in); i++) {
        og_take_byte(in); /* its type */
        const uint64_t value = og_take_compressed(in, sizeof(uint64_t));
        if (i == 0)
            first = value;
    }
    return first;
}

static OG_INLINE uint64_t take_field(const decoding *self, og_cursor *in, og_field_format format)
{
    if (format == OG_FIELD_32_BITS)
        return og_take_compressed(in, sizeof(uint32_t));
    if (format == OG_FIELD_64_BITS)
        return og_take_compressed(in, sizeof(uint64_t));
    if (format >= OG_FIELD_ID) {
        const og_def_kind kind = (og_def_kind)(format - OG_FIELD_ID);
        const uint64_t id = take_id(self, in, kind);
        refer(self, kind, id);
        return id;
    }
    if (format == OG_FIELD_BYTE)
        return og_take_byte(in);
    if (format == OG_FIELD_TIME)
        return og_take_integer(in, sizeof(uint64_t));
    /* These two get a copy, so that the cursor can stay in registers. */
    og_cursor rest = *in;
    uint64_t value = 0;
    if (format == OG_FIELD_STRINGS)
        value = take_strings(*self, &rest);
    else
        value = take_metric_values(&rest);
    in->at = rest.at;
    in->is_corrupt = rest.is_corrupt;
    return value;
}

static OG_INLINE void cross_region(const decoding *self, og_event *event, og_direction direction,
                                   uint32_t id)
{
    event->direction = direction;
    event->region_id = id;
    if (id == OTF2_UNDEFINED_REGION && self->decoder->needs.uses_undefined_region)
        return;
    event->region = og_defined(self->definitions, OG_DEF_REGION, id);
    if (event->region == OG_NONE)
        note_undefined(self->batch, OG_DEF_REGION, id);
}

/* When it unwinds the stack, Score-P writes calling contexts in span of Enter and Leave. */
static OG_INLINE void cross_context(const decoding *self, og_event *event, og_direction direction)
{
    const og_definitions *definitions = self->definitions;
    const uint32_t context = og_defined(definitions, OG_DEF_CALLING_CONTEXT, event->fields[0]);
    if (context == OG_NONE)
        return;
    const uint32_t id = definitions->calling_contexts.items[context].region;
    if (og_defined(definitions, OG_DEF_REGION, id) != OG_NONE)
        cross_region(self, event, direction, id);
}

/* Bytes after the known fields belong to a later version of OTF2. Returns the count of fields. */
static OG_INLINE unsigned decode_fields(const decoding *self, og_cursor *in, uint8_t type,
                                        og_event *event)
{
    const uint8_t *formats = og_event_formats[type].fields;
    if (type == OG_EVENT_ENTER || type == OG_EVENT_LEAVE) {
        const uint64_t id = event->fields[0] = take_id(self, in, OG_DEF_REGION);
        cross_region(self, event, type == OG_EVENT_ENTER ? OG_ENTERS : OG_LEAVES, (uint32_t)id);
        return 1;
    }
    unsigned count = 0;
#pragma GCC unroll 6
    for (; count < OG_MAX_EVENT_FIELDS; count++) {
        if (!formats[count] || og_is_overrun(in))
            break;
        event->fields[count] = take_field(self, in, formats[count]);
    }
    if (type == OG_EVENT_CALLING_CONTEXT_ENTER || type == OG_EVENT_CALLING_CONTEXT_LEAVE)
        cross_context(self, event, type == OG_EVENT_CALLING_CONTEXT_ENTER ? OG_ENTERS : OG_LEAVES);
    return count;
}

/* Passes a record's length, and returns a cursor for its fields. */
static OG_INLINE og_cursor take_fields(og_cursor *in, uint8_t type)
{
    if (og_event_formats[type].form != OG_RECORD_IS_ONE_NUMBER)
        return og_take_body(in);
    const og_cursor fields = *in;
    og_take_compressed(in, sizeof(uint64_t));
    return fields;
}

/* False if the record is malformed. If even its length is, `in` fails too. */
static OG_INLINE bool decode_as(const decoding *self, og_cursor *in, uint8_t type, og_event *event)
{
    og_cursor fields = take_fields(in, type);
    if (og_has_failed(in))
        return false;
    event->type = type;
    event->stored_words = (uint8_t)decode_fields(self, &fields, type, event);
    return !og_has_failed(&fields);
}

/* Each case has a constant type, so the compiler drops the tests of its format. */
static OG_INLINE bool decode_record(const decoding *self, og_cursor *in, uint8_t type,
                                    og_event *event)
{
    switch (type) {
#define EVENT(known, ...)                                                                          \
    case known:                                                                                    \
        return decode_as(self, in, known, event);
#include "otf2/events.inc"
#undef EVENT
    default:
        og_take_body(in);
        event->type = type;
        event->stored_words = 0;
        return !og_has_failed(in);
    }
}

/* Takes the timestamp and the attributes that may precede a record, and returns its type. */
static OG_INLINE uint8_t take_prefixes(og_cursor *in, uint64_t *time, og_cursor *attributes)
{
    uint8_t type = og_take_byte(in);
    if (type == TIMESTAMP) {
        *time = og_take_integer(in, sizeof *time);
        type = og_take_byte(in);
    }
    attributes->at = NULL;
    if (__builtin_expect(type != ATTRIBUTE_LIST, true))
        return type;
    *attributes = og_take_body(in);
    return og_is_overrun(in) ? type : og_take_byte(in);
}

/* False at a marker, or if the record's length is malformed. `type` gets that of either. */
static bool skip_record(og_cursor *in, uint8_t *type)
{
    *type = take_prefixes(in, &(uint64_t){0}, &(og_cursor){0});
    if (*type <= ATTRIBUTE_LIST)
        return false;
    take_fields(in, *type);
    return !og_has_failed(in);
}

static uint64_t count_untimed(og_cursor in)
{
    uint64_t count = 0;
    while (*in.at != TIMESTAMP && skip_record(&in, &(uint8_t){0}))
        count++;
    return count;
}

/* Returns the start of the first record that is no well-formed event. */
static OG_INLINE const uint8_t *decode_events(decoding self, og_cursor in)
{
    og_batch *batch = self.batch;
    const decoding in_memory = self; /* `self` stays in registers if its address is not passed on */
    uint8_t *out = og_bytes_end(&batch->events, sizeof(og_event));
    const uint8_t *last_room = out;
    for (uint64_t time = 0;; batch->count++) {
        if (__builtin_expect(out >= last_room, false)) {
            batch->events.count = (size_t)(out - batch->events.items);
            out = og_bytes_end(&batch->events, 2 * sizeof(og_event));
            last_room = batch->events.items + batch->events.capacity - sizeof(og_event);
        }
        const uint8_t *start = in.at;
        og_cursor list;
        const uint8_t type = take_prefixes(&in, &time, &list);
        og_event *event = (og_event *)out;
        event->time = time;
        event->present = 0;
        event->region = OG_NONE;
        event->direction = OG_NO_DIRECTION;
        event->has_unreadable_attribute = false;
        if (type <= ATTRIBUTE_LIST)
            return start;
        if (list.at) {
            event->type = type;
            if (!decode_attributes(&in_memory, list.at, list.end, in.is_big_endian, event))
                return start;
        }
        if (!decode_record(&self, &in, type, event))
            return start;
        if (event->present)
            event->stored_words = OG_MAX_EVENT_FIELDS + 32 - __builtin_clz(event->present);
        out = (uint8_t *)og_event_after(event);
    }
}

void og_decode_chunk(const og_decoder *decoder, const og_local_definitions *local, og_chunk *chunk,
                     og_batch *batch)
{
    const og_cursor in = chunk->cursor;
    batch->events.count = batch->undefined.count = batch->count = 0;
    batch->untimed_count = count_untimed(in);
    og_layout_cache_clear(&batch->cache);
    /* The usual case gets a loop of its own, from which the compiler drops both tests. */
    if (!in.is_big_endian && !og_maps_ids(local))
        chunk->cursor.at =
            decode_events((decoding){decoder, decoder->definitions, local, batch, false},
                          (og_cursor){in.at, in.end, .is_big_endian = false});
    else
        chunk->cursor.at =
            decode_events((decoding){decoder, decoder->definitions, local, batch, true},
                          (og_cursor){in.at, in.end, .is_big_endian = in.is_big_endian});
    chunk->records = batch->count;
    /* After a malformed record, the rest are only counted, to tell how many events are lost. */
    while (skip_record(&chunk->cursor, &chunk->marker))
        chunk->records++;
}

void og_batch_free(og_batch *batch)
{
    OG_FREE(batch->events.items, batch->undefined.items);
    og_layout_cache_free(&batch->cache);
}
