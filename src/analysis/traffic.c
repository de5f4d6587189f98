#include "analysis/traffic.h"

#include "analysis/ranks.h"
#include "distributed/exchange.h"
#include "graph/mpi_waits.h"

/* Starts zeroed. */
typedef struct {
    og_traffic pairs;
    og_id_map numbers;
} table;

static OG_INLINE og_pair *pair_of(table *self, uint32_t sender, uint32_t receiver)
{
    const uint32_t number = og_id_map_number(&self->numbers, (uint64_t)sender << 32 | receiver);
    if (number == self->pairs.count)
        OG_PUSH(self->pairs, (og_pair){.sent = {0, 0, sender, receiver}});
    return &self->pairs.items[number];
}

void og_add_pair(og_pair *sum, const og_pair *added)
{
    sum->sent.count += added->sent.count;
    sum->sent.bytes = og_saturating_add(sum->sent.bytes, added->sent.bytes);
    sum->of_receiver.ns += added->of_receiver.ns;
    sum->of_sender.ns += added->of_sender.ns;
    sum->of_receiver.has_unknown |= added->of_receiver.has_unknown;
    sum->of_sender.has_unknown |= added->of_sender.has_unknown;
}

static void add_messages(table *self, const og_dag *dag)
{
    const og_model *model = dag->model;
    for (size_t i = 0; i < model->traffic.count; i++) {
        const og_messages_sent *sent = &model->traffic.items[i];
        if (model->times_messages) {
            const uint64_t ns =
                og_axis_ns(&dag->processes.items[sent->sender].clock, model->send_times.items[i]);
            if (ns < dag->focus.from_ns || (dag->focus.to_ns && ns >= dag->focus.to_ns))
                continue;
        }
        og_add_pair(pair_of(self, sent->sender, sent->receiver), &(og_pair){.sent = *sent});
    }
}

static void add_waits(table *self, const og_dag *dag)
{
    for (size_t i = 0; i < og_mpi_wait_count(dag); i++) {
        const og_mpi_wait wait = og_mpi_wait_at(dag, i);
        og_pair_wait *sum = NULL;
        if (wait.cause.process == OG_NONE)
            continue;
        if (wait.kind == OG_FOR_SENDER || wait.kind == OG_FOR_SENDERS_PROGRESS)
            sum = &pair_of(self, wait.cause.process, wait.process)->of_receiver;
        else if (wait.kind == OG_FOR_RECEIVER || wait.kind == OG_FOR_RECEIVERS_PROGRESS)
            sum = &pair_of(self, wait.process, wait.cause.process)->of_sender;
        else
            continue;
        /* The clocks cannot vouch for such a wait. */
        if (wait.partner == OG_NONE)
            sum->has_unknown = true;
        else
            sum->ns += wait.ns;
    }
}

static void send_to_senders(table *self, const og_dag *dag)
{
    og_exchange exchange = og_exchange_new(dag->shard.analysers);
    OG_EACH (pair, self->pairs)
        og_exchange_put(&exchange, dag->model->processes.items[pair->sent.sender].shard, pair,
                        sizeof *pair);
    self->pairs.count = 0;
    og_id_map_free(&self->numbers);
    og_exchange_run(&exchange, false);
    for (og_pair part; og_exchange_next(&exchange, &part, sizeof part);)
        og_add_pair(pair_of(self, part.sent.sender, part.sent.receiver), &part);
    og_exchange_free(&exchange);
}

OG_COMPARATOR(compare_pairs, og_pair, OG_ASCENDING(sent.sender), OG_ASCENDING(sent.receiver))

og_traffic og_sum_traffic(const og_dag *dag)
{
    table self = {0};
    add_messages(&self, dag);
    add_waits(&self, dag);
    if (og_is_shard(dag))
        send_to_senders(&self, dag);
    og_id_map_free(&self.numbers);
    OG_SORT(self.pairs, compare_pairs);
    const og_process *processes = dag->processes.items;
    OG_EACH (pair, self.pairs) {
        pair->of_receiver.has_unknown |=
            og_is_waiting_unknown(dag, &processes[pair->sent.receiver]);
        pair->of_sender.has_unknown |= og_is_waiting_unknown(dag, &processes[pair->sent.sender]);
    }
    return self.pairs;
}
