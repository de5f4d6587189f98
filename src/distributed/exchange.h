/* Small messages among analysers, which are buffered and sent in batches.
 *
 *     og_exchange_put(&exchange, analyser, &message, sizeof message);
 *     og_exchange_run(&exchange, false);
 *     while (og_exchange_next(&exchange, &message, sizeof message))
 */
#pragma once

#include "distributed/analysers.h"

typedef struct {
    const og_analysers *analysers;
    og_bytes *out, *in; /* by analyser */
    uint32_t sender;    /* of the message that was read last */
    size_t read;        /* bytes of that sender's batch */
} og_exchange;

og_exchange og_exchange_new(const og_analysers *analysers);
void og_exchange_free(og_exchange *exchange);

/* Sends and receives the batches. All analysers call it. Returns whether any of them has sent a
 * message, or has more to do. */
bool og_exchange_run(og_exchange *exchange, bool has_more_to_do);
/* The same where each analyser has announced with og_exchange_expect what it will receive. It waits
 * only for those senders. */
void og_exchange_run_expected(og_exchange *exchange);

static inline void og_exchange_put(og_exchange *exchange, uint32_t analyser, const void *message,
                                   size_t size)
{
    memcpy(og_bytes_end(&exchange->out[analyser], size), message, size);
    exchange->out[analyser].count += size;
}

/* Announces `size` more bytes from an analyser. All earlier messages must have been read. */
static inline void og_exchange_expect(og_exchange *exchange, uint32_t analyser, size_t size)
{
    og_bytes_end(&exchange->in[analyser], size);
    exchange->in[analyser].count += size;
}

/* Reads the messages by sender, in the order in which they were put. False after the last. */
static inline bool og_exchange_next(og_exchange *exchange, void *message, size_t size)
{
    for (; exchange->sender < og_analyser_count(exchange->analysers); exchange->sender++) {
        og_bytes *batch = &exchange->in[exchange->sender];
        if (exchange->read < batch->count) {
            memcpy(message, batch->items + exchange->read, size);
            exchange->read += size;
            return true;
        }
        exchange->read = batch->count = 0;
    }
    return false;
}

/* Moves each `item` of an OG_ARRAY, whose items hold no pointers, to the array of the analyser that
 * the expression `target` names. All analysers call it. On one node it does nothing. */
#define OG_SEND_TO(analysers, array, item, target)                                                 \
    do {                                                                                           \
        if (!(analysers))                                                                          \
            break;                                                                                 \
        og_exchange sent = og_exchange_new(analysers);                                             \
        OG_EACH (item, array)                                                                      \
            og_exchange_put(&sent, (uint32_t)(target), item, sizeof *(item));                      \
        og_exchange_run(&sent, false);                                                             \
        (array).count = 0;                                                                         \
        for (__typeof__(*(array).items) got; og_exchange_next(&sent, &got, sizeof got);)           \
            OG_PUSH(array, got);                                                                   \
        og_exchange_free(&sent);                                                                   \
    } while (0)
