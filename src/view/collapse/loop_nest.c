/* Finds loops in the control flow: a jump to an earlier statement starts a new iteration. The
 * counts are taken from the steps themselves, so they are right whichever steps were merged. */
#include "view/collapse/loop_nest.h"

#include "base/containers/id_map.h"

#include <string.h>

enum {
    MAX_LOOSE_PASSES = 16,
    MAX_LOOSE_DEPTH = 6 /* a deeper nest suggests that the steps follow no loops at all */
};

OG_COMPARATOR(compare_outer_first, og_range, OG_ASCENDING(first), OG_DESCENDING(end))

/* Adds a loop and returns its depth, from 1. An outer loop may start its next iteration from the
 * middle of this one, and is then widened to contain all of it. */
static uint32_t add_loop(og_nested_loops *loops, og_range statements)
{
    uint32_t outer = (uint32_t)loops->count - 1;
    while (outer != OG_NONE && loops->items[outer].statements.end <= statements.first)
        outer = loops->items[outer].outer;
    OG_PUSH(*loops, (og_nested_loop){statements, outer, {UINT32_MAX, 0}});
    uint32_t depth = 1;
    for (; outer != OG_NONE; outer = loops->items[outer].outer, depth++)
        loops->items[outer].statements.end =
            OG_MAX(loops->items[outer].statements.end, statements.end);
    return depth;
}

/* Returns false if loops nest deeper than `max_depth`. */
static bool list_loops(og_nested_loops *loops, const uint32_t *statement_of, uint32_t step_count,
                       uint32_t max_depth)
{
    og_id_map known = {0};
    OG_ARRAY(og_range) ranges = {0};
    for (uint32_t i = 1; i < step_count; i++) {
        const og_range back = {statement_of[i], statement_of[i - 1] + 1};
        if (back.first < back.end && og_id_map_add(&known, (uint64_t)back.first << 32 | back.end))
            OG_PUSH(ranges, back);
    }
    OG_SORT(ranges, compare_outer_first);
    bool is_shallow = true;
    for (size_t i = 0; i < ranges.count && is_shallow; i++)
        is_shallow = add_loop(loops, ranges.items[i]) <= max_depth;
    free(ranges.items);
    og_id_map_free(&known);
    return is_shallow;
}

/* Whether each task is joined in the iteration that creates it, as the picture would say. */
static bool keeps_joins_in_their_iterations(og_steps steps, const uint32_t *statement_of)
{
    for (uint32_t step = 0; step < steps.count; step++) {
        const uint32_t last = OG_MIN(step + steps.overhangs[step], steps.count - 1);
        for (uint32_t later = step + 1; later <= last; later++)
            if (statement_of[later] <= statement_of[step])
                return false;
    }
    return true;
}

/* Gives the nest this control flow, unless a picture of it would be misleading. Returns whether it
 * did. */
static bool take_flow(og_loop_nest *nest, const og_control_flow *flow, og_steps steps)
{
    uint32_t *statement_of = og_order_statements(flow);
    og_nested_loops loops = {0};
    if (statement_of[steps.count - 1] != flow->statement_count - 1 ||
        !list_loops(&loops, statement_of, steps.count, MAX_LOOSE_DEPTH) ||
        !keeps_joins_in_their_iterations(steps, statement_of)) {
        OG_FREE(statement_of, loops.items);
        return false;
    }
    OG_FREE(nest->statement_of, nest->loops.items);
    nest->statement_of = statement_of;
    nest->loops = loops;
    return true;
}

/* Merges similar iterations, and keeps the last control flow that can be drawn. One that cannot may
 * still lead to one that can. Returns the number of statements. */
static uint32_t merge_loosely(og_loop_nest *nest, og_control_flow flow, og_steps steps)
{
    uint32_t statement_count = flow.statement_count;
    flow.statement_of = og_alloc(steps.count, sizeof *flow.statement_of);
    memcpy(flow.statement_of, nest->statement_of, steps.count * sizeof *flow.statement_of);
    for (int pass = 0; pass < MAX_LOOSE_PASSES && og_merge_similar_iterations(&flow, steps); pass++)
        if (take_flow(nest, &flow, steps))
            statement_count = flow.statement_count;
    free(flow.statement_of);
    return statement_count;
}

static void list_statements(og_loop_nest *nest, uint32_t count)
{
    uint32_t loop = OG_NONE;
    uint32_t next = 0;
    for (uint32_t statement = 0; statement < count; statement++) {
        while (loop != OG_NONE && nest->loops.items[loop].statements.end <= statement)
            loop = nest->loops.items[loop].outer;
        while (next < nest->loops.count && nest->loops.items[next].statements.first == statement)
            loop = next++;
        OG_PUSH(nest->statements, (og_statement){loop, {UINT32_MAX, 0}});
    }
}

/* Counts something in the current run of a loop, from entering the loop to leaving it. `run` is the
 * step that began that run. */
typedef struct {
    uint32_t run, count;
} counter;

static void settle(og_times *times, counter last)
{
    if (last.count)
        *times = (og_times){OG_MIN(times->min, last.count), OG_MAX(times->max, last.count)};
}

static void count_in_run(og_times *times, counter *own, uint32_t run)
{
    if (own->run != run) {
        settle(times, *own);
        *own = (counter){run, 0};
    }
    own->count++;
}

static bool has_statement(const og_nested_loop *loop, uint32_t statement)
{
    return loop->statements.first <= statement && statement < loop->statements.end;
}

/* An iteration may skip some steps. So a loop's fewest iterations are those of its least visited
 * statement or inner loop. */
static void count_iterations(og_loop_nest *nest, uint32_t step_count)
{
    og_nested_loop *loops = nest->loops.items;
    counter *iterations = og_alloc(nest->loops.count, sizeof *iterations);
    /* The runs of each loop, within the current run of its outer loop. */
    counter *runs = og_alloc(nest->loops.count, sizeof *runs);
    counter *visits = og_alloc(nest->statements.count, sizeof *visits);
    uint32_t before = OG_NONE;
    for (uint32_t step = 0; step < step_count; before = nest->statement_of[step++]) {
        const uint32_t now = nest->statement_of[step];
        og_statement *statement = &nest->statements.items[now];
        uint32_t common = statement->loop;
        for (; common != OG_NONE && !has_statement(&loops[common], before);
             common = loops[common].outer)
            count_in_run(&loops[common].iterations, &iterations[common], step);
        if (common != OG_NONE && now <= before)
            iterations[common].count++;
        for (uint32_t i = statement->loop; i != common && loops[i].outer != OG_NONE;
             i = loops[i].outer)
            count_in_run(&loops[loops[i].outer].iterations, &runs[i],
                         iterations[loops[i].outer].run);
        count_in_run(&statement->visits, &visits[now],
                     statement->loop == OG_NONE ? step : iterations[statement->loop].run);
    }
    for (size_t i = 0; i < nest->loops.count; i++) {
        settle(&loops[i].iterations, iterations[i]);
        if (loops[i].outer != OG_NONE)
            settle(&loops[loops[i].outer].iterations, runs[i]);
    }
    for (size_t i = 0; i < nest->statements.count; i++) {
        og_statement *statement = &nest->statements.items[i];
        settle(&statement->visits, visits[i]);
        if (statement->loop != OG_NONE)
            loops[statement->loop].iterations.min =
                OG_MIN(loops[statement->loop].iterations.min, statement->visits.min);
    }
    OG_FREE(iterations, runs, visits);
}

bool og_find_loop_nest(og_loop_nest *nest, og_steps steps, bool is_loose)
{
    const og_control_flow flow = og_merge_equal_iterations(steps);
    if (!flow.statement_of)
        return false;
    *nest = (og_loop_nest){.statement_of = flow.statement_of};
    list_loops(&nest->loops, nest->statement_of, steps.count, UINT32_MAX);
    list_statements(nest, is_loose ? merge_loosely(nest, flow, steps) : flow.statement_count);
    count_iterations(nest, steps.count);
    return true;
}

OG_COMPARATOR(compare_keys, uint64_t, OG_COMPARE(*a, *b))

bool og_make_unordered_loop(og_loop_nest *nest, const uint64_t *keys, uint32_t count,
                            uint64_t *hash)
{
    og_id_map seen = {0};
    OG_ARRAY(uint64_t) distinct = {0};
    for (uint32_t i = 0; i < count; i++)
        if (og_id_map_add(&seen, keys[i]))
            OG_PUSH(distinct, keys[i]);
    og_id_map_free(&seen);
    const uint32_t end = (uint32_t)distinct.count + 1;
    if (distinct.count < count) {
        OG_SORT(distinct, compare_keys);
        *nest = (og_loop_nest){.statement_of = og_alloc(count + 2, sizeof(uint32_t))};
        for (uint32_t i = 0; i < count; i++)
            nest->statement_of[i + 1] =
                1 + OG_BINARY_SEARCH(at, 0, distinct.count, distinct.items[at] < keys[i]);
        nest->statement_of[count + 1] = end;
        for (uint32_t i = 0; i <= end; i++)
            OG_PUSH(nest->statements, (og_statement){i && i < end ? 0 : OG_NONE, {1, 1}});
        OG_PUSH(nest->loops, (og_nested_loop){{1, end}, OG_NONE, {1, 1}});
        *hash = 0;
        OG_EACH (key, distinct)
            *hash = og_hash(*hash, *key);
    }
    free(distinct.items);
    return end <= count;
}

void og_loop_nest_free(og_loop_nest *nest)
{
    OG_FREE(nest->statement_of, nest->statements.items, nest->loops.items);
}
