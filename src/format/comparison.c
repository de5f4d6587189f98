#include "format/cells.h"
#include "format/stats_output.h"

#include <stdio.h>

enum {
    MAX_ROWS = 20
};

typedef struct {
    og_row sides[2];
    size_t place;
} pair;

static uint64_t distance(uint64_t a, uint64_t b)
{
    return OG_MAX(a, b) - OG_MIN(a, b);
}

/* A changed count first, then the largest change in work. */
static int compare_pairs(const void *left, const void *right)
{
    const pair *both[] = {left, right};
    uint64_t changes[2];
    bool is_recounted[2];
    for (int i = 0; i < 2; i++) {
        changes[i] = distance(both[i]->sides[0].work_ns, both[i]->sides[1].work_ns);
        is_recounted[i] = both[i]->sides[0].count != both[i]->sides[1].count;
    }
    if (is_recounted[0] != is_recounted[1])
        return OG_COMPARE(is_recounted[1], is_recounted[0]);
    if (changes[0] != changes[1])
        return OG_COMPARE(changes[1], changes[0]);
    return OG_COMPARE(both[0]->place, both[1]->place);
}

static void put_change(og_writer *out, og_short_text (*format)(uint64_t), uint64_t old,
                       uint64_t new)
{
    char change[sizeof(og_short_text)] = "";
    if (old && old != new)
        (void)snprintf(change, sizeof change, "%+.0f%%", 100 * (og_ratio(new, old) - 1));
    og_put_number_cell(out, format(old).text, 9);
    og_put_number_cell(out, format(new).text, 9);
    if (format != og_grouped)
        og_put_number_cell(out, change, 7);
}

static void put_pair(og_writer *out, const char *name, const og_row sides[2])
{
    og_put_name_cell(out, name, OG_NAME_WIDTH);
    put_change(out, og_grouped, sides[0].count, sides[1].count);
    put_change(out, og_duration, sides[0].work_ns, sides[1].work_ns);
    put_change(out, og_duration, sides[0].span_ns, sides[1].span_ns);
    og_put(out, "\n");
}

static void put_verdict(og_writer *out, const char *difference)
{
    if (!difference) {
        og_put(out, "The shapes are the same.\n");
        return;
    }
    og_put(out, "The shapes differ, first at\n");
    char *lines = og_copy(difference);
    for (char *rest = lines; rest;) {
        og_put(out, "  ");
        og_put_shortened(out, strsep(&rest, "\n"), 200);
        og_put(out, "\n");
    }
    free(lines);
}

void og_write_comparison(og_writer *out, const og_stats *old, const og_stats *new,
                         const char *difference)
{
    const og_stats *both[] = {old, new};
    OG_ARRAY(pair) pairs = {0};
    og_id_map known = {0};
    og_row totals[2];
    for (int i = 0; i < 2; i++) {
        totals[i] = (og_row){
            .count = both[i]->tasks, .work_ns = both[i]->work_ns, .span_ns = both[i]->span_ns};
        OG_EACH (row, both[i]->constructs) {
            /* Two builds seldom lie in one folder. */
            const uint32_t index = og_id_map_intern(
                &known, og_hash_text(og_base_name(row->name), false), (uint32_t)pairs.count);
            if (index >= pairs.count)
                OG_PUSH(pairs, (pair){.place = index});
            og_row *side = &pairs.items[index].sides[i];
            *side = (og_row){row->name, .count = side->count + row->count,
                             .work_ns = side->work_ns + row->work_ns,
                             .span_ns = side->span_ns + row->span_ns};
        }
    }
    OG_SORT(pairs, compare_pairs);
    put_verdict(out, difference);
    og_put_format(out, "\n%*s%18s%18s%25s\n%-*s%9s%9s%9s%9s%16s%9s\n", OG_NAME_WIDTH, "", "count",
                  "work", "span", OG_NAME_WIDTH, "construct", "old", "new", "old", "new", "old",
                  "new");
    put_pair(out, "all", totals);
    for (size_t i = 0; i < OG_MIN(pairs.count, (size_t)MAX_ROWS); i++) {
        const og_row *sides = pairs.items[i].sides;
        put_pair(out, og_text_or(sides[1].name, sides[0].name), sides);
    }
    if (pairs.count > MAX_ROWS)
        og_put_format(out, "and %s more that changed less\n",
                      og_grouped(pairs.count - MAX_ROWS).text);
    free(pairs.items);
    og_id_map_free(&known);
}
