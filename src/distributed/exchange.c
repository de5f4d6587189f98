#include "distributed/exchange.h"

/* A larger buffer is freed once it has been sent. */
enum {
    MAX_BYTES_KEPT = 1 << 16
};

og_exchange og_exchange_new(const og_analysers *analysers)
{
    const uint32_t count = og_analyser_count(analysers);
    return (og_exchange){analysers, og_alloc(count, sizeof(og_bytes)),
                         og_alloc(count, sizeof(og_bytes)), .sender = count};
}

void og_exchange_free(og_exchange *exchange)
{
    for (uint32_t i = 0; i < og_analyser_count(exchange->analysers); i++) {
        free(exchange->out[i].items);
        free(exchange->in[i].items);
    }
    free(exchange->out);
    free(exchange->in);
}

void og_exchange_run_expected(og_exchange *exchange)
{
    const uint32_t own = og_own_number(exchange->analysers);
    const og_bytes to_itself = exchange->out[own];
    exchange->out[own] = exchange->in[own];
    exchange->out[own].count = exchange->in[own].count = 0;
    if (exchange->analysers)
        exchange->analysers->swap(exchange->analysers, exchange->out, exchange->in);
    exchange->in[own] = to_itself;
    for (uint32_t i = 0; i < og_analyser_count(exchange->analysers); i++) {
        exchange->out[i].count = 0;
        if (exchange->out[i].capacity > MAX_BYTES_KEPT) {
            free(exchange->out[i].items);
            exchange->out[i] = (og_bytes){0};
        }
    }
    exchange->sender = 0;
    exchange->read = 0;
}

/* The lowest bit of each size tells whether the sender has more to do. */
bool og_exchange_run(og_exchange *exchange, bool has_more_to_do)
{
    const uint32_t count = og_analyser_count(exchange->analysers);
    bool goes_on = has_more_to_do;
    for (uint32_t i = 0; i < count; i++)
        goes_on |= exchange->out[i].count > 0;
    uint64_t *sizes = og_alloc(count, sizeof *sizes);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = 2 * exchange->out[i].count + goes_on;
    if (exchange->analysers)
        exchange->analysers->transpose(exchange->analysers, sizes);
    for (uint32_t i = 0; i < count; i++) {
        goes_on |= sizes[i] % 2;
        if (sizes[i] / 2 && i != og_own_number(exchange->analysers))
            og_exchange_expect(exchange, i, sizes[i] / 2);
    }
    free(sizes);
    if (goes_on)
        og_exchange_run_expected(exchange);
    return goes_on;
}
