#include "model/mpi/repeats.h"

enum {
    RECENT_COUNT = 256
};

/* The last operation with some peer, or of some kind. */
typedef struct {
    uint64_t key;
    uint64_t work_before;
    bool is_set;
} recent;

static bool is_barrier(const og_operation *operation)
{
    return operation->kind == OG_STEP_COLLECTIVE && operation->envelope.role & OG_IS_BARRIER;
}

/* What a collective exchanges with one other member, or more. */
static uint64_t bytes_with_one(const og_operation *collective, const og_membership *own)
{
    const uint32_t role = collective->envelope.role;
    const uint64_t bytes = OG_MAX(collective->length, collective->received);
    const bool has_root =
        (role & OG_FLOW_MASK) == OG_FROM_ROOT || (role & OG_FLOW_MASK) == OG_TO_ROOT;
    if (!(role & OG_HAS_TOTALS) || role & OG_HAS_SOURCES || (has_root && !(role & OG_IS_ROOT)))
        return bytes;
    return bytes / OG_MAX(own->size, 1U);
}

static OG_INLINE bool is_small(const og_operation *operation, const og_membership *communicators)
{
    if (operation->kind == OG_STEP_SEND || operation->kind == OG_STEP_RECEIVE)
        return operation->length <= OG_SMALL_MESSAGE_BYTES;
    return operation->kind == OG_STEP_COLLECTIVE && (operation->length || operation->received) &&
           bytes_with_one(operation, &communicators[operation->envelope.communicator]) <=
               OG_SMALL_MESSAGE_BYTES;
}

/* Equal for operations that could be one. Their tags may differ. Each thread has communicators of
 * its own. */
static OG_INLINE uint64_t key_of(const og_operation *operation)
{
    const og_envelope *envelope = &operation->envelope;
    const uint32_t what = operation->kind == OG_STEP_COLLECTIVE
                              ? envelope->operation << 16 | envelope->role
                              : envelope->peer;
    return ((uint64_t)envelope->communicator << 2 | operation->kind) << 32 | what;
}

static void mark(og_model *model, const og_operation *operation)
{
    og_set_sparse(&model->repeated_calls, operation->start, operation->site + 1);
    if (operation->end)
        og_set_sparse(&model->repeated_calls, operation->end - 1, operation->site + 1);
}

void og_mark_repeated_calls(const og_matching *matching, const og_operations *operations,
                            const og_membership *communicators)
{
    og_model *model = matching->model;
    const og_model_process *process = &model->processes.items[matching->process];
    const uint64_t max_work =
        process->clock.ticks_per_second / (1000000000 / OG_NEXT_TO_NO_WORK_NS);
    const size_t marked = model->repeated_calls.count;
    recent all[RECENT_COUNT] = {0};
    OG_EACH (operation, *operations) {
        if (operation->start && is_barrier(operation))
            mark(model, operation);
        if (!operation->start || !is_small(operation, communicators))
            continue;
        const recent own = {key_of(operation), operation->work_before, true};
        recent *last = &all[og_hash(0, own.key) % RECENT_COUNT];
        if (last->is_set && last->key == own.key && own.work_before - last->work_before < max_work)
            mark(model, operation);
        *last = own;
    }
    if (model->repeated_calls.count == marked)
        return;
    /* The time of a call that also completes a large message may be that message's. */
    OG_EACH (operation, *operations)
        if (operation->end && operation->kind != OG_STEP_CANCEL && !is_barrier(operation) &&
            !is_small(operation, communicators))
            og_set_sparse(&model->repeated_calls, operation->end - 1, 0);
}
