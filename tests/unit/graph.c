/* The packed structures give back what they were given, and the DAG stays small. */
#include "base/containers/heap.h"
#include "graph_checks.h"
#include "shapes.h"
#include "unit.h"

/* Near `base`, or now and then anywhere. */
static uint64_t any_number(dice *random, uint64_t base, unsigned bits)
{
    const uint64_t noise = og_hash(4, random->state++);
    if (roll(random, 3000) == 0)
        return noise;
    return base + (bits ? noise >> (64 - bits) : 0);
}

static void a_column_holds_whatever_is_appended_or_set(void **state)
{
    (void)state;
    static const uint64_t bases[] = {0, UINT64_MAX, UINT64_MAX - 200, INT64_MAX - 100, 1ULL << 40};
    enum {
        COUNT = 3 * OG_BLOCK_LENGTH + 7
    };
    uint64_t *expected = og_alloc(COUNT, sizeof *expected);
    for (unsigned seed = 0; seed < 65 * OG_COUNT(bases); seed += 3) {
        dice random = dice_from(seed);
        const uint64_t base = bases[seed % OG_COUNT(bases)];
        og_column column = {0};
        for (uint32_t i = 0; i < COUNT; i++) {
            expected[i] = any_number(&random, base, seed % 65);
            og_append(&column, expected[i]);
            if (roll(&random, 50))
                continue;
            const uint32_t earlier = roll(&random, i + 1);
            expected[earlier] = any_number(&random, base, seed % 65);
            og_set(&column, earlier, expected[earlier]);
        }
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(og_get(&column, i), expected[i]);
        og_column_free(&column);
    }
    free(expected);
}

static void a_column_takes_the_bytes_that_its_numbers_need(void **state)
{
    (void)state;
    enum {
        COUNT = 100 * OG_BLOCK_LENGTH
    };
    og_column counting = {0};
    og_column constant = {0};
    og_column indices = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        og_append(&counting, (1ULL << 60) + i);
        og_append(&constant, 1ULL << 60);
        og_append_index(&indices, i % 2 ? OG_NONE : i % 200);
    }
    assert_int_equal(og_column_bytes(&counting) / COUNT, 2);
    assert_int_equal(og_column_bytes(&constant) / COUNT, 0);
    assert_int_equal(og_column_bytes(&indices) / COUNT, 1);
    assert_int_equal(og_get_index(&indices, 1), OG_NONE);
    og_column_free(&counting);
    og_column_free(&constant);
    og_column_free(&indices);
}

static void varints_of_every_length_come_back(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits < 64; bits++) {
        for (uint64_t less = 0; less < 2; less++) {
            const uint64_t number = (1ULL << bits) - less;
            uint8_t bytes[3 * OG_MAX_VARINT_BYTES];
            uint8_t *end = og_put_varint(bytes, number);
            end = og_put_difference(end, number, 77);
            end = og_put_difference(end, 77, number);
            const uint8_t *at = bytes;
            assert_int_equal(og_take_varint(&at), number);
            assert_int_equal(og_take_difference(&at, 77), number);
            assert_int_equal(og_take_difference(&at, number), 77);
            assert_ptr_equal(at, end);
        }
    }
}

static void a_heap_gives_the_lowest_key_and_then_the_lowest_tie(void **state)
{
    (void)state;
    og_heap heap = {0};
    for (uint32_t i = 0; i < 1000; i++) {
        const uint32_t rank = i * 613 % 1000;
        og_heap_push(&heap, (og_heap_entry){(uint64_t)(rank / 10) << 57, rank % 10, rank});
    }
    for (uint32_t rank = 0; rank < 1000; rank++)
        assert_int_equal(og_heap_pop(&heap).value, rank);
    free(heap.items);
}

static void the_actions_of_a_task_that_migrates_are_merged_by_time(void **state)
{
    (void)state;
    enum {
        THREADS = 5,
        ACTIONS = 500
    };
    og_history history = {0};
    og_action_list lists[2] = {0};
    for (uint32_t thread = 0; thread < THREADS; thread++)
        for (uint32_t i = 0; i < ACTIONS; i++)
            if (og_hash(5, i / 3) % THREADS == thread)
                og_history_add(&history, &lists[i % 2],
                               (og_action){1ULL << 62 | i, i, i, thread, OG_ACTION_CREATE, 1});
    for (uint32_t list = 0; list < 2; list++) {
        og_history_sort(&history, &lists[list]);
        og_action_reader in = og_read_actions(&history, lists[list].first);
        og_action action;
        for (uint32_t i = list; i < ACTIONS; i += 2) {
            assert_true(og_next_action(&in, &action));
            assert_int_equal(action.time, 1ULL << 62 | i);
            assert_int_equal(action.thread, og_hash(5, i / 3) % THREADS);
            assert_true(action.other == i && action.site == i && action.detail == 1);
        }
        assert_false(og_next_action(&in, &action));
    }
    og_history_free(&history);
}

static void the_dag_takes_few_bytes_for_each_task(void **state)
{
    (void)state;
    enum {
        TASKS = 100000
    };
    static const struct {
        const char *shape;
        size_t max_bytes;
    } limits[] = {{"fan", 20}, {"chain", 56}, {"recursion", 50}, {"steps", 24}, {"stencil", 30}};
    for (size_t i = 0; i < OG_COUNT(limits); i++) {
        char *folder = make_folder();
        assert_true(write_shape(limits[i].shape, TASKS, folder));
        loaded trace = load(folder);
        assert_int_equal(trace.diagnosis->facts.tasks, TASKS);
        assert_in_range(og_dag_bytes(&trace.run->dag) / TASKS, 8, limits[i].max_bytes);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_holds_whatever_is_appended_or_set),
        cmocka_unit_test(a_column_takes_the_bytes_that_its_numbers_need),
        cmocka_unit_test(varints_of_every_length_come_back),
        cmocka_unit_test(a_heap_gives_the_lowest_key_and_then_the_lowest_tie),
        cmocka_unit_test(the_actions_of_a_task_that_migrates_are_merged_by_time),
        cmocka_unit_test(the_dag_takes_few_bytes_for_each_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
