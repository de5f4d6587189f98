/* Merges the steps of a loop that run the same line, wherever in an iteration they are. A kernel
 * that each time step calls four times then becomes one statement, with all its work. */
#include "base/containers/id_map.h"
#include "view/collapse/loop_nest.h"

typedef struct {
    uint32_t next; /* in the new order, or OG_NONE */
    uint32_t loop; /* among the new loops, or OG_NONE */
    uint32_t visits, number;
} line;

typedef OG_ARRAY(line) lines;

static uint32_t outermost_loop(const og_loop_nest *nest, uint32_t step)
{
    uint32_t loop = nest->statements.items[nest->statement_of[step]].loop;
    while (loop != OG_NONE && nest->loops.items[loop].outer != OG_NONE)
        loop = nest->loops.items[loop].outer;
    return loop;
}

/* Fills `line_of`, by step. Lines are in the order in which they first come, except that each
 * stays inside its parallel region. */
static lines list_lines(const og_loop_nest *nest, const og_line_of_step *steps, uint32_t count,
                        uint32_t *line_of)
{
    lines all = {0};
    og_id_map numbers = {0};
    uint32_t last = OG_NONE;
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t region = steps[step].region;
        const uint32_t loop = outermost_loop(nest, steps[step].is_tied ? region : step);
        const uint64_t key = og_hash(loop, loop == OG_NONE ? step : steps[step].key);
        const uint32_t own = line_of[step] = og_id_map_number(&numbers, key);
        if (own >= all.count) {
            OG_PUSH(all, (line){OG_NONE, .loop = loop});
            const bool is_inside =
                loop != OG_NONE && region != OG_NONE && all.items[line_of[region]].loop == loop;
            const uint32_t before = is_inside ? line_of[step - 1] : last;
            if (before != OG_NONE) {
                all.items[own].next = all.items[before].next;
                all.items[before].next = own;
            }
            if (before == last)
                last = own;
        }
        all.items[own].visits++;
    }
    og_id_map_free(&numbers);
    return all;
}

void og_merge_same_lines(og_loop_nest *nest, const og_line_of_step *steps, uint32_t count)
{
    og_loop_nest merged = {.statement_of = og_alloc(count, sizeof(uint32_t))};
    const lines all = list_lines(nest, steps, count, merged.statement_of);
    uint32_t first = 0; /* the statement that begins the present loop */
    for (uint32_t at = 0; at < all.count; at = all.items[at].next) {
        line *own = &all.items[at];
        own->number = (uint32_t)merged.statements.count;
        const uint32_t loop = own->loop == OG_NONE ? OG_NONE : (uint32_t)merged.loops.count;
        OG_PUSH(merged.statements, (og_statement){loop, {own->visits, own->visits}});
        if (own->next < all.count && all.items[own->next].loop == own->loop)
            continue;
        if (loop != OG_NONE)
            OG_PUSH(merged.loops, (og_nested_loop){{first, own->number + 1}, OG_NONE, {1, 1}});
        first = own->number + 1;
    }
    for (uint32_t step = 0; step < count; step++)
        merged.statement_of[step] = all.items[merged.statement_of[step]].number;
    free(all.items);
    og_loop_nest_free(nest);
    *nest = merged;
}
