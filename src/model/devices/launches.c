#include "model/devices/launches.h"

/* What a launch and its operation can be matched by, the most reliable first. */
typedef enum {
    BY_CALLSITE,
    BY_REGION,
    BY_STREAM,
    BY_KIND, /* both are of a kernel, or of a copy */
    MATCH_KEY_COUNT
} match_key;

typedef struct {
    uint64_t key, time;
    uint32_t index;
    bool is_operation;
} candidate;

typedef OG_ARRAY(candidate) candidates;

typedef struct {
    og_range operations;
    uint64_t location;
    uint32_t joined, joined_by; /* the last operation that a call waited for, and the call's task */
} stream;

typedef struct {
    og_device_log *log;
    og_model *model;
    OG_ARRAY(stream) streams;
} matcher;

/* 0 if the call cannot be matched in this way. */
static uint64_t key_of_call(const og_device_call *call, match_key by)
{
    const bool is_copy = call->traits & OG_LAUNCHES_COPY;
    if (call->traits & OG_OFFLOADS)
        return by == BY_REGION ? call->site + 1ULL : 0;
    if (!is_copy && !(call->traits & OG_LAUNCHES_KERNEL))
        return 0;
    const uint64_t keys[MATCH_KEY_COUNT] = {[BY_CALLSITE] = call->callsite,
                                            [BY_STREAM] =
                                                call->stream ? call->stream << 1 | is_copy : 0,
                                            [BY_KIND] = call->stream ? 0 : 1U + is_copy};
    return keys[by];
}

static uint64_t key_of_operation(const matcher *self, const og_device_operation *operation,
                                 match_key by)
{
    const uint64_t location = self->model->threads.items[operation->thread].location;
    const uint64_t keys[MATCH_KEY_COUNT] = {operation->callsite, operation->site + 1ULL,
                                            (location + 1) << 1 | operation->is_copy,
                                            1U + operation->is_copy};
    return keys[by];
}

OG_COMPARATOR(compare_candidates, candidate, OG_ASCENDING(key), OG_ASCENDING(is_operation),
              OG_ASCENDING(time), OG_ASCENDING(index))

/* Pairs the nth launch with the nth operation. One stream keeps that order; with several streams it
 * is a guess. */
static void pair_up(const matcher *self, const candidate *launches, size_t count, match_key by)
{
    og_device_log *log = self->log;
    const candidate *operations = launches + count;
    bool has_one_stream = true;
    for (size_t i = 0; i < count; i++) {
        if (by == BY_KIND && operations[i].time < launches[i].time)
            return;
        has_one_stream &= log->operations.items[operations[i].index].thread ==
                          log->operations.items[operations[0].index].thread;
    }
    for (size_t i = 0; i < count; i++) {
        log->calls.items[launches[i].index].operation = operations[i].index;
        log->operations.items[operations[i].index].launch = launches[i].index;
    }
    if (!has_one_stream)
        log->totals.guessed_launches += count;
}

/* Launches and operations with one key are paired only if their counts are equal. Otherwise any of
 * them could be the odd one out. */
static void match(const matcher *self, match_key by)
{
    const og_device_log *log = self->log;
    candidates all = {0};
    for (uint32_t i = 0; i < log->calls.count; i++) {
        const og_device_call *call = &log->calls.items[i];
        if (call->operation == OG_NONE && key_of_call(call, by))
            OG_PUSH(all, (candidate){key_of_call(call, by), call->begin, i, false});
    }
    for (uint32_t i = 0; i < log->operations.count && all.count; i++) {
        const og_device_operation *each = &log->operations.items[i];
        if (each->launch == OG_NONE)
            OG_PUSH(all, (candidate){key_of_operation(self, each, by), each->begin, i, true});
    }
    OG_SORT(all, compare_candidates);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        size_t launches = 0;
        for (; end < all.count && all.items[end].key == all.items[first].key; end++)
            launches += !all.items[end].is_operation;
        if (2 * launches == end - first)
            pair_up(self, &all.items[first], launches, by);
    }
    free(all.items);
}

static void list_streams(matcher *self)
{
    const og_device_operation *all = self->log->operations.items;
    for (uint32_t i = 0; i < self->log->operations.count; i++) {
        if (!i || all[i].thread != all[i - 1].thread)
            OG_PUSH(self->streams, (stream){{i, i},
                                            self->model->threads.items[all[i].thread].location,
                                            OG_NONE,
                                            OG_NONE});
        OG_LAST(self->streams).operations.end++;
    }
}

/* Links the operations of a stream in order, and creates each at its launch. An operation with an
 * unknown launch gets that of the operation before, but on the stream itself and not on a thread of
 * the host. */
static void chain(const matcher *self, const stream *own)
{
    og_model *model = self->model;
    og_device_operation *all = self->log->operations.items;
    const og_model_process *process = &OG_LAST(model->processes);
    og_device_call origin = {process->clock.first_time, .task = OG_NONE};
    uint64_t issued = 0;
    for (uint32_t i = own->operations.first; i < own->operations.end; i++) {
        self->log->totals.unknown_launches += all[i].launch == OG_NONE;
        if (all[i].launch == OG_NONE)
            origin.thread = all[i].thread;
        else
            origin = self->log->calls.items[all[i].launch];
        all[i].issued = issued = OG_MAX(issued, origin.begin);
        og_insert_action(model, origin.task == OG_NONE ? process->initial : origin.task,
                         (og_action){origin.begin, all[i].task, OG_NONE, origin.thread,
                                     OG_ACTION_CREATE, OG_IS_DETACHED});
        if (i == own->operations.first)
            continue;
        model->tasks.items[all[i - 1].task].is_joined = true;
        OG_PUSH(model->links, (og_link){all[i - 1].task, all[i].task, .kind = OG_EDGE_DEPEND});
    }
}

/* The stream's last operation that was launched before the call, and that ended before the call
 * did. If `is_sure`, the call waits for all earlier launches, so the end is not tested. OG_NONE if
 * there is none. */
static uint32_t find_awaited(const matcher *self, const stream *own, const og_device_call *call,
                             bool is_sure)
{
    const og_device_operation *all = self->log->operations.items;
    const uint32_t end =
        OG_BINARY_SEARCH(i, own->operations.first, own->operations.end,
                         all[i].issued <= call->begin && all[i].issued < call->end &&
                             (all[i].end <= call->end || (is_sure && all[i].launch != OG_NONE)));
    return end == own->operations.first ? OG_NONE : end - 1;
}

/* Links the call to the operation of this stream that it waits for. Returns whether that is a
 * guess: the call names no stream, and the operation ended during the call. */
static bool join(const matcher *self, stream *own, const og_device_call *call)
{
    og_model *model = self->model;
    const og_device_operation *all = self->log->operations.items;
    const bool is_named = call->stream == own->location + 1;
    const bool has_own = call->operation != OG_NONE;
    const bool is_own = has_own && call->operation >= own->operations.first &&
                        call->operation < own->operations.end;
    if (!is_named && !is_own && (call->stream || has_own))
        return false;
    const uint32_t awaited = find_awaited(self, own, call, is_named && !has_own);
    const bool is_guess = !is_named && !is_own && !(call->traits & OG_WAITS_FOR_ALL);
    if (call->traits & OG_MAY_RETURN_EARLY && awaited != call->operation)
        return false;
    if (awaited == OG_NONE || (is_guess && all[awaited].end < call->begin) ||
        (awaited == own->joined && call->task == own->joined_by))
        return false;
    own->joined = awaited;
    own->joined_by = call->task;
    model->tasks.items[all[awaited].task].is_joined = true;
    model->point_kinds.items[call->point + 1] = OG_NODE_DEVICE_WAIT;
    OG_PUSH(model->links,
            (og_link){all[awaited].task, call->point + 1, false, true, .kind = OG_EDGE_JOIN});
    return is_guess;
}

void og_match_launches(og_device_log *log, og_model *model)
{
    matcher self = {log, model, {0}};
    list_streams(&self);
    for (match_key by = 0; by < MATCH_KEY_COUNT && self.streams.count; by++)
        match(&self, by);
    OG_EACH (each, self.streams)
        chain(&self, each);
    OG_EACH (call, log->calls) {
        if (!call->point)
            continue;
        bool is_guess = false;
        OG_EACH (each, self.streams)
            is_guess |= join(&self, each, call);
        /* With one stream, there is nothing else that it could have waited for. */
        log->totals.guessed_waits += is_guess && self.streams.count > 1;
    }
    model->has_call_links |= self.streams.count > 0;
    free(self.streams.items);
    log->calls.count = log->operations.count = 0;
}
