#include "graph/walk/idle_log.h"

#include "base/containers/counting_sort.h"
#include "base/threads.h"

enum {
    TASKS_PER_BIN = 1024,
    BINS_PER_THREAD = 64,
    MAX_BIN_BITS = 31,
    DIGIT_BITS = 9
};

static size_t count_bins(const og_idle_log *log)
{
    return (log->length >> log->unit_bits >> log->bin_bits) + 1;
}

og_idle_log og_idle_log_new(uint64_t origin, uint64_t length, size_t tasks)
{
    og_idle_log self = {origin, OG_MIN(length, (uint64_t)INT64_MAX), .unit_bits = 0};
    while (count_bins(&self) > tasks / TASKS_PER_BIN + 16) {
        if (self.bin_bits < MAX_BIN_BITS)
            self.bin_bits++;
        else
            self.unit_bits++;
    }
    self.bins = og_alloc(count_bins(&self), sizeof *self.bins);
    return self;
}

/* A radix sort, from the lowest digit of the time. */
static void sort_bin(void *data, size_t index)
{
    const og_idle_log *log = data;
    og_indices *bin = &log->bins[index];
    const uint32_t digits = 1 << DIGIT_BITS;
    for (unsigned shift = 1; shift <= log->bin_bits && bin->count > 1; shift += DIGIT_BITS) {
        const og_counting_sort by_digit = og_counting_sort_new(digits);
        OG_EACH (change, *bin)
            og_count_key(&by_digit, (*change >> shift) % digits);
        uint32_t *sorted = og_resize(NULL, og_start_placing(&by_digit), sizeof *sorted);
        OG_EACH (change, *bin)
            sorted[og_place_key(&by_digit, (*change >> shift) % digits)] = *change;
        free(by_digit.first);
        free(bin->items);
        bin->items = sorted;
    }
}

uint64_t og_idle_log_finish(og_idle_log *log, int64_t first_level)
{
    uint64_t idle = 0;
    uint64_t since = 0;
    int64_t level = first_level;
    const size_t bins = log->bins ? count_bins(log) : 0;
    og_parallel_for(bins, bins / BINS_PER_THREAD + 1, sort_bin, log);
    for (uint64_t i = 0; log->bins && i < bins; i++) {
        OG_EACH (change, log->bins[i]) {
            const uint64_t time = ((i << log->bin_bits) + (*change >> 1)) << log->unit_bits;
            idle += (uint64_t)OG_MAX(level, 0) * (time - since);
            level += 2 * (int64_t)(*change % 2 == OG_ONE_LESS_READY) - 1;
            since = time;
        }
        free(log->bins[i].items);
    }
    idle += (uint64_t)OG_MAX(level, 0) * (log->length - since);
    free(log->bins);
    *log = (og_idle_log){0};
    return idle;
}
