#include "otf2/backlog.h"

#include <endian.h>

/* A number is a byte with its length, and then that many bytes. All eight are copied, whatever the
 * length, so an event needs room for the longest form of each of its fields. */
enum {
    MAX_FIELDS = 7 + OG_MAX_WANTED_ATTRIBUTES,
    MAX_EVENT_BYTES = MAX_FIELDS * (1 + sizeof(uint64_t))
};

static inline uint8_t *put(uint8_t *at, uint64_t number)
{
    const uint8_t length = (uint8_t)(8 - __builtin_clzll(number | 1) / 8);
    const uint64_t bytes = htole64(number);
    *at = length;
    memcpy(at + 1, &bytes, sizeof bytes);
    return at + 1 + length;
}

static inline uint64_t take(const uint8_t **at)
{
    const uint8_t length = **at;
    uint64_t bytes = 0;
    memcpy(&bytes, *at + 1, sizeof bytes);
    *at += 1 + length;
    return le64toh(bytes) & UINT64_MAX >> (64 - 8 * length);
}

static bool has_fields(og_event_kind kind)
{
    return kind != OG_EVENT_OTHER && kind != OG_EVENT_ENTER && kind != OG_EVENT_LEAVE;
}

void og_backlog_add(og_backlog *backlog, const og_event *event)
{
    if (backlog->bytes.capacity - backlog->bytes.count < MAX_EVENT_BYTES)
        backlog->bytes.items = og_grow(backlog->bytes.items, &backlog->bytes.capacity,
                                       backlog->bytes.count + MAX_EVENT_BYTES, 1);
    uint8_t *at = backlog->bytes.items + backlog->bytes.count;
    at =
        put(at, (uint64_t)event->present << 8 | event->kind << 1 | event->has_unreadable_attribute);
    at = put(at, event->time - backlog->last_time);
    if (has_fields(event->kind)) {
        at = put(put(put(at, event->comm), event->thread), event->generation);
        at = put(put(at, event->parameter), event->value);
    } else {
        at = put(at, event->region);
    }
    for (uint32_t left = event->present; left; left &= left - 1)
        at = put(at, event->values[__builtin_ctz(left)]);
    backlog->bytes.count = (size_t)(at - backlog->bytes.items);
    backlog->last_time = event->time;
}

static const uint8_t *take_event(const uint8_t *at, og_event *event)
{
    const uint64_t head = take(&at);
    event->present = (uint32_t)(head >> 8);
    event->kind = (uint8_t)head >> 1;
    event->has_unreadable_attribute = head & 1;
    event->time += take(&at);
    event->region = OG_NONE;
    if (has_fields(event->kind)) {
        event->comm = (uint32_t)take(&at);
        event->thread = (uint32_t)take(&at);
        event->generation = (uint32_t)take(&at);
        event->parameter = (uint32_t)take(&at);
        event->value = take(&at);
    } else {
        event->region = (uint32_t)take(&at);
    }
    for (uint32_t left = event->present; left; left &= left - 1)
        event->values[__builtin_ctz(left)] = take(&at);
    return at;
}

bool og_backlog_drain(og_backlog *backlog, const og_event_sink *sink)
{
    og_event event = {0};
    bool goes_on = true;
    const uint8_t *first = backlog->bytes.items;
    for (const uint8_t *at = first; goes_on && first && at < first + backlog->bytes.count;) {
        at = take_event(at, &event);
        goes_on = sink->event(sink->data, &event);
    }
    og_backlog_free(backlog);
    return goes_on;
}

void og_backlog_free(og_backlog *backlog)
{
    free(backlog->bytes.items);
    *backlog = (og_backlog){0};
}
