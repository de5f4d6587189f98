#include "model/axis/axis.h"

#include "model/shards.h"

void og_settle_axis(og_model *model)
{
    og_pool_clocks(model);
    og_id_map numbers = {0};
    uint64_t *firsts = og_alloc(model->processes.count, sizeof *firsts);
    memset(firsts, UINT8_MAX, model->processes.count * sizeof *firsts);
    for (int is_placing = 0; is_placing < 2; is_placing++) {
        OG_EACH (process, model->processes) {
            og_clock *clock = &process->clock;
            if (!clock->last_time || !og_share_clock(clock, clock))
                continue;
            uint64_t *first = &firsts[og_id_map_number(&numbers, clock->identity.key)];
            *first = OG_MIN(*first, clock->first_time);
            clock->start_ns = og_ticks_to_ns(clock->first_time - *first, clock->ticks_per_second);
        }
    }
    OG_EACH (process, model->processes)
        model->axis.length_ns = OG_MAX(model->axis.length_ns, og_end_ns(&process->clock));
    og_id_map_free(&numbers);
    free(firsts);
}
