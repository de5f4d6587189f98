/* The loops are read off the route: each move backwards begins a round. So their counts are true of
 * the steps, whichever of those were merged. */
#include "view/collapse/loop_nest.h"

#include "base/containers/id_map.h"
#include "view/collapse/place_order.h"

#include <string.h>

enum {
    MAX_LOOSE_PASSES = 16,
    MAX_LOOSE_DEPTH = 6 /* a deeper nest is rather a sign that the steps follow no loops */
};

static int compare_outer_first(const void *left, const void *right)
{
    const og_range *a = left;
    const og_range *b = right;
    if (a->first != b->first)
        return OG_COMPARE(a->first, b->first);
    return OG_COMPARE(b->end, a->end);
}

/* Returns its depth, from 1. A loop may go on to its next round from the middle of an inner one,
 * and is then widened to hold all of that. */
static uint32_t add_loop(og_nested_loops *loops, og_range places)
{
    uint32_t outer = (uint32_t)loops->count - 1;
    while (outer != OG_NONE && loops->items[outer].places.end <= places.first)
        outer = loops->items[outer].outer;
    OG_PUSH(*loops, (og_nested_loop){places, outer, {UINT32_MAX, 0}});
    uint32_t depth = 1;
    for (; outer != OG_NONE; outer = loops->items[outer].outer, depth++)
        loops->items[outer].places.end = OG_MAX(loops->items[outer].places.end, places.end);
    return depth;
}

/* Gives up, and returns false, beyond that depth. */
static bool list_loops(og_nested_loops *loops, const uint32_t *place_of, uint32_t step_count,
                       uint32_t max_depth)
{
    og_id_map known = {0};
    OG_ARRAY(og_range) ranges = {0};
    for (uint32_t i = 1; i < step_count; i++) {
        const og_range back = {place_of[i], place_of[i - 1] + 1};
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

/* Whether each task is joined in the round that creates it, as the picture would say. */
static bool keeps_joins_in_their_rounds(og_steps steps, const uint32_t *place_of)
{
    for (uint32_t step = 0; step < steps.count; step++) {
        const uint32_t last = OG_MIN(step + steps.overhangs[step], steps.count - 1);
        for (uint32_t later = step + 1; later <= last; later++)
            if (place_of[later] <= place_of[step])
                return false;
    }
    return true;
}

/* Gives the nest that route, unless it could not be drawn truly. */
static bool take_route(og_loop_nest *nest, const og_route *route, og_steps steps)
{
    uint32_t *place_of = og_order_places(route);
    og_nested_loops loops = {0};
    if (place_of[steps.count - 1] != route->place_count - 1 ||
        !list_loops(&loops, place_of, steps.count, MAX_LOOSE_DEPTH) ||
        !keeps_joins_in_their_rounds(steps, place_of)) {
        free(place_of);
        free(loops.items);
        return false;
    }
    free(nest->place_of);
    free(nest->loops.items);
    nest->place_of = place_of;
    nest->loops = loops;
    return true;
}

/* A route that cannot be drawn may lead to one that can. Returns the number of places. */
static uint32_t merge_loosely(og_loop_nest *nest, og_route route, og_steps steps)
{
    uint32_t place_count = route.place_count;
    route.place_of = og_alloc(steps.count, sizeof *route.place_of);
    memcpy(route.place_of, nest->place_of, steps.count * sizeof *route.place_of);
    for (int pass = 0; pass < MAX_LOOSE_PASSES && og_merge_like_rounds(&route, steps); pass++)
        if (take_route(nest, &route, steps))
            place_count = route.place_count;
    free(route.place_of);
    return place_count;
}

static void list_places(og_loop_nest *nest, uint32_t count)
{
    uint32_t loop = OG_NONE;
    uint32_t next = 0;
    for (uint32_t place = 0; place < count; place++) {
        while (loop != OG_NONE && nest->loops.items[loop].places.end <= place)
            loop = nest->loops.items[loop].outer;
        while (next < nest->loops.count && nest->loops.items[next].places.first == place)
            loop = next++;
        OG_PUSH(nest->places, (og_place){loop, {UINT32_MAX, 0}});
    }
}

/* Of something in the present run of its loop. A run is named by the step that begins it. */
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

static bool has_place(const og_nested_loop *loop, uint32_t place)
{
    return loop->places.first <= place && place < loop->places.end;
}

/* A round may lack some steps, so the fewest rounds of a loop are those of its rarest part. */
static void count_rounds(og_loop_nest *nest, uint32_t step_count)
{
    og_nested_loop *loops = nest->loops.items;
    counter *rounds = og_alloc(nest->loops.count, sizeof *rounds);
    counter *runs = og_alloc(nest->loops.count, sizeof *runs); /* in the run of the loop around */
    counter *visits = og_alloc(nest->places.count, sizeof *visits);
    uint32_t before = OG_NONE;
    for (uint32_t step = 0; step < step_count; before = nest->place_of[step++]) {
        const uint32_t now = nest->place_of[step];
        og_place *place = &nest->places.items[now];
        uint32_t common = place->loop;
        for (; common != OG_NONE && !has_place(&loops[common], before);
             common = loops[common].outer)
            count_in_run(&loops[common].rounds, &rounds[common], step);
        if (common != OG_NONE && now <= before)
            rounds[common].count++;
        for (uint32_t i = place->loop; i != common && loops[i].outer != OG_NONE; i = loops[i].outer)
            count_in_run(&loops[loops[i].outer].rounds, &runs[i], rounds[loops[i].outer].run);
        count_in_run(&place->visits, &visits[now],
                     place->loop == OG_NONE ? step : rounds[place->loop].run);
    }
    for (size_t i = 0; i < nest->loops.count; i++) {
        settle(&loops[i].rounds, rounds[i]);
        if (loops[i].outer != OG_NONE)
            settle(&loops[loops[i].outer].rounds, runs[i]);
    }
    for (size_t i = 0; i < nest->places.count; i++) {
        og_place *place = &nest->places.items[i];
        settle(&place->visits, visits[i]);
        if (place->loop != OG_NONE)
            loops[place->loop].rounds.min =
                OG_MIN(loops[place->loop].rounds.min, place->visits.min);
    }
    free(rounds);
    free(runs);
    free(visits);
}

bool og_find_loop_nest(og_loop_nest *nest, og_steps steps, bool is_loose)
{
    const og_route route = og_merge_equal_rounds(steps);
    if (!route.place_of)
        return false;
    *nest = (og_loop_nest){.place_of = route.place_of};
    list_loops(&nest->loops, nest->place_of, steps.count, UINT32_MAX);
    uint32_t place_count = route.place_count;
    if (is_loose)
        place_count = merge_loosely(nest, route, steps);
    list_places(nest, place_count);
    count_rounds(nest, steps.count);
    return true;
}

void og_loop_nest_free(og_loop_nest *nest)
{
    free(nest->place_of);
    free(nest->places.items);
    free(nest->loops.items);
}
