#include "otf2/nesting.h"

#include <inttypes.h>
#include <otf2/OTF2_Definitions.h>
#include <string.h>

/* Bounds the cost of a Leave. A partner that lies deeper is found at the end of the process. */
enum {
    SEARCH_DEPTH = 64
};

static og_region find_region(const og_nesting *nesting, uint32_t id)
{
    const uint32_t index = og_defined(nesting->definitions, OG_DEF_REGION, id);
    if (index == OG_NONE)
        return (og_region){.name = OG_NONE};
    return og_region_at(nesting->definitions, index);
}

static void report(const og_nesting *nesting, og_code code, const og_region_event *at,
                   const char *fault)
{
    const char *name =
        og_defined_string(nesting->definitions, find_region(nesting, at->region).name);
    og_diagnose(nesting->diagnosis, code,
                "location %" PRIu64 ", event %" PRIu64 ", region %u \"%.60s\" %s", at->location,
                at->position, at->region, name, fault);
}

static void report_unpaired(const og_nesting *nesting, og_code code, const og_region_event *at)
{
    if (at->is_leave)
        report(nesting, code, at, "is left but not entered");
    else
        report(nesting, code, at, "is never left");
}

/* Code from gcc never tells the runtime that a "single" has ended, so the tracer cannot know. */
static void excuse_endless_single(og_nesting *nesting, const og_region_event *entered, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (find_region(nesting, entered[i].region).role == OTF2_REGION_ROLE_SINGLE_SBLOCK)
            nesting->has_gap = true;
}

void og_nesting_leave_outer(og_nesting *nesting, og_region_event event)
{
    const size_t count = nesting->open.count;
    for (size_t above = 0; above < OG_MIN(count, (size_t)SEARCH_DEPTH); above++) {
        og_region_event *entered = &nesting->open.items[count - 1 - above];
        if (entered->region != event.region)
            continue;
        excuse_endless_single(nesting, entered + 1, above);
        if (above && entered->position > nesting->last_switch) {
            const bool is_one_paradigm = find_region(nesting, entered[0].region).paradigm ==
                                         find_region(nesting, entered[1].region).paradigm;
            og_code code = OG_OVERLAPPING_REGIONS;
            if (is_one_paradigm && !nesting->has_gap)
                code = OG_UNBALANCED_REGION;
            report(nesting, code, &event, "is left before a region inside it");
        }
        memmove(entered, entered + 1, above * sizeof *entered);
        nesting->open.count--;
        return;
    }
    OG_PUSH(nesting->unopened, event);
}

static void hand_over(og_nesting *nesting, const og_region_event *event)
{
    if (nesting->has_gap)
        report_unpaired(nesting, OG_OVERLAPPING_REGIONS, event);
    else if (nesting->last_switch)
        OG_PUSH(nesting->unpaired, *event);
    else
        report_unpaired(nesting, OG_UNBALANCED_REGION, event);
}

void og_nesting_end_location(og_nesting *nesting)
{
    excuse_endless_single(nesting, nesting->open.items, nesting->open.count);
    OG_EACH (event, nesting->unopened)
        hand_over(nesting, event);
    OG_EACH (event, nesting->open)
        hand_over(nesting, event);
    nesting->open.count = nesting->unopened.count = 0;
    nesting->last_switch = 0;
    nesting->has_gap = false;
}

void og_nesting_merge(og_nesting *process, const og_nesting *location)
{
    OG_EACH (event, location->unpaired)
        OG_PUSH(process->unpaired, *event);
}

OG_COMPARATOR(compare_events, og_region_event, OG_ASCENDING(region), OG_ASCENDING(is_leave),
              OG_ASCENDING(location), OG_ASCENDING(position))

void og_nesting_end_process(og_nesting *nesting)
{
    OG_SORT(nesting->unpaired, compare_events);
    const og_region_event *all = nesting->unpaired.items;
    for (size_t first = 0, end = 0; first < nesting->unpaired.count; first = end) {
        size_t leaves = 0;
        for (; end < nesting->unpaired.count && all[end].region == all[first].region; end++)
            leaves += all[end].is_leave;
        /* Enters come first and Leaves last, so the surplus of either is in the middle. */
        const size_t pairs = OG_MIN(leaves, end - first - leaves);
        for (size_t i = first + pairs; i < end - pairs; i++)
            report_unpaired(nesting, OG_UNBALANCED_REGION, &all[i]);
    }
    og_nesting_free(nesting);
}

void og_nesting_free(og_nesting *nesting)
{
    OG_FREE(nesting->open.items, nesting->unopened.items, nesting->unpaired.items);
    *nesting = (og_nesting){.definitions = nesting->definitions, .diagnosis = nesting->diagnosis};
}
