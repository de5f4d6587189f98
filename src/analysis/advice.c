#include "analysis/advice.h"

#include "base/threads.h"

/* Each holds an array as long as the graph. */
enum {
    MAX_THREADS = 4
};

typedef struct {
    const og_stats *stats;
    og_advice advice;
    uint64_t on_one_core;
} adviser;

/* The first job is the gains and the findings, which need most memory and so take turns. Each other
 * is a prediction, the slowest first. */
static void do_job(void *data, size_t job)
{
    adviser *self = data;
    if (job == 0) {
        self->advice.gains = og_rank_gains(self->stats);
        self->advice.findings = og_list_findings(self->stats);
        return;
    }
    og_prediction *each = &self->advice.predictions.items[self->advice.predictions.count - job];
    each->time_ns = self->on_one_core;
    if (each->cores > 1)
        each->time_ns = og_simulate(self->stats->weights, each->cores);
    each->speedup = og_ratio(self->on_one_core, each->time_ns);
}

og_advice og_advise(const og_stats *stats, const uint64_t *cores, size_t core_count)
{
    adviser self = {stats, .on_one_core = 0};
    OG_EACH (process, stats->processes)
        self.on_one_core = OG_MAX(self.on_one_core, process->work_ns);
    for (size_t i = 0; i < core_count; i++)
        OG_PUSH(self.advice.predictions, (og_prediction){.cores = cores[i]});
    og_share_work(1 + core_count, MAX_THREADS, do_job, &self);
    return self.advice;
}

void og_advice_free(og_advice *advice)
{
    OG_EACH (gain, advice->gains)
        free(gain->name);
    OG_EACH (finding, advice->findings)
        free(finding->name);
    free(advice->gains.items);
    free(advice->findings.items);
    free(advice->predictions.items);
    *advice = (og_advice){0};
}
