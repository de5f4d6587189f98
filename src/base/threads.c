#include "base/threads.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* A small stack is enough, as nothing recurses. The default is "ulimit -s", which clusters often
 * set to gigabytes. */
enum {
    STACK_BYTES = 1 << 20
};

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
} shared_work;

size_t og_usable_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (size_t)CPU_COUNT(&cores);
}

static size_t allowed_threads;
/* The extra threads of all parallel loops together, since loops may nest. A thread that is only
 * waiting for its loop to end is subtracted. */
static atomic_long helpers_at_work;

size_t og_threads(void)
{
    return allowed_threads ? allowed_threads : og_usable_cores();
}

void og_set_threads(size_t count)
{
    allowed_threads = count;
}

static void *help(void *data)
{
    shared_work *shared = data;
    for (size_t index = shared->next++; index < shared->count; index = shared->next++)
        shared->work(shared->data, index);
    helpers_at_work--;
    return NULL;
}

static bool create_thread(pthread_t *helper, shared_work *shared)
{
    pthread_attr_t settings;
    if (pthread_attr_init(&settings) != 0)
        return false;
    const bool is_created = pthread_attr_setstacksize(&settings, STACK_BYTES) == 0 &&
                            pthread_create(helper, &settings, help, shared) == 0;
    pthread_attr_destroy(&settings);
    return is_created;
}

static bool start_helper(pthread_t *helper, shared_work *shared)
{
    /* If the system refuses a thread, the others do its share. */
    if (++helpers_at_work < (long)og_threads() && create_thread(helper, shared))
        return true;
    helpers_at_work--;
    return false;
}

void og_parallel_for(size_t count, size_t max_threads, void (*work)(void *data, size_t index),
                     void *data)
{
    shared_work shared = {work, data, count, 0};
    const size_t threads = OG_MIN(count, max_threads);
    pthread_t *helpers = og_alloc(threads, sizeof *helpers);
    size_t started = 0;
    for (size_t index = shared.next++; index < count; index = shared.next++) {
        /* Another loop may have released some threads since the last index. */
        while (started + 1 < threads && shared.next < count &&
               start_helper(&helpers[started], &shared))
            started++;
        work(data, index);
    }
    helpers_at_work -= started > 0;
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    helpers_at_work += started > 0;
    free(helpers);
}
