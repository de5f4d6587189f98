/* Pairs sends with receives, and gathers the members of each collective. Order decides, and never
 * time, since clocks disagree. Both take the operations of one process after another. */
#pragma once

#include "base/diagnosis.h"
#include "paradigm/communicators.h"
#include "paradigm/draft.h"
#include "paradigm/operations.h"

/* Where the operations come from, and where faults go. */
typedef struct {
    og_draft *draft;
    og_diagnosis faults;
    uint32_t process;
} og_matching;

/* Counts an operation that has no proper match. */
OG_PRINTF(5, 6)
void og_report_unmatched(const og_draft *draft, og_diagnosis *diagnosis, uint32_t process,
                         uint32_t site, const char *format, ...);

/* Keeps the stronger kind, where one end of a call serves several operations. */
static inline void og_need_node(og_draft *draft, uint32_t point, og_node_kind kind)
{
    uint8_t *known = &draft->point_kinds.items[point];
    if (point && (*known == OG_NO_NODE || kind == OG_NODE_SEND || kind == OG_NODE_RECEIVE))
        *known = kind;
}

static inline void og_link_points(og_draft *draft, uint32_t from, uint32_t to, og_edge_kind kind)
{
    if (!from || !to)
        return;
    OG_PUSH(draft->links, (og_link){from, to, true, true, .kind = kind});
    draft->has_call_links = true;
}

typedef struct og_messages og_messages;

og_messages *og_messages_new(void);
void og_add_message(og_messages *messages, og_matching *matching, const og_operation *operation,
                    const og_membership *own);
/* Reports what is left over. */
void og_finish_messages(const og_messages *messages, og_matching *matching);
void og_messages_free(og_messages *messages);

typedef struct og_collectives og_collectives;

og_collectives *og_collectives_new(void);
void og_add_collective(og_collectives *collectives, og_matching *matching,
                       const og_operation *operation, const og_membership *own);
/* Adds the links, and reports the instances that lack a member. */
void og_finish_collectives(const og_collectives *collectives, og_matching *matching);
void og_collectives_free(og_collectives *collectives);
