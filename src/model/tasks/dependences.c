/* Depend clauses, and the dependences that a trace states outright. graph/dependences.c works out
 * the edges that follow from the clauses. */
#include "journal/record_format.h"
#include "model/paradigm.h"

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    (void)state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    if (record->kind == OG_CLAUSE && task != OG_NONE) {
        model->tasks.items[task].has_clauses = true;
        model->tasks.items[task].names_all_memory |= record->detail == OG_DEPEND_ALL_MEMORY;
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_CLAUSE, record,
                      record->other);
    } else if (record->kind == OG_DEPEND) {
        const uint32_t successor = og_task_named(collector, record->other);
        if (task == OG_NONE || successor == OG_NONE)
            return;
        OG_PUSH(model->links, (og_link){task, successor, .kind = OG_EDGE_DEPEND});
        model->has_stated_links = true;
    }
}

const og_paradigm og_dependences_paradigm = {
    .record_kinds = OG_KIND(OG_DEPEND) | OG_KIND(OG_CLAUSE),
    .record = take_record,
};
