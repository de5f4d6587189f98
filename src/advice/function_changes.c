#include "advice/function_changes.h"

#include "base/text.h"

#include <math.h>

/* A change must pass all three. A run has hundreds of functions, so three deviations would often
 * name one by chance. */
static const double min_deviations = 3.5, min_share_of_function = 0.1, min_share_of_run = 0.005;

/* The modules that have a function of one name, as a hash that ignores their order. */
typedef struct {
    uint64_t modules[2];
    uint32_t count;
} namesakes;

typedef struct {
    const og_profile *const *profiles;
    const og_names *const *names;
    og_id_map name_numbers, change_numbers;
    OG_ARRAY(namesakes) by_name;
    og_function_changes changes;
} comparison;

static uint64_t hash_name(const og_names *names, uint32_t function)
{
    return og_hash_text(og_name_of_function(names, function), false);
}

static uint64_t hash_module(const og_names *names, uint32_t function)
{
    return og_hash_text(og_base_name(og_module_of_function(names, function)), false);
}

static namesakes *namesakes_of(comparison *self, uint64_t name)
{
    const uint32_t number = og_id_map_number(&self->name_numbers, name);
    if (number >= self->by_name.count)
        OG_PUSH(self->by_name, (namesakes){0});
    return &self->by_name.items[number];
}

static void find_namesakes(comparison *self, size_t side)
{
    og_id_map seen = {0};
    OG_EACH (frame, self->profiles[side]->tree.frames) {
        const uint64_t name = hash_name(self->names[side], frame->function);
        const uint64_t both = og_hash(name, hash_module(self->names[side], frame->function));
        if (!og_id_map_add(&seen, both))
            continue;
        namesakes *all = namesakes_of(self, name);
        all->modules[side] += both;
        all->count++;
    }
    og_id_map_free(&seen);
}

/* A program or a library may have another name in the new run. So modules tell namesakes apart only
 * if both runs have the same ones, and else the namesakes are summed. */
static uint32_t change_of(comparison *self, size_t side, uint32_t function)
{
    const og_names *names = self->names[side];
    const uint64_t name = hash_name(names, function);
    const namesakes *all = namesakes_of(self, name);
    const bool needs_module = all->count > 2 && all->modules[0] == all->modules[1];
    const uint32_t number = og_id_map_number(
        &self->change_numbers, needs_module ? og_hash(name, hash_module(names, function)) : name);
    if (number == self->changes.count)
        OG_PUSH(self->changes, (og_function_change){og_name_of_function(names, function),
                                                    .needs_module = needs_module});
    const char **module = &self->changes.items[number].modules[side];
    const char *own = og_module_of_function(names, function);
    *module = *module && strcmp(*module, own) != 0 ? "" : own;
    return number;
}

/* The table of functions will not do, since it lacks those with few samples. */
static void add_costs(comparison *self, size_t side)
{
    const og_profile *profile = self->profiles[side];
    const og_stack_frame *frames = profile->tree.frames.items;
    const size_t count = profile->tree.frames.count;
    uint32_t *numbers = og_alloc(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = change_of(self, side, frames[i].function);
    uint32_t *last_stacks = og_alloc_none(self->changes.count); /* so recursion counts once */
    for (uint32_t stack = 0; stack < count; stack++) {
        const og_cost *cost = &profile->own[stack];
        og_add_cost(&self->changes.items[numbers[stack]].own[side], cost);
        for (uint32_t at = stack; at != OG_NONE && cost->ns; at = frames[at].caller) {
            if (last_stacks[numbers[at]] != stack)
                og_add_cost(&self->changes.items[numbers[at]].total[side], cost);
            last_stacks[numbers[at]] = stack;
        }
    }
    OG_FREE(numbers, last_stacks);
}

static uint64_t change_in_time(const og_cost costs[2])
{
    return OG_MAX(costs[0].ns, costs[1].ns) - OG_MIN(costs[0].ns, costs[1].ns);
}

/* Counts of samples are taken to be Poisson's: a time t that is sampled every p has the variance
 * t * p. The two runs may have different rates, and a measured time has no variance. */
static og_trend trend_of(const og_cost costs[2], const og_profile *const profiles[2])
{
    const double greater = (double)OG_MAX(costs[0].ns, costs[1].ns);
    double variance = 0;
    for (size_t i = 0; i < 2; i++) {
        const og_cost *known = costs[i].samples ? &costs[i] : &profiles[i]->whole;
        variance += greater * og_ratio(known->ns, known->samples);
    }
    const double ns = (double)change_in_time(costs);
    if (ns <= min_deviations * sqrt(variance) || ns <= min_share_of_function * (greater - ns) ||
        ns <= min_share_of_run * (double)OG_MIN(profiles[0]->whole.ns, profiles[1]->whole.ns))
        return OG_STAYED;
    return costs[1].ns > costs[0].ns ? OG_GREW : OG_SHRANK;
}

static uint64_t rank_of(const og_function_change *change)
{
    return change_in_time(change->trend == OG_STAYED ? change->total : change->own);
}

OG_COMPARATOR(compare_changes, og_function_change, OG_ASCENDING(trend),
              OG_COMPARE(rank_of(b), rank_of(a)), strcmp(a->name, b->name),
              strcmp(og_text_or(a->modules[0], ""), og_text_or(b->modules[0], "")))

const char *og_why_incomparable(const og_profile *const profiles[2])
{
    if (!profiles[0]->whole.ns)
        return "the old trace has no call stacks";
    if (!profiles[1]->whole.ns)
        return "the new trace has no call stacks";
    if (profiles[0]->is_measured != profiles[1]->is_measured)
        return "one trace is sampled and the other instrumented";
    return NULL;
}

og_function_changes og_compare_functions(const og_profile *const profiles[2],
                                         const og_names *const names[2])
{
    comparison self = {profiles, .names = names};
    for (size_t side = 0; side < 2; side++)
        find_namesakes(&self, side);
    for (size_t side = 0; side < 2; side++)
        add_costs(&self, side);
    og_function_changes kept = {0};
    OG_EACH (each, self.changes) {
        each->trend = trend_of(each->own, profiles);
        each->total_trend = trend_of(each->total, profiles);
        for (size_t side = 0; side < 2; side++)
            if (!each->total[side].ns)
                each->modules[side] = NULL;
        if (each->trend != OG_STAYED || og_tells_enough(profiles[0], &each->total[0]) ||
            og_tells_enough(profiles[1], &each->total[1]))
            OG_PUSH(kept, *each);
    }
    OG_SORT(kept, compare_changes);
    og_id_map_free(&self.name_numbers);
    og_id_map_free(&self.change_numbers);
    OG_FREE(self.by_name.items, self.changes.items);
    return kept;
}
