#include "producer/dialect.h"

#include "base/limits.h"
#include "base/text.h"

static const og_dialect *const dialects[] = {
    &og_otter_task_graph, &og_otter_openmp,   &og_recorder,   &og_scorep,
    &og_eztrace_ompt,     &og_eztrace_openmp, &og_plain_otf2, /* last: it accepts any archive */
};

static void append(og_translator *out, og_record record)
{
    og_timeline *timeline = &OG_LAST(out->records->timelines);
    if (timeline->records.count)
        record.time = OG_MAX(record.time, OG_LAST(timeline->records).time);
    OG_PUSH(timeline->records, record);
    out->records->record_count++;
}

/* The time that a tracer takes to write its buffer is no task's work. The event that set the flush
 * off still bears the time before it, so the pause is placed once a later time is seen. */
static void pause_for_flush(og_translator *out)
{
    if (!out->flush_end || out->time < out->flush_end)
        return;
    if (out->current != OG_NO_TASK) {
        append(out, (og_record){out->flush_begin, out->current, OG_NO_TASK, OG_NONE, OG_SWITCH, 0});
        append(out, (og_record){out->flush_end, OG_NO_TASK, out->current, OG_NONE, OG_SWITCH, 0});
    }
    out->flush_end = 0;
}

void og_emit(og_translator *out, og_record_kind kind, uint64_t task, uint64_t other, uint32_t site,
             uint8_t detail)
{
    pause_for_flush(out);
    append(out, (og_record){out->time, task, other, site, kind, detail});
}

void og_emit_step(og_translator *out, og_record_kind kind, uint64_t task)
{
    og_emit(out, kind, task, OG_NO_TASK, OG_NONE, 0);
}

void og_switch_to(og_translator *out, uint64_t next)
{
    if (next != out->current)
        og_emit(out, OG_SWITCH, out->current, next, OG_NONE, 0);
    out->current = next;
}

void og_end_task(og_translator *out, uint64_t task, uint64_t next, uint8_t detail)
{
    const bool hands_over = task == out->current && next != task;
    og_emit(out, OG_END, task, hands_over ? next : OG_NO_TASK, OG_NONE, detail);
    if (hands_over)
        out->current = next;
    og_switch_to(out, next == task ? OG_NO_TASK : next);
}

static void begin_location(void *data, const og_location *location)
{
    og_translator *out = data;
    out->starts_process = !out->location || out->location->process != location->process;
    out->location = location;
    out->time = out->flush_end = 0;
    out->current = OG_NO_TASK;
    OG_PUSH(out->records->timelines,
            (og_timeline){.id = location->id, .process = location->process});
}

static bool take_event(void *data, const og_event *event)
{
    og_translator *out = data;
    out->time = event->time;
    if (event->kind == OG_EVENT_FLUSH) {
        pause_for_flush(out);
        out->flush_begin = event->time;
        out->flush_end = event->value > event->time ? event->value : 0;
    } else if (out->dialect->event) {
        out->dialect->event(out, event);
    }
    if (out->records->record_count <= OG_MAX_RECORDS)
        return true;
    og_diagnose(out->diagnosis, OG_LIMIT_EXCEEDED, "more than %s events about tasks",
                og_grouped(OG_MAX_RECORDS).text);
    out->is_refused = true;
    return false;
}

static void end_location(void *data, bool is_whole)
{
    og_translator *out = data;
    if (out->dialect->end_location)
        out->dialect->end_location(out, is_whole);
    og_switch_to(out, OG_NO_TASK);
}

og_translator *og_translator_new(const og_definitions *definitions, og_records *records,
                                 og_diagnosis *diagnosis)
{
    og_translator *out = og_alloc(1, sizeof *out);
    *out = (og_translator){.definitions = definitions, .records = records, .diagnosis = diagnosis};
    records->ticks_per_second = definitions->ticks_per_second;
    const og_dialect *const *next = dialects;
    do {
        out->dialect = *next++;
        diagnosis->producer = out->dialect->recognise(definitions);
    } while (!diagnosis->producer);
    out->needs = out->dialect->needs;
    out->state = out->dialect->start(out);
    return out;
}

og_event_sink og_translator_sink(og_translator *translator)
{
    return (og_event_sink){
        .data = translator,
        .needs = translator->needs,
        .begin_location = begin_location,
        .event = take_event,
        .end_location = end_location,
    };
}

bool og_translator_finish(og_translator *translator)
{
    if (translator->dialect->finish)
        translator->dialect->finish(translator);
    const bool is_usable = !translator->is_refused;
    if (!is_usable)
        translator->diagnosis->losses |= OG_LOST_MEANING;
    free(translator);
    return is_usable;
}

/* Shown only if the trace turns out to have no tasks. */
static void describe_contents(const uint64_t topics[OG_TOPIC_COUNT], og_diagnosis *diagnosis)
{
    static const char *const names[OG_TOPIC_COUNT] = {
        [OG_TOPIC_REGIONS] = "regions", [OG_TOPIC_MPI] = "MPI",
        [OG_TOPIC_THREADS] = "threads", [OG_TOPIC_RMA] = "remote memory",
        [OG_TOPIC_METRICS] = "metrics", [OG_TOPIC_SAMPLES] = "samples",
        [OG_TOPIC_IO] = "I/O",
    };
    og_writer list = {0};
    for (og_topic topic = OG_TOPIC_REGIONS; topic < OG_TOPIC_COUNT; topic++)
        if (topics[topic])
            og_put_format(&list, "%s%s (%s)", list.count ? ", " : "", names[topic],
                          og_grouped(topics[topic]).text);
    if (list.count)
        og_set_cause(diagnosis, OG_NO_TASKS, "Its events are about %s.", og_writer_text(&list));
    og_writer_finish(&list);
}

bool og_translate(og_trace *trace, og_records *records, og_diagnosis *diagnosis)
{
    og_translator *translator = og_translator_new(og_trace_definitions(trace), records, diagnosis);
    const og_event_sink sink = og_translator_sink(translator);
    uint64_t topics[OG_TOPIC_COUNT];
    og_trace_read(trace, &sink, topics);
    describe_contents(topics, diagnosis);
    return og_translator_finish(translator);
}
