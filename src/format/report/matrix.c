/* The matrix is sparse: a list of cells, each for a block of senders and a block of receivers. The
 * blocks are single ranks unless that would make the file large. */
#include "format/report/matrix.h"

#include "analysis/traffic.h"
#include "format/stats/sections.h"

enum {
    MAX_CELLS = 1 << 15
};

/* Makes the blocks twice as large. The cells stay in order, by sender. */
static void merge_blocks(og_traffic *cells, size_t processes)
{
    uint32_t *latest = og_alloc_none(processes); /* by receiving block: its latest cell */
    uint32_t kept = 0;
    OG_EACH (each, *cells) {
        og_pair cell = *each;
        cell.sent.sender /= 2;
        cell.sent.receiver /= 2;
        uint32_t *known = &latest[cell.sent.receiver];
        if (*known != OG_NONE && cells->items[*known].sent.sender == cell.sent.sender) {
            og_add_pair(&cells->items[*known], &cell);
        } else {
            *known = kept++;
            cells->items[*known] = cell;
        }
    }
    cells->count = kept;
    free(latest);
}

static void put_wait(og_json *json, const og_pair_wait *wait)
{
    if (og_is_known(wait))
        og_json_number(json, NULL, wait->ns);
    else
        og_json_text(json, NULL, NULL);
}

void og_put_matrix(og_json *json, const og_dag *dag)
{
    if (dag->is_narrowed || !dag->model->traffic.count)
        return;
    og_traffic cells = og_sum_traffic(dag);
    og_json_open(json, "matrix", '{');
    og_json_number(json, "pairs", cells.count);
    uint64_t block = 1;
    for (; cells.count > MAX_CELLS; block *= 2)
        merge_blocks(&cells, dag->processes.count);
    og_json_number(json, "block", block);
    if (og_ranks_differ_from_processes(dag)) {
        og_json_open(json, "ranks", '[');
        for (uint32_t process = 0; process < dag->processes.count; process++)
            og_json_number(json, NULL, og_rank_of(dag, process));
        og_json_close(json, ']');
    }
    og_json_open(json, "cells", '[');
    OG_EACH (cell, cells) {
        og_json_open(json, NULL, '[');
        og_json_number(json, NULL, cell->sent.sender);
        og_json_number(json, NULL, cell->sent.receiver);
        og_json_number(json, NULL, cell->sent.count);
        og_json_number(json, NULL, cell->sent.bytes);
        put_wait(json, &cell->of_receiver);
        put_wait(json, &cell->of_sender);
        og_json_close(json, ']');
    }
    og_json_close(json, ']');
    og_json_close(json, '}');
    free(cells.items);
}
