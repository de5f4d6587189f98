#include "oracle.h"

static uint32_t end_of(const ordering *order, uint32_t task)
{
    return order->first_point[task + 1] - 1;
}

static void force(ordering *order, uint32_t before, uint32_t after)
{
    order->precedes[before * order->count + after] = true;
}

/* `point` waits for the children from operations `from` up to `to`, or for all below them too. */
static void wait_for(ordering *order, const program *code, const op *from, const op *to,
                     bool is_deep, uint32_t point)
{
    for (const op *created = from; created < to; created++)
        for (uint32_t t = 0; t < code->tasks.count && created->kind == OP_CREATE; t++)
            if (t == created->value || (is_deep && is_descendant(code, t, created->value)))
                force(order, end_of(order, t), point);
}

static const op *start_of_group(const op *end)
{
    const op *at = end - 1;
    for (int inner = 0; inner || at->kind != OP_GROUP_BEGIN; at--)
        inner += (at->kind == OP_GROUP_END) - (at->kind == OP_GROUP_BEGIN);
    return at;
}

/* `point` follows the `nth` barrier of a team or, if it has no more, its end. */
static void pass_barrier(ordering *order, const program *code, uint32_t team, uint32_t nth,
                         uint32_t point)
{
    for (uint32_t member = team; member < team + code->tasks.items[team].team_size; member++) {
        const program_task *task = &code->tasks.items[member];
        uint32_t at = 0;
        for (uint32_t seen = 0; at < task->ops.count; at++)
            if (task->ops.items[at].kind == OP_BARRIER && seen++ == nth)
                break;
        force(order, order->first_point[member] + at, point);
        if (at)
            wait_for(order, code, task->ops.items, task->ops.items + at, true, point);
    }
}

static void order_task(ordering *order, const program *code, uint32_t index)
{
    const program_task *task = &code->tasks.items[index];
    uint32_t point = order->first_point[index];
    uint32_t barriers = 0;
    if (task->depends_on != OG_NONE)
        force(order, end_of(order, task->depends_on), point);
    OG_EACH (next, task->ops) {
        force(order, point, point + 1);
        if (next->kind == OP_CREATE) {
            force(order, point, order->first_point[next->value]);
            if (code->tasks.items[next->value].is_undeferred)
                force(order, end_of(order, next->value), point + 1);
        } else if (next->kind == OP_TASKWAIT || next->kind == OP_WAIT_DESCENDANTS) {
            wait_for(order, code, task->ops.items, next, next->kind != OP_TASKWAIT, point + 1);
        } else if (next->kind == OP_GROUP_END) {
            wait_for(order, code, start_of_group(next), next, true, point + 1);
        } else if (next->kind == OP_BARRIER) {
            pass_barrier(order, code, task->team, barriers++, point + 1);
        } else if (next->kind == OP_PARALLEL) {
            for (uint32_t i = 0; i < next->size; i++)
                force(order, point, order->first_point[next->value + i]);
            pass_barrier(order, code, next->value, UINT32_MAX, point + 1);
        }
        point++;
    }
}

ordering order_of(const program *code)
{
    ordering order = {.first_point = og_alloc(code->tasks.count + 1, sizeof(uint32_t))};
    for (uint32_t t = 0; t < code->tasks.count; t++) {
        order.count += code->tasks.items[t].ops.count + 1;
        order.first_point[t + 1] = (uint32_t)order.count;
    }
    const size_t n = order.count;
    order.precedes = og_alloc(n * n, sizeof(bool));
    for (uint32_t t = 0; t < code->tasks.count; t++)
        order_task(&order, code, t);
    for (size_t via = 0; via < n; via++)
        for (size_t from = 0; from < n; from++)
            for (size_t to = 0; to < n && order.precedes[from * n + via]; to++)
                order.precedes[from * n + to] |= order.precedes[via * n + to];
    return order;
}

bool ends_before_begin(const ordering *order, uint32_t a, uint32_t b)
{
    return order->precedes[end_of(order, a) * order->count + order->first_point[b]];
}

bool ends_before_end(const ordering *order, uint32_t a, uint32_t b)
{
    return order->precedes[end_of(order, a) * order->count + end_of(order, b)];
}

void ordering_free(ordering *order)
{
    free(order->first_point);
    free(order->precedes);
}
