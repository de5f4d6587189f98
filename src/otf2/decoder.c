#include "otf2/decoder.h"

#include "otf2/event_formats.h"

enum {
    TIMESTAMP = 5,
    ATTRIBUTE_LIST = 6,
    /* libotf2 refuses a list that is longer than its attributes can be. */
    MAX_ATTRIBUTE_BYTES = 15,
    MAX_COUNT_BYTES = 5,
    /* In place of an attribute's slot. */
    UNWANTED = OG_MAX_WANTED_ATTRIBUTES,
    UNDEFINED,
};

typedef struct {
    const og_decoder *decoder;
    const og_local_definitions *local;
    og_batch *batch;
    bool maps_ids;
} decoding;

static uint8_t find_slot(const og_decoder *decoder, uint32_t id)
{
    const uint32_t attribute = og_defined(decoder->definitions, OG_DEF_ATTRIBUTE, id);
    if (attribute == OG_NONE)
        return UNDEFINED;
    return decoder->slots[attribute];
}

void og_decoder_init(og_decoder *decoder, const og_definitions *definitions,
                     const og_event_needs *needs)
{
    const og_indices *names = &definitions->attribute_names;
    *decoder = (og_decoder){definitions, *needs, .slots = og_alloc(names->count, sizeof(uint8_t))};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = og_defined_string(definitions, names->items[i]);
        decoder->slots[i] = UNWANTED;
        for (size_t slot = 0; slot < needs->attribute_count; slot++)
            if (strcmp(name, needs->attributes[slot].name) == 0)
                decoder->slots[i] = (uint8_t)slot;
    }
    for (uint32_t id = 0; id < OG_COUNT(decoder->slots_by_id); id++)
        decoder->slots_by_id[id] = find_slot(decoder, id);
    for (size_t slot = 0; slot < needs->attribute_count; slot++)
        decoder->string_slots |= (uint32_t)needs->attributes[slot].is_string << slot;
}

void og_decoder_free(og_decoder *decoder)
{
    free(decoder->slots);
}

static void note_undefined(og_batch *batch, og_def_kind kind, uint64_t id)
{
    OG_PUSH(batch->undefined, (og_undefined_use){batch->count, {id, kind}});
}

/* The definition's place among those of its kind, or OG_NONE. */
static OG_INLINE uint32_t refer(const decoding *self, og_def_kind kind, uint64_t id)
{
    const uint32_t index = og_defined(self->decoder->definitions, kind, id);
    if (index == OG_NONE && !og_is_no_reference(kind, id))
        note_undefined(self->batch, kind, id);
    return index;
}

/* A global id. */
static OG_INLINE uint64_t take_id(const decoding *self, og_cursor *in, og_def_kind kind)
{
    if (kind == OG_DEF_IO_PARADIGM)
        return og_take_byte(in);
    unsigned size = sizeof(uint32_t);
    if (kind == OG_DEF_LOCATION)
        size = sizeof(uint64_t);
    const uint64_t id = og_take_compressed(in, size);
    if (!self->maps_ids)
        return id;
    return og_global_id(self->local, kind, id) & UINT64_MAX >> (64 - 8 * size);
}

typedef enum {
    IS_INTEGER,
    IS_STRING, /* one that is defined */
    IS_OTHER,
} value_class;

/* Of the types that few producers write. */
static value_class take_rare_value(decoding self, og_cursor *in, uint8_t type, uint64_t *value)
{
    if (type == OTF2_TYPE_UINT16 || type == OTF2_TYPE_INT16) {
        *value = og_take_integer(in, sizeof(uint16_t));
        return IS_INTEGER;
    }
    if (type == OTF2_TYPE_LOCATION) {
        *value = take_id(&self, in, OG_DEF_LOCATION);
        refer(&self, OG_DEF_LOCATION, *value);
        return IS_INTEGER;
    }
    const og_def_kind kind = og_kind_of_type(type);
    if (kind != OG_DEF_KIND_COUNT)
        refer(&self, kind, take_id(&self, in, kind));
    else if (type == OTF2_TYPE_FLOAT)
        in->at += sizeof(float);
    else if (type == OTF2_TYPE_DOUBLE)
        in->at += sizeof(double);
    else
        og_take_compressed(in, sizeof(uint64_t)); /* as any later type will be written */
    return IS_OTHER;
}

static OG_INLINE value_class take_value(const decoding *self, og_cursor *in, uint64_t *value)
{
    static const uint8_t integer_sizes[UINT8_MAX + 1] = {
        [OTF2_TYPE_UINT8] = 1, [OTF2_TYPE_UINT32] = 4, [OTF2_TYPE_UINT64] = 8,
        [OTF2_TYPE_INT8] = 1,  [OTF2_TYPE_INT32] = 4,  [OTF2_TYPE_INT64] = 8};
    const uint8_t type = og_take_byte(in);
    if (type == OTF2_TYPE_STRING) {
        *value = refer(self, OG_DEF_STRING, take_id(self, in, OG_DEF_STRING));
        if (*value == OG_NONE)
            return IS_OTHER;
        return IS_STRING;
    }
    if (integer_sizes[type] == 1) {
        *value = og_take_byte(in);
        return IS_INTEGER;
    }
    if (integer_sizes[type]) {
        *value = og_take_compressed(in, integer_sizes[type]);
        return IS_INTEGER;
    }
    og_cursor rest = *in;
    uint64_t rare = 0;
    const value_class found = take_rare_value(*self, &rest, type, &rare);
    in->at = rest.at;
    in->is_corrupt = rest.is_corrupt;
    *value = rare;
    return found;
}

/* False if the list makes no sense, as when it has one attribute twice. */
static OG_INLINE bool decode_attributes(const decoding *self, og_cursor in, og_event *event)
{
    const og_decoder *decoder = self->decoder;
    const uint64_t bytes = (uint64_t)(in.end - in.at);
    uint64_t left = og_take_compressed(&in, sizeof(uint32_t));
    if (bytes > left * MAX_ATTRIBUTE_BYTES + MAX_COUNT_BYTES)
        return false;
    uint64_t low_ids = 0;
    og_id_map high_ids = {0};
    uint32_t present = 0;
    for (; left && in.at < in.end; left--) {
        const uint32_t id = (uint32_t)take_id(self, &in, OG_DEF_ATTRIBUTE);
        uint64_t value = 0;
        const value_class found = take_value(self, &in, &value);
        uint8_t slot = 0;
        if (id < OG_COUNT(decoder->slots_by_id)) {
            if (low_ids >> id & 1)
                break;
            low_ids |= (uint64_t)1 << id;
            slot = decoder->slots_by_id[id];
        } else {
            if (!og_id_map_add(&high_ids, id))
                break;
            slot = find_slot(decoder, id);
        }
        if (slot == UNWANTED)
            continue;
        if (slot == UNDEFINED) {
            note_undefined(self->batch, OG_DEF_ATTRIBUTE, id);
            event->has_unreadable_attribute = true;
        } else if (found == (decoder->string_slots >> slot & 1)) {
            event->attributes[slot] = value;
            present |= 1U << slot;
        } else {
            event->has_unreadable_attribute = true;
        }
    }
    if (high_ids.count)
        og_id_map_free(&high_ids);
    event->present = present;
    return !left && !og_has_failed(&in);
}

_Static_assert(IS_INTEGER == 0 && IS_STRING == 1, "a bit of string_slots is the class it wants");

static uint64_t take_strings(decoding self, og_cursor *in)
{
    const uint64_t count = og_take_compressed(in, sizeof(uint32_t));
    for (uint64_t i = 0; i < count && !og_has_failed(in); i++)
        refer(&self, OG_DEF_STRING, take_id(&self, in, OG_DEF_STRING));
    return count;
}

/* Returns the bits of the first, or 0. */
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
    if (format >= OG_FIELD_ID) {
        const og_def_kind kind = (og_def_kind)(format - OG_FIELD_ID);
        const uint64_t id = take_id(self, in, kind);
        refer(self, kind, id);
        return id;
    }
    if (format == OG_FIELD_REGION)
        return take_id(self, in, OG_DEF_REGION);
    if (format == OG_FIELD_64_BITS)
        return og_take_compressed(in, sizeof(uint64_t));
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
    event->region = og_defined(self->decoder->definitions, OG_DEF_REGION, id);
    if (event->region == OG_NONE)
        note_undefined(self->batch, OG_DEF_REGION, id);
}

/* With unwinding on, Score-P writes these in place of Enter and Leave. */
static OG_INLINE void cross_context(const decoding *self, og_event *event, og_direction direction)
{
    const og_definitions *definitions = self->decoder->definitions;
    const uint32_t context = og_defined(definitions, OG_DEF_CALLING_CONTEXT, event->fields[0]);
    if (context == OG_NONE)
        return;
    const uint32_t id = definitions->calling_context_regions.items[context];
    if (og_defined(definitions, OG_DEF_REGION, id) != OG_NONE)
        cross_region(self, event, direction, id);
}

/* What follows the fields that are known belongs to a later version of OTF2. */
static OG_INLINE bool decode_fields(const decoding *self, og_cursor in, og_event *event)
{
    const uint8_t *formats = og_event_formats[event->type].fields;
    uint8_t count = 0;
    for (; count < OG_MAX_EVENT_FIELDS && formats[count] && !og_is_overrun(&in); count++)
        event->fields[count] = take_field(self, &in, formats[count]);
    if (og_has_failed(&in))
        return false;
    event->stored_words = count;
    if (event->present)
        event->stored_words = (uint8_t)(OG_MAX_EVENT_FIELDS + 32 - __builtin_clz(event->present));
    if (event->type == OG_EVENT_ENTER)
        cross_region(self, event, OG_ENTERS, (uint32_t)event->fields[0]);
    else if (event->type == OG_EVENT_LEAVE)
        cross_region(self, event, OG_LEAVES, (uint32_t)event->fields[0]);
    else if (event->type == OG_EVENT_CALLING_CONTEXT_ENTER)
        cross_context(self, event, OG_ENTERS);
    else if (event->type == OG_EVENT_CALLING_CONTEXT_LEAVE)
        cross_context(self, event, OG_LEAVES);
    return true;
}

/* A record, with what leads up to it. */
typedef struct {
    uint64_t time;
    bool has_time; /* it, or one before it in the chunk */
    bool has_attributes;
    uint8_t type;
    og_cursor attributes, fields;
} record;

/* False at a marker, and at a fault. */
static OG_INLINE bool take_record(og_cursor *in, record *next)
{
    next->type = og_take_byte(in);
    if (next->type == TIMESTAMP) {
        next->time = og_take_integer(in, sizeof(uint64_t));
        next->has_time = true;
        next->type = og_take_byte(in);
    }
    next->has_attributes = next->type == ATTRIBUTE_LIST;
    if (next->has_attributes) {
        next->attributes = og_take_body(in);
        if (og_is_overrun(in))
            return false;
        next->type = og_take_byte(in);
    }
    if (next->type <= ATTRIBUTE_LIST)
        return false;
    if (og_event_formats[next->type].form == OG_RECORD_IS_ONE_NUMBER) {
        next->fields = *in;
        og_take_compressed(in, sizeof(uint64_t));
    } else {
        next->fields = og_take_body(in);
    }
    return !og_has_failed(in);
}

static OG_INLINE bool decode_event(const decoding *self, const record *next)
{
    og_batch *batch = self->batch;
    og_event *event = (og_event *)og_bytes_end(&batch->events, sizeof(og_event));
    event->time = next->time;
    event->present = 0;
    event->region = OG_NONE;
    event->direction = OG_CROSSES_NOTHING;
    event->type = next->type;
    event->has_unreadable_attribute = false;
    if (next->has_attributes && !decode_attributes(self, next->attributes, event))
        return false;
    if (!decode_fields(self, next->fields, event))
        return false;
    batch->events.count += og_stored_size(event);
    batch->count++;
    if (!next->has_time)
        batch->untimed_count++;
    return true;
}

static OG_INLINE void decode_records(decoding self, og_chunk *chunk, bool is_big_endian)
{
    og_cursor in = {chunk->cursor.at, chunk->cursor.end, .is_big_endian = is_big_endian};
    record next = {0};
    uint64_t records = 0;
    for (bool makes_sense = true; take_record(&in, &next); records++)
        if (makes_sense)
            makes_sense = decode_event(&self, &next);
    chunk->cursor = in;
    chunk->records = records;
    chunk->marker = next.type;
}

void og_decode_chunk(const og_decoder *decoder, const og_local_definitions *local, og_chunk *chunk,
                     og_batch *batch)
{
    batch->events.count = batch->undefined.count = 0;
    batch->count = batch->untimed_count = 0;
    /* The usual case gets a loop of its own, from which the compiler drops both tests. */
    if (!chunk->cursor.is_big_endian && !og_maps_ids(local))
        decode_records((decoding){decoder, local, batch, false}, chunk, false);
    else
        decode_records((decoding){decoder, local, batch, true}, chunk, chunk->cursor.is_big_endian);
}

void og_batch_free(og_batch *batch)
{
    free(batch->events.items);
    free(batch->undefined.items);
}
