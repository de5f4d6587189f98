#include "base/containers/numbered_set.h"
#include "base/text.h"
#include "journal/address_index.h"
#include "model/model.h"
#include "unit.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static void id_map_keeps_dense_and_sparse_ids(void **state)
{
    (void)state;
    enum {
        COUNT = 20000
    };
    og_id_map map = {0};
    for (int round = 0; round < 2; round++) {
        /* Counting down, an id is too sparse for the direct table at first, and covered later. */
        for (uint32_t i = 0; i < COUNT; i++) {
            const uint64_t id = i % 2 ? COUNT - i : UINT64_MAX - ((uint64_t)i << 32);
            assert_int_equal(og_id_map_intern(&map, id, round ? 0 : i), i);
        }
    }
    assert_int_equal(map.count, COUNT);
    assert_int_equal(og_id_map_get(&map, 2), OG_NONE);
    og_id_map_free(&map);
}

static void a_huge_id_costs_no_memory(void **state)
{
    (void)state;
    og_id_map map = {0};
    og_id_map_intern(&map, 4000000000, 1);
    assert_in_range(map.direct_size + map.slot_count, 1, 1000);
    og_id_map_free(&map);
}

static void a_packed_column_gives_ranges_across_blocks_and_can_grow(void **state)
{
    (void)state;
    /* The blocks are constant, counting, with OG_NONE, and short. */
    const uint32_t count = 3 * OG_BLOCK_LENGTH + 5;
    uint32_t *expected = og_alloc(count + 1, sizeof *expected);
    for (uint32_t i = OG_BLOCK_LENGTH; i < count; i++)
        expected[i] = i == 2 * OG_BLOCK_LENGTH + 7 ? OG_NONE : 3 * i;
    expected[count] = 1U << 31;
    og_column column = og_pack_indices(
        memcpy(og_alloc(count, sizeof *expected), expected, count * sizeof *expected), count);
    og_append_index(&column, expected[count]);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(og_get_range(&column, i).first, expected[i]);
        assert_int_equal(og_get_range(&column, i).end, expected[i + 1]);
    }
    og_column_free(&column);
    free(expected);
}

static void a_numbered_set_numbers_its_members_in_order(void **state)
{
    (void)state;
    const size_t members[] = {1, 63, 64, 200, 255};
    const og_numbered_set set = og_numbered_set_new(256);
    for (size_t i = 0; i < OG_COUNT(members); i++)
        og_numbered_set_add(&set, members[i]);
    assert_int_equal(og_numbered_set_finish(&set), OG_COUNT(members));
    for (size_t i = 0; i < OG_COUNT(members); i++)
        assert_int_equal(og_position_in(&set, members[i]), i);
    assert_int_equal(og_position_in(&set, 0), OG_NONE);
    assert_int_equal(og_position_in(&set, 199), 2);
    assert_true(og_numbered_set_has(&set, 200) && !og_numbered_set_has(&set, 199));
    free(set.words);
}

static void expect_text(const char *text, og_syntax syntax, const char *expected)
{
    og_writer out = {0};
    og_put_text(&out, text, syntax);
    assert_string_equal(og_writer_text(&out), expected);
    og_writer_finish(&out);
}

static void each_syntax_escapes_what_it_would_read(void **state)
{
    (void)state;
    expect_text("<a b=\"&\">\n", OG_TEXT_XML, "&lt;a b=&quot;&amp;&quot;&gt;&#10;");
    expect_text("\"\\\n\x01", OG_TEXT_JSON, "\\\"\\\\\\n\\\\x01");
    expect_text("\\N &lt;\\", OG_TEXT_DOT_LABEL, "\\\\N &amp;lt;\\\\");
    expect_text("\x1b[31m\r\n", OG_TEXT_TERMINAL, "\\x1B[31m\\x0D\\n");
}

static void only_printable_utf8_passes(void **state)
{
    (void)state;
    expect_text("Größe ∂u 🦦", OG_TEXT_PLAIN, "Größe ∂u 🦦");
    expect_text("caf\xE9", OG_TEXT_PLAIN, "caf\\xE9");
    expect_text("\xC0\xAF", OG_TEXT_PLAIN, "\\xC0\\xAF");          /* overlong */
    expect_text("\xED\xA0\x80", OG_TEXT_PLAIN, "\\xED\\xA0\\x80"); /* a surrogate */
    expect_text("\xEF\xBF\xBF", OG_TEXT_PLAIN, "\\xEF\\xBF\\xBF"); /* forbidden in XML */
    expect_text("\xC2\x9B", OG_TEXT_PLAIN, "\\xC2\\x9B");          /* starts a terminal command */
    expect_text("\xE2\x82", OG_TEXT_PLAIN, "\\xE2\\x82");          /* cut */
}

static void shortening_keeps_both_ends_and_whole_characters(void **state)
{
    (void)state;
    og_writer out = {0};
    og_put_shortened(&out, "ääääääääääöü", 6);
    og_put_shortened(&out, "|a\nb|", 5);
    assert_string_equal(og_writer_text(&out), "äää…öü|a b|");
    og_writer_finish(&out);
}

static void durations_have_three_digits(void **state)
{
    (void)state;
    assert_string_equal(og_duration(0).text, "0 ns");
    assert_string_equal(og_duration(999).text, "999 ns");
    assert_string_equal(og_duration(1000).text, "1.00 µs");
    assert_string_equal(og_duration(20149999).text, "20.1 ms");
    assert_string_equal(og_duration(999500).text, "1.00 ms");
    assert_string_equal(og_duration(4321000000000).text, "4,321 s");
    assert_string_equal(og_duration(UINT64_MAX).text, "18,446,744,074 s");
}

static void numbers_are_written_and_read_to_64_bits(void **state)
{
    (void)state;
    og_writer out = {0};
    uint64_t number = 0;
    og_put_number(&out, UINT64_MAX);
    assert_true(og_parse_number(og_writer_text(&out), &number) && number == UINT64_MAX);
    assert_false(og_parse_number("18446744073709551616", &number));
    assert_false(og_parse_number("-1", &number));
    assert_false(og_parse_number("", &number));
    assert_string_equal(og_grouped(64600).text, "64,600");
    og_writer_finish(&out);
}

static void numbers_of_every_length_are_written_as_printf_would(void **state)
{
    (void)state;
    og_writer out = {0};
    for (uint64_t near = 1; near < UINT64_MAX / 10; near *= 10) {
        for (uint64_t number = near - 1; number < near * 10; number += near / 997 + 1) {
            char *expected = og_format("%llu", (unsigned long long)number);
            out.count = 0;
            og_put_number(&out, number);
            assert_string_equal(og_writer_text(&out), expected);
            free(expected);
        }
    }
    og_writer_finish(&out);
}

static void ticks_convert_without_overflow(void **state)
{
    (void)state;
    assert_int_equal(og_ticks_to_ns(2500000000ULL * 86400, 2500000000), 86400000000000);
    assert_int_equal(og_ticks_to_ns(UINT64_MAX, 1), UINT64_MAX);
}

/* Ranges are halved at random, so they nest as functions and their inlined parts do. */
static void the_innermost_range_is_found(void **state)
{
    (void)state;
    enum {
        END = 512
    };
    for (uint64_t seed = 0; seed < 20; seed++) {
        og_address_index index = {0};
        uint32_t innermost[END + 1];
        memset(innermost, 0xFF, sizeof innermost);
        for (uint32_t length = END, value = 0; length; length /= 2) {
            for (uint32_t first = 0; first < END; first += length, value++) {
                if (og_hash(seed, value) % 3)
                    continue;
                og_add_address_range(&index, first, first + length, value);
                for (uint32_t at = first; at < first + length; at++)
                    innermost[at] = value;
            }
        }
        og_sort_address_index(&index);
        for (uint32_t at = 0; at <= END; at++) {
            const og_address_range *found = og_range_at(&index, at);
            assert_int_equal(found ? found->value : OG_NONE, innermost[at]);
        }
        free(index.items);
    }
}

static void spilled_arrays_read_as_before_and_leave_no_file(void **state)
{
    enum {
        COUNT = 1 << 20
    };
    struct statfs disk;
    assert_int_equal(statfs(*state, &disk), 0);
    assert_int_equal(setenv("TMPDIR", *state, true), 0);
    og_indices plain = {0};
    og_column packed = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        OG_PUSH(plain, 3 * i);
        og_append(&packed, (uint64_t)i * i);
    }
    og_spill spill = {0};
    og_spill_add(&spill, (void *)&plain.items, COUNT * sizeof *plain.items);
    og_spill_add_column(&spill, &packed);
    og_spill_write(&spill);
    og_spill_switch(&spill);
    og_spill_evict(&spill);
    assert_int_equal((uint8_t *)plain.items == spill.mapping, disk.f_type != TMPFS_MAGIC);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_true(plain.items[i] == 3 * i && og_get(&packed, i) == (uint64_t)i * i);
    assert_int_equal(rmdir(*state), 0);
    assert_int_equal(mkdir(*state, 0700), 0);
    og_spill_free(&spill);
    og_column_free(&packed);
    free(plain.items);
    assert_int_equal(unsetenv("TMPDIR"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(id_map_keeps_dense_and_sparse_ids),
        cmocka_unit_test(a_huge_id_costs_no_memory),
        cmocka_unit_test(a_packed_column_gives_ranges_across_blocks_and_can_grow),
        cmocka_unit_test(a_numbered_set_numbers_its_members_in_order),
        cmocka_unit_test(each_syntax_escapes_what_it_would_read),
        cmocka_unit_test(only_printable_utf8_passes),
        cmocka_unit_test(shortening_keeps_both_ends_and_whole_characters),
        cmocka_unit_test(durations_have_three_digits),
        cmocka_unit_test(numbers_are_written_and_read_to_64_bits),
        cmocka_unit_test(numbers_of_every_length_are_written_as_printf_would),
        cmocka_unit_test(the_innermost_range_is_found),
        IN_FOLDER(spilled_arrays_read_as_before_and_leave_no_file),
        cmocka_unit_test(ticks_convert_without_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
