#include "view/collapse/rounds.h"

#include "base/containers/id_map.h"
#include "view/collapse/repeats.h"

/* By step, the earlier one that it repeats, or OG_NONE. NULL if none does. */
static uint32_t *find_originals(og_steps steps)
{
    og_repeats found = {0};
    og_find_repeats(steps.keys, steps.overhangs, steps.count, UINT32_MAX, &found);
    if (!found.count) {
        free(found.items);
        return NULL;
    }
    uint32_t *originals = og_alloc_none(steps.count);
    /* A round has at most half the steps of its loop, so all levels together take linear time. */
    while (found.count) {
        const og_repeat outer = found.items[--found.count];
        for (uint32_t i = outer.period; i < outer.period * outer.times; i++)
            originals[outer.first + i] = outer.first + i - outer.period;
        const size_t first_inner = found.count;
        og_find_repeats(steps.keys + outer.first, steps.overhangs + outer.first, outer.period,
                        UINT32_MAX, &found);
        for (size_t i = first_inner; i < found.count; i++)
            found.items[i].first += outer.first;
    }
    free(found.items);
    return originals;
}

/* Turns originals into places, and returns how many there are. */
static uint32_t number_places(uint32_t *originals, uint32_t count)
{
    uint32_t places = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (originals[i] == OG_NONE)
            originals[i] = places++;
        else
            originals[i] = originals[originals[i]];
    }
    return places;
}

og_route og_merge_equal_rounds(og_steps steps)
{
    og_route route = {find_originals(steps), steps.count, 0};
    if (route.place_of)
        route.place_count = number_places(route.place_of, steps.count);
    return route;
}

/* Frees the originals, which are by place. Returns whether there are fewer places. */
static bool merge_places(og_route *route, uint32_t *originals)
{
    const uint32_t before = route->place_count;
    route->place_count = number_places(originals, before);
    for (uint32_t i = 0; i < route->step_count; i++)
        route->place_of[i] = originals[route->place_of[i]];
    free(originals);
    return route->place_count < before;
}

/* The places lack the later rounds, and so no longer tell how many there were. */
static bool merge_repeating_places(og_route *route, og_steps steps)
{
    uint64_t *keys = og_alloc(route->place_count, sizeof *keys);
    uint8_t *overhangs = og_alloc(route->place_count, sizeof *overhangs);
    for (uint32_t i = 0; i < steps.count; i++) {
        keys[route->place_of[i]] = steps.keys[i];
        overhangs[route->place_of[i]] = steps.overhangs[i];
    }
    uint32_t *originals = find_originals((og_steps){keys, overhangs, route->place_count});
    free(keys);
    free(overhangs);
    return originals && merge_places(route, originals);
}

uint32_t og_first_original(uint32_t *originals, uint32_t place)
{
    while (originals[place] != OG_NONE) {
        if (originals[originals[place]] != OG_NONE)
            originals[place] = originals[originals[place]];
        place = originals[place];
    }
    return place;
}

/* Merges equal steps that follow one place, or that lead to one, as a Stallings folding does. A
 * round that is unlike the others thus shares all but its difference with them. Without a loop to
 * start from, nothing merges. */
static bool merge_equal_neighbours(og_route *route, og_steps steps, bool goes_backwards)
{
    uint32_t *originals = og_alloc_none(route->place_count);
    og_id_map neighbours = {0}; /* by a place, and the neighbour's key */
    uint32_t from = OG_NONE;
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = goes_backwards ? steps.count - 1 - i : i;
        const uint32_t own = og_first_original(originals, route->place_of[step]);
        const uint32_t known = og_first_original(
            originals, og_id_map_intern(&neighbours, og_hash(from, steps.keys[step]), own));
        if (own != known)
            originals[OG_MAX(own, known)] = OG_MIN(own, known);
        /* The next step is its own place's neighbour anyway, and may be the other's too. */
        from = known;
    }
    og_id_map_free(&neighbours);
    return merge_places(route, originals);
}

bool og_merge_like_rounds(og_route *route, og_steps steps)
{
    return merge_equal_neighbours(route, steps, false) ||
           merge_equal_neighbours(route, steps, true) || merge_repeating_places(route, steps);
}
