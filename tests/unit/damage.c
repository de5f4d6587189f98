/* Cuts and flips bytes in real archives. Nothing may crash or hang, and no cut may pass. */
#include "graph_checks.h"
#include "raw_events.h"
#include "tracers.h"
#include "unit.h"

#include <glob.h>
#include <unistd.h>

typedef struct {
    const char *path;
    uint8_t *bytes;
    size_t size;
} file_copy;

static file_copy read_file(const char *path)
{
    const og_bytes bytes = load_bytes(path);
    return (file_copy){path, bytes.items, bytes.count};
}

static void write_file(const file_copy *copy, size_t size)
{
    save_bytes(copy->path, copy->bytes, size);
}

/* Returns whether the trace was found invalid. */
static bool survives(const char *folder, uint64_t max_events)
{
    char *anchor = og_format("%s/trace.otf2", folder);
    loaded trace = load(anchor);
    const bool is_invalid = og_has_errors(trace.diagnosis);
    assert_true(trace.run->has_graph || is_invalid);
    if (trace.run->has_graph)
        assert_null(shape_fault(&trace.graph));
    assert_true(trace.diagnosis->facts.events <= max_events);
    loaded_free(&trace);
    free(anchor);
    return is_invalid;
}

static uint64_t events_of_healthy(const char *folder)
{
    loaded trace = load(folder);
    const uint64_t events = trace.diagnosis->facts.events;
    assert_false(og_has_errors(trace.diagnosis));
    loaded_free(&trace);
    return events;
}

/* Half the cuts fall where they are hardest to see: by a chunk's end, or after bytes that look
 * like the marks that end a file. */
static size_t choose_cut(const file_copy *file, dice *random)
{
    const size_t anywhere = roll(random, (uint32_t)file->size);
    const uint32_t way = roll(random, 4);
    if (way == 0 && anywhere > TEST_CHUNK_BYTES)
        return anywhere / TEST_CHUNK_BYTES * TEST_CHUNK_BYTES + 20 - roll(random, 40);
    const uint8_t *marks = memmem(file->bytes + anywhere, file->size - anywhere, "\2\1", 2);
    if (way == 1 && marks && marks + 2 < file->bytes + file->size)
        return (size_t)(marks + 2 - file->bytes);
    return anywhere;
}

static void damage_every_file(const char *folder, uint64_t seed, int rounds)
{
    dice random = dice_from(seed);
    const uint64_t events = events_of_healthy(folder);
    char *pattern = og_format("%s/{trace.*,trace/*}", folder);
    glob_t paths;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        const file_copy file = read_file(paths.gl_pathv[i]);
        for (int round = 0; round < rounds; round++) {
            const size_t cut = choose_cut(&file, &random);
            write_file(&file, OG_MIN(cut, file.size - 1));
            if (!survives(folder, events))
                fail_msg("%s passes when cut to %zu bytes", file.path, cut);

            uint8_t *byte = &file.bytes[roll(&random, (uint32_t)file.size)];
            const uint8_t before = *byte;
            *byte ^= roll(&random, 2) ? 1U << roll(&random, 8) : 1 + roll(&random, 255);
            write_file(&file, file.size);
            survives(folder, events);
            *byte = before;
        }
        write_file(&file, file.size);
        free(file.bytes);
    }
    globfree(&paths);
    free(pattern);
}

static int rounds_or(int usual)
{
    const char *more = getenv("OG_TEST_ROUNDS");
    return more ? (int)strtol(more, NULL, 10) : usual;
}

static void archives_of_one_chunk_survive(void **state)
{
    (void)state;
    for (trace_form form = 0; form < FORM_COUNT; form++) {
        char *folder = make_folder();
        write_random_trace(folder, form, 3);
        damage_every_file(folder, form, rounds_or(25));
        remove_folder(folder);
    }
}

enum {
    MANY_TASKS = 6000
};

static void write_many_chunks(const char *folder)
{
    annotator run = annotate_root(folder);
    for (uint64_t task = 1; task <= MANY_TASKS; task++) {
        char *label = og_format("%0100lu", task);
        annotate_create(&run, 0, task, label, 1);
        annotate_start(&run, task);
        annotate_end(&run, task);
        free(label);
    }
    annotate_finish(&run);
}

static void archives_of_many_chunks_survive(void **state)
{
    write_many_chunks(*state);
    damage_every_file(*state, 1, rounds_or(25));
}

static uint64_t tasks_when_cut(const char *folder, const file_copy *file, size_t size)
{
    write_file(file, size);
    loaded trace = load(folder);
    assert_string_equal(codes_of(&trace), "damaged-file");
    assert_true(trace.run->has_graph);
    const uint64_t tasks = trace.diagnosis->facts.tasks;
    loaded_free(&trace);
    return tasks;
}

static void recovery_keeps_every_whole_event(void **state)
{
    write_many_chunks(*state);
    char *path = og_format("%s/trace/0.evt", (char *)*state);
    const file_copy file = read_file(path);
    assert_true(file.size > 2 * (size_t)TEST_CHUNK_BYTES);
    assert_int_equal(tasks_when_cut(*state, &file, file.size - 5), MANY_TASKS);
    assert_in_range(tasks_when_cut(*state, &file, file.size / 2), MANY_TASKS * 49 / 100,
                    MANY_TASKS * 51 / 100);
    memset(file.bytes + file.size - 1000, 0, 1000);
    assert_in_range(tasks_when_cut(*state, &file, file.size), MANY_TASKS - 15, MANY_TASKS - 5);
    free(file.bytes);
    free(path);
}

static void recovery_needs_no_anchor(void **state)
{
    write_many_chunks(*state);
    char *anchor = og_format("%s/trace.otf2", (char *)*state);
    unlink(anchor);
    loaded trace = load(*state);
    assert_string_equal(codes_of(&trace), "missing-file");
    assert_int_equal(trace.diagnosis->facts.tasks, MANY_TASKS);
    assert_int_equal(trace.diagnosis->incomplete_tasks, 0);
    loaded_free(&trace);
    free(anchor);
}

static void files_that_end_by_a_chunk_boundary_are_whole(void **state)
{
    (void)state;
    /* With no new timestamp, each of these events takes two bytes, and a request three. */
    const uint32_t events_in_chunk = (TEST_CHUNK_BYTES - 27) / 2;
    for (uint32_t extra = 0; extra < 60; extra++) {
        char *folder = make_folder();
        archive *out = archive_open(folder);
        OTF2_EvtWriter *events = archive_events(out, 0);
        if (extra % 2)
            OTF2_EvtWriter_MpiRequestTest(events, NULL, 1, 1);
        for (uint32_t i = 0; i < events_in_chunk - 20 + extra / 2; i++)
            OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, 1);
        archive_close(out);
        assert_int_equal(events_of_healthy(folder), events_in_chunk - 20 + extra / 2 + extra % 2);
        remove_folder(folder);
    }
}

static void *allocate_one_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                void **chunk, uint64_t size)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = og_alloc(size, 1));
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static void events_that_a_flush_adds_are_no_damage(void **state)
{
    static const OTF2_MemoryCallbacks memory = {allocate_one_chunk, free_chunk};
    archive *out = archive_open_with(*state, TEST_CHUNK_BYTES, &memory);
    for (uint32_t i = 0; i < TEST_CHUNK_BYTES; i++)
        OTF2_EvtWriter_MpiCollectiveBegin(archive_events(out, 0), NULL, 1);
    archive_close(out);
    assert_true(events_of_healthy(*state) > TEST_CHUNK_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(archives_of_one_chunk_survive),
        IN_FOLDER(archives_of_many_chunks_survive),
        IN_FOLDER(recovery_keeps_every_whole_event),
        IN_FOLDER(recovery_needs_no_anchor),
        cmocka_unit_test(files_that_end_by_a_chunk_boundary_are_whole),
        IN_FOLDER(events_that_a_flush_adds_are_no_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
