#include "thread_analysers.h"

#include <pthread.h>

typedef struct analyser analyser;

typedef struct {
    analyser *all;
    pthread_barrier_t barrier;
    void (*work)(void *data, const og_analysers *analysers);
    void *data;
} company;

struct analyser {
    og_analysers own;
    company *company;
    pthread_t thread;
    /* Of the present call, which must be the same for all. */
    const void *shown;
    size_t call;
};

static const analyser *show(const og_analysers *own, const void *shown, size_t call)
{
    analyser *self = &((const analyser *)own)->company->all[own->own];
    self->shown = shown;
    self->call = call;
    pthread_barrier_wait(&self->company->barrier);
    if (self->company->all[0].call != call)
        abort();
    return self->company->all;
}

static void wait_for_readers(const og_analysers *own)
{
    pthread_barrier_wait(&((const analyser *)own)->company->barrier);
}

static void reduce(const og_analysers *own, uint64_t *values, size_t count, og_reduction how)
{
    const analyser *all = show(own, values, 8 * count + how);
    uint64_t *results = og_alloc(count, sizeof *results);
    for (uint32_t peer = 0; peer < own->count; peer++) {
        const uint64_t *other = all[peer].shown;
        for (size_t i = 0; i < count; i++)
            results[i] = how == OG_SUM ? results[i] + other[i] : OG_MAX(results[i], other[i]);
    }
    wait_for_readers(own);
    memcpy(values, results, count * sizeof *results);
    free(results);
}

static void transpose(const og_analysers *own, uint64_t *values)
{
    const analyser *all = show(own, values, 2);
    uint64_t *results = og_alloc(own->count, sizeof *results);
    for (uint32_t peer = 0; peer < own->count; peer++)
        results[peer] = ((const uint64_t *)all[peer].shown)[own->own];
    wait_for_readers(own);
    memcpy(values, results, own->count * sizeof *results);
    free(results);
}

static void gather(const og_analysers *own, const void *bytes, const uint64_t *sizes, void *result)
{
    const analyser *all = show(own, bytes, 3);
    char *at = result;
    for (uint32_t peer = 0; peer < own->count; at += sizes[peer++])
        if (sizes[peer])
            memcpy(at, all[peer].shown, sizes[peer]);
    wait_for_readers(own);
}

static void swap(const og_analysers *own, const og_bytes *out, const og_bytes *in)
{
    const analyser *all = show(own, out, 4);
    for (uint32_t peer = 0; peer < own->count; peer++) {
        const og_bytes *sent = (const og_bytes *)all[peer].shown + own->own;
        if (sent->count != in[peer].count)
            abort();
        if (sent->count)
            memcpy(in[peer].items, sent->items, sent->count);
    }
    wait_for_readers(own);
}

static void *start(void *data)
{
    const analyser *self = data;
    self->company->work(self->company->data, &self->own);
    show(&self->own, NULL, 5);
    return NULL;
}

void run_analysers(uint32_t count, void (*work)(void *data, const og_analysers *analysers),
                   void *data)
{
    company self = {og_alloc(count, sizeof(analyser)), .work = work, .data = data};
    pthread_barrier_init(&self.barrier, NULL, count);
    for (uint32_t i = 0; i < count; i++)
        self.all[i] = (analyser){{i, count, reduce, transpose, gather, swap}, .company = &self};
    for (uint32_t i = 0; i < count; i++)
        if (pthread_create(&self.all[i].thread, NULL, start, &self.all[i]) != 0)
            abort();
    for (uint32_t i = 0; i < count; i++)
        pthread_join(self.all[i].thread, NULL);
    pthread_barrier_destroy(&self.barrier);
    free(self.all);
}
