#include "otter-graph/threads.h"

#include "otter-graph/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
} shared_work;

size_t og_usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static size_t allowed_threads;

size_t og_threads(void)
{
    return allowed_threads ? allowed_threads : og_usable_cores();
}

void og_set_threads(size_t count)
{
    allowed_threads = count;
}

static void *take_work(void *data)
{
    shared_work *shared = data;
    for (size_t index = shared->next++; index < shared->count; index = shared->next++)
        shared->work(shared->data, index);
    return NULL;
}

void og_share_work(size_t count, size_t most_threads, void (*work)(void *data, size_t index),
                   void *data)
{
    shared_work shared = {work, data, count, 0};
    const size_t threads = OG_MIN(OG_MIN(count, most_threads), og_threads());
    pthread_t *helpers = og_alloc(threads, sizeof *helpers);
    /* If the system allows fewer threads, those do it all. */
    size_t started = 0;
    while (started + 1 < threads &&
           pthread_create(&helpers[started], NULL, take_work, &shared) == 0)
        started++;
    take_work(&shared);
    while (started)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}
