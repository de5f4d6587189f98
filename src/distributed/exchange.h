/* Letters among analysers, which travel in batches.
 *
 *     og_exchange_put(&exchange, analyser, &letter, sizeof letter);
 *     og_exchange_run(&exchange, false);
 *     while (og_exchange_next(&exchange, &letter, sizeof letter))
 */
#pragma once

#include "distributed/analysers.h"

typedef struct {
    const og_analysers *analysers;
    og_bytes *out, *in; /* by analyser */
    uint32_t sender;    /* of the letter that was read last */
    size_t read;        /* of its batch */
} og_exchange;

og_exchange og_exchange_new(const og_analysers *analysers);
void og_exchange_free(og_exchange *exchange);

/* All analysers call it. Returns whether any has posted a letter, or has more to do. */
bool og_exchange_run(og_exchange *exchange, bool has_more_to_do);
/* The same where each has said with og_exchange_expect what it gets. It waits for no others. */
void og_exchange_run_expected(og_exchange *exchange);

static inline void og_exchange_put(og_exchange *exchange, uint32_t analyser, const void *letter,
                                   size_t size)
{
    memcpy(og_bytes_end(&exchange->out[analyser], size), letter, size);
    exchange->out[analyser].count += size;
}

/* Only once the last delivery is read to its end. */
static inline void og_exchange_expect(og_exchange *exchange, uint32_t analyser, size_t size)
{
    og_bytes_end(&exchange->in[analyser], size);
    exchange->in[analyser].count += size;
}

/* They come by sender, and as that has posted them. False after the last. */
static inline bool og_exchange_next(og_exchange *exchange, void *letter, size_t size)
{
    for (; exchange->sender < og_analyser_count(exchange->analysers); exchange->sender++) {
        og_bytes *batch = &exchange->in[exchange->sender];
        if (exchange->read < batch->count) {
            memcpy(letter, batch->items + exchange->read, size);
            exchange->read += size;
            return true;
        }
        exchange->read = batch->count = 0;
    }
    return false;
}
