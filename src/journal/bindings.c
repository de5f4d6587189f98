#include "journal/bindings.h"

#include "base/text.h"

#include <inttypes.h>

void og_note_binding(og_bindings *bindings, uint32_t thread, const og_entry *entry)
{
    const uint64_t *fields = entry->fields;
    if (entry->kind == OG_ENTRY_PREEMPTED) {
        if (bindings->groups.count &&
            bindings->groups.items[bindings->present].last_thread == thread)
            bindings->groups.items[bindings->present].preempted_ns += fields[0];
        return;
    }
    bindings->present = og_id_map_number(
        &bindings->numbers, og_hash(og_hash(og_hash(0, fields[0]), fields[1]), fields[2]));
    if (bindings->present == bindings->groups.count)
        OG_PUSH(bindings->groups, (og_bound_threads){fields[0], fields[1], fields[2], fields[3],
                                                     .last_thread = OG_NONE});
    og_bound_threads *group = &bindings->groups.items[bindings->present];
    group->threads += group->last_thread != thread;
    group->last_thread = thread;
}

static bool is_crowded(const og_bound_threads *group)
{
    return group->threads > group->cores && group->cores < group->available;
}

/* Threads that crowd their cores come first, even if they mostly sleep. */
char *og_describe_bindings(const og_bindings *bindings)
{
    const og_bound_threads *worst = NULL;
    OG_EACH (group, bindings->groups)
        if (!worst ||
            (is_crowded(group) == is_crowded(worst) ? group->preempted_ns > worst->preempted_ns
                                                    : is_crowded(group)))
            worst = group;
    return worst ? og_format("%" PRIu64 " on %" PRIu64 " of %" PRIu64 " cores, %" PRIu64
                             " to %" PRIu64,
                             worst->threads, worst->cores, worst->available, worst->first_core,
                             worst->last_core)
                 : NULL;
}

void og_bindings_free(og_bindings *bindings)
{
    free(bindings->groups.items);
    og_id_map_free(&bindings->numbers);
}
