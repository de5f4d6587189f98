#include "import/read_events.h"

#include "base/limits.h"
#include "base/text.h"
#include "import/event_reader.h"
#include "import/events/team_checks.h"

#define READER(name, file) extern const og_event_reader name;
#include "import/readers.inc"
#undef READER

static const og_event_reader *const readers[] = {
#define READER(name, file) &(name),
#include "import/readers.inc"
#undef READER
};

enum {
    READER_COUNT = OG_COUNT(readers),
    BATCH_LENGTH = 256
};

/* A bit for each reader. */
typedef uint16_t reader_set;
_Static_assert(READER_COUNT <= 16, "a reader_set holds every reader");

typedef struct {
    og_archive *archive;
    /* Threads only read these. */
    uint8_t *classes[READER_COUNT]; /* by region; NULL if the reader has no use in this archive */
    unsigned all_classes[READER_COUNT];
    reader_set *readers_by_region;
    reader_set readers_by_type[UINT8_MAX + 1];

    /* These belong to the thread that commits. */
    const og_record_sink *sink;
    og_diagnosis *faults;
    const unsigned *losses;
    uint32_t first_process, process;
    const og_location *location;
    uint64_t record_count;
    og_unpacker unpacker;
    og_team_checks team_checks;
} archive_reader;

typedef struct {
    og_translator translator;
    const archive_reader *parent;
    void (*producer_event)(og_translator *out, const og_event *event); /* or NULL */
    void *states[READER_COUNT];
} location_reader;

static void subscribe(archive_reader *self, unsigned index)
{
    const og_event_reader *reader = readers[index];
    const og_definitions *definitions = self->archive->definitions;
    const size_t regions = definitions->regions.count;
    if (!self->readers_by_region)
        self->readers_by_region = og_alloc(regions, sizeof(reader_set));
    uint8_t *classes = self->classes[index] = og_alloc(regions, sizeof *classes);
    for (size_t i = 0; i < regions && reader->classify; i++) {
        const og_region region = og_region_at(definitions, i);
        classes[i] = reader->classify(self->archive, &region);
        self->all_classes[index] |= classes[i];
        self->readers_by_region[i] |= (classes[i] != 0) << index;
    }
    for (const uint8_t *type = reader->event_types; type && *type; type++)
        self->readers_by_type[*type] |= 1U << index;
}

static void open_reader(location_reader *self, unsigned index)
{
    const og_event_reader *reader = readers[index];
    og_translator *out = &self->translator;
    og_reader_base *state = og_alloc(reader->state_bytes, 1);
    *state = (og_reader_base){out, out->archive->producer->dialect, self->parent->classes[index],
                              1U << index};
    self->states[index] = state;
    if (reader->open && !reader->open(state, self->parent->all_classes[index]))
        return;
    out->open_readers |= state->bit;
    out->readers_of_all_events |= reader->takes_all_events * state->bit;
}

static void *open_location(void *data, const og_location *location, og_bytes *output,
                           og_diagnosis *diagnosis)
{
    const archive_reader *parent = data;
    location_reader *self = og_alloc(1, sizeof *self);
    self->parent = parent;
    og_translator_init(&self->translator, parent->archive, location, output, diagnosis);
    self->translator.readers_by_type = parent->readers_by_type;
    self->translator.readers_by_region = parent->readers_by_region;
    if (!location->is_stream)
        self->producer_event = parent->archive->producer->event;
    for (unsigned i = 0; i < READER_COUNT; i++)
        if (parent->classes[i] && (!location->is_stream || readers[i]->reads_streams))
            open_reader(self, i);
    return self;
}

/* Takes `event`, and perhaps more. Returns the next. */
static OG_INLINE const og_event *take_some(location_reader *self, const og_event *event,
                                           const og_event *end)
{
    og_translator *out = &self->translator;
    out->time = event->time;
    if (event->type == OG_EVENT_BUFFER_FLUSH) {
        og_note_flush(out, event);
        return og_event_after(event);
    }
    if (out->open_readers) {
        const unsigned all = og_readers_of(out, event);
        for (unsigned left = all; left; left &= left - 1) {
            const unsigned index = (unsigned)__builtin_ctz(left);
            if (readers[index]->events && all == 1U << index && !self->producer_event)
                return readers[index]->events(self->states[index], event, end);
            readers[index]->event(self->states[index], event);
        }
    }
    if (self->producer_event)
        self->producer_event(out, event);
    return og_event_after(event);
}

static void take_events(void *state, const og_event *first, const og_event *end)
{
    while (first < end)
        first = take_some(state, first, end);
}

static void close_location(void *state, bool is_whole)
{
    location_reader *self = state;
    for (unsigned i = 0; i < READER_COUNT; i++) {
        if (self->translator.open_readers >> i & 1 && readers[i]->close)
            readers[i]->close(self->states[i], is_whole);
        free(self->states[i]);
    }
    og_translator_finish(&self->translator);
    free(self);
}

static void begin_process(const archive_reader *self)
{
    self->sink->begin_process(self->sink->data, self->process, &self->archive->traits,
                              self->faults);
}

static void end_process(archive_reader *self)
{
    self->sink->end_process(self->sink->data, *self->losses);
    og_team_checks_free(&self->team_checks);
}

static void begin_location(archive_reader *self, const og_location *location)
{
    while (self->process < self->first_process + location->process) {
        end_process(self);
        self->process++;
        begin_process(self);
    }
    self->location = location;
    self->unpacker.last = (og_packing_base){0};
    self->sink->begin_thread(self->sink->data, location->id, location->is_stream);
}

static void pass_on(archive_reader *self, const og_record *records, size_t count)
{
    const og_record_sink *sink = self->sink;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        self->record_count += 1 + (records[i].kind == OG_MPI_CALL);
        if (records[i].kind != OG_TEAM_SIZE && records[i].kind != OG_OBSOLETE_TASK_EVENT)
            continue;
        sink->take(sink->data, records + first, i - first);
        og_check_team_record(&self->team_checks, self->archive, self->location, &records[i]);
        first = i + 1;
    }
    sink->take(sink->data, records + first, count - first);
}

static bool is_within(og_archive *archive, uint64_t count, uint64_t max, const char *things)
{
    if (count <= max)
        return true;
    og_diagnose(archive->diagnosis, OG_LIMIT_EXCEEDED, "more than %s %s", og_grouped(max).text,
                things);
    archive->is_refused = true;
    return false;
}

static bool commit(void *data, const og_location *location, const og_bytes *output)
{
    archive_reader *self = data;
    if (location != self->location)
        begin_location(self, location);
    og_record batch[BATCH_LENGTH];
    for (const uint8_t *at = output->items; at && at < output->items + output->count;)
        pass_on(self, batch,
                og_unpack_records(&self->unpacker, &at, output->items + output->count, batch,
                                  BATCH_LENGTH));
    const og_sink_size size = self->sink->size(self->sink->data);
    return is_within(self->archive, size.tasks, OG_MAX_TASKS, "tasks") &&
           (self->sink->drops_records ||
            is_within(self->archive, self->record_count, OG_MAX_RECORDS, "events about tasks")) &&
           is_within(self->archive, size.action_bytes, OG_MAX_HISTORY_BYTES,
                     "bytes of events about tasks");
}

uint32_t og_read_events(og_trace *trace, og_archive *archive, const og_record_sink *sink,
                        uint32_t first_process, og_diagnosis *faults, uint64_t *record_count)
{
    archive_reader self = {
        .archive = archive,
        .sink = sink,
        .faults = faults,
        .losses = &trace->process_losses,
        .first_process = first_process,
        .process = first_process,
        .record_count = *record_count,
        .unpacker = {&archive->definitions->strings, .names = sink->names},
    };
    if (!archive->traits.clock.key)
        archive->traits.clock.key = first_process + 1ULL;
    const og_trace_facts *facts = &archive->diagnosis->facts;
    const bool has_streams = facts->streams && !facts->samples_machine;
    for (unsigned i = 0; i < READER_COUNT; i++)
        if (archive->producer->dialect || (readers[i]->reads_streams && has_streams))
            subscribe(&self, i);
    begin_process(&self);
    og_trace_read(trace, &(og_event_sink){&self, archive->needs, open_location, take_events,
                                          close_location, commit});
    end_process(&self);
    for (unsigned i = 0; i < READER_COUNT; i++)
        free(self.classes[i]);
    free(self.readers_by_region);
    og_unpacker_free(&self.unpacker);
    *record_count = self.record_count;
    return self.process + 1;
}
