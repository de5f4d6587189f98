#include "model/mpi/waits/needs.h"

enum {
    IS_OPEN = 128, /* in the byte of the flags */
    MAX_NUMBERS = 8
};

typedef struct {
    og_call_need need;
    uint32_t process;
} remote_need;

void og_accept_remote_needs(og_needs *needs, const og_model *model)
{
    if (!model->analysers)
        return;
    needs->remote = og_alloc(1, sizeof *needs->remote);
    *needs->remote = og_exchange_new(model->analysers);
}

static OG_INLINE void log_need(og_needs *needs, uint32_t process, const og_call_need *need)
{
    while (needs->logs.count <= process)
        OG_PUSH(needs->logs, (og_need_log){0});
    og_need_log *log = &needs->logs.items[process];
    uint8_t *first = og_bytes_end(&log->bytes, 1 + (size_t)MAX_NUMBERS * OG_MAX_VARINT_BYTES);
    *first = need->flags | (need->open ? IS_OPEN : 0);
    uint8_t *at = og_put_difference(first + 1, need->call, log->last.call);
    at = og_put_difference(at, need->time, log->last.time);
    at = og_put_difference(at, need->partner.process, log->last.partner.process);
    at = og_put_difference(at, need->partner.point, log->last.partner.point);
    at = og_put_difference(at, need->partner.site, log->last.partner.site);
    if (need->open)
        at = og_put_varint(og_put_varint(at, need->open), need->bytes);
    log->bytes.count += (size_t)(at - first);
    log->last = *need;
}

void og_add_call_need(og_needs *needs, const og_model *model, uint32_t process,
                      const og_call_need *need)
{
    const uint32_t shard = needs->remote ? model->processes.items[process].shard : 0;
    if (needs->remote && shard != og_own_number(model->analysers))
        og_exchange_put(needs->remote, shard, &(remote_need){*need, process}, sizeof(remote_need));
    else
        log_need(needs, process, need);
}

void og_add_unknown_need(og_needs *needs, const og_model *model, uint32_t process, uint32_t call)
{
    og_add_call_need(
        needs, model, process,
        &(og_call_need){.call = call, .partner.process = process, .flags = OG_FOR_UNKNOWN});
}

void og_deliver_needs(og_needs *needs, const og_model *model)
{
    while (needs->logs.count < model->processes.count)
        OG_PUSH(needs->logs, (og_need_log){0});
    if (!needs->remote)
        return;
    og_exchange_run(needs->remote, false);
    for (remote_need each; og_exchange_next(needs->remote, &each, sizeof each);)
        log_need(needs, each.process, &each.need);
    og_exchange_free(needs->remote);
    free(needs->remote);
    needs->remote = NULL;
}

void og_take_needs(og_needs *needs, uint32_t process, og_need_list *list)
{
    og_bytes *bytes = &needs->logs.items[process].bytes;
    og_call_need need = {0};
    list->count = 0;
    for (const uint8_t *at = bytes->items; at && at < bytes->items + bytes->count;) {
        const uint8_t flags = *at++;
        need.flags = flags & ~IS_OPEN;
        need.call = (uint32_t)og_take_difference(&at, need.call);
        need.time = og_take_difference(&at, need.time);
        need.partner.process = (uint32_t)og_take_difference(&at, need.partner.process);
        need.partner.point = (uint32_t)og_take_difference(&at, need.partner.point);
        need.partner.site = (uint32_t)og_take_difference(&at, need.partner.site);
        need.open = flags & IS_OPEN ? og_take_varint(&at) : 0;
        need.bytes = flags & IS_OPEN ? og_take_varint(&at) : 0;
        OG_PUSH(*list, need);
    }
    free(bytes->items);
    *bytes = (og_bytes){0};
}

void og_needs_free(og_needs *needs)
{
    OG_EACH (log, needs->logs)
        free(log->bytes.items);
    if (needs->remote)
        og_exchange_free(needs->remote);
    OG_FREE(needs->logs.items, needs->remote);
    *needs = (og_needs){0};
}
