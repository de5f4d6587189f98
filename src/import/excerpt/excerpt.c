#include "import/excerpt/excerpt.h"

enum {
    MARGINS_IN_SPAN = 20,
    MARGINS_BEFORE_OPEN_SPAN = 100
};

uint64_t og_margin_ns(const og_excerpt *excerpt)
{
    if (excerpt->to_ns)
        return (excerpt->to_ns - excerpt->from_ns) / MARGINS_IN_SPAN + 1;
    return excerpt->from_ns / MARGINS_BEFORE_OPEN_SPAN + 1;
}

uint64_t og_ns_to_ticks(uint64_t ns, uint64_t ticks_per_second)
{
    const __uint128_t ticks = (__uint128_t)ns * ticks_per_second / 1000000000;
    return ticks_per_second ? (uint64_t)OG_MIN(ticks, UINT64_MAX) : ns;
}

void og_place_process(og_excerpt *excerpt, uint32_t process, og_ticks span)
{
    og_excerpt_process *own = &excerpt->processes.items[process];
    const uint64_t margin = og_ns_to_ticks(og_margin_ns(excerpt), own->ticks_per_second) + 1;
    own->kept = (og_ticks){og_saturating_sub(span.from, margin),
                           excerpt->to_ns ? og_saturating_add(span.to, margin) : UINT64_MAX};
    own->is_placed = true;
}

void og_forget_survey(og_excerpt *excerpt)
{
    og_id_map_free(&excerpt->page_numbers);
    og_id_map_free(&excerpt->team_numbers);
    OG_FREE(excerpt->pages.items, excerpt->threads.items, excerpt->barriers.items,
            excerpt->late_ends_ns.items);
    *excerpt = (og_excerpt){excerpt->from_ns, excerpt->to_ns, .processes = excerpt->processes};
}

void og_excerpt_free(og_excerpt *excerpt)
{
    og_forget_survey(excerpt);
    free(excerpt->processes.items);
}

void og_finder_begin_thread(og_task_finder *self)
{
    self->namespaces.count = 0;
    self->last_name = 0;
}

void og_finder_add_namespace(og_task_finder *self, const og_record *record)
{
    OG_PUSH(self->namespaces, og_hash(og_hash(self->process, record->task), record->other));
}

uint32_t og_number_page(og_task_finder *self, uint64_t name)
{
    og_excerpt *excerpt = self->excerpt;
    const uint64_t key = self->has_namespaces
                             ? og_hash(self->namespaces.items[name >> 32], (uint32_t)name >> 6)
                             : og_hash(self->process, name >> 6);
    const uint32_t number = og_id_map_number(&excerpt->page_numbers, key);
    if (number == excerpt->pages.count)
        OG_PUSH(excerpt->pages, (og_task_page){0});
    return number;
}

og_kept_barriers *og_keep_team(const og_task_finder *self, uint64_t team)
{
    og_excerpt *excerpt = self->excerpt;
    const uint32_t number = og_id_map_number(&excerpt->team_numbers, og_key_of_team(self, team));
    if (number == excerpt->barriers.count)
        OG_PUSH(excerpt->barriers, (og_kept_barriers){UINT64_MAX, 0});
    return &excerpt->barriers.items[number];
}

bool og_names_task(og_record_kind kind)
{
    switch (kind) {
    case OG_NAMESPACE:
    case OG_FUNCTION:
    case OG_FRAME:
    case OG_STACK:
    case OG_MPI_RANK:
    case OG_MPI_COMMUNICATOR:
    case OG_MPI_STEPS:
    case OG_MPI_ACCESS:
    case OG_RECORDING_PAUSED:
        return false;
    default:
        return true;
    }
}

bool og_is_unnamed_wait(const og_record *record)
{
    return record->kind == OG_WAIT_BEGIN &&
           (record->detail == OG_WAIT_UNNAMED || record->detail == OG_WAIT_UNNAMED_AFTER_WORKSHARE);
}

bool og_names_other_task(og_record_kind kind)
{
    switch (kind) {
    case OG_CREATE:
    case OG_SWITCH:
    case OG_END:
    case OG_DEPEND:
    case OG_CREATE_THREAD:
    case OG_JOIN_THREAD:
    case OG_AWAIT_THREAD:
        return true;
    default:
        return false;
    }
}
