/* A handle may stand for several at once: MPI has a single one for all that are complete from the
 * start, and may give one out again before the thread that has ended it is back here. So each has a
 * queue, and the oldest is meant. */
#include "record/mpi_requests.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>

typedef struct held {
    og_request request;
    struct held *next;
} held;

typedef struct {
    og_word handle;
    held *first, *last;
} queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *queues;
static uint64_t last_id;

static int compare_queues(const void *a, const void *b)
{
    return OG_COMPARE(((const queue *)a)->handle, ((const queue *)b)->handle);
}

static queue *find_queue(og_word handle)
{
    queue *const *found = tfind(&(queue){.handle = handle}, &queues, compare_queues);
    if (!found)
        return NULL;
    return *found;
}

/* It stays when it is empty, since MPI uses its handles again. */
static queue *add_queue(og_word handle)
{
    queue *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    added->handle = handle;
    if (tsearch(added, &queues, compare_queues))
        return added;
    free(added);
    return NULL;
}

static og_request *oldest_of(const queue *of)
{
    if (!of || !of->first)
        return NULL;
    return &of->first->request;
}

static void drop_oldest(queue *of)
{
    held *dropped = of->first;
    of->first = dropped->next;
    free(dropped);
}

og_request og_add_request(og_word handle, og_request request)
{
    pthread_mutex_lock(&lock);
    if (!request.is_persistent)
        request.id = ++last_id;
    queue *of = find_queue(handle);
    if (!of)
        of = add_queue(handle);
    held *added = NULL;
    if (of)
        added = calloc(1, sizeof *added);
    if (added) {
        added->request = request;
        if (of->first)
            of->last->next = added;
        else
            of->first = added;
        of->last = added;
    }
    pthread_mutex_unlock(&lock);
    if (!added)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return request;
}

og_request og_start_request(og_word handle)
{
    og_request started = {0};
    pthread_mutex_lock(&lock);
    og_request *known = oldest_of(find_queue(handle));
    if (known && known->is_persistent) {
        known->id = ++last_id;
        started = *known;
    }
    pthread_mutex_unlock(&lock);
    return started;
}

og_request og_end_request(og_word handle)
{
    og_request ended = {0};
    pthread_mutex_lock(&lock);
    queue *of = find_queue(handle);
    og_request *known = oldest_of(of);
    if (known) {
        ended = *known;
        known->id = 0;
        known->may_be_cancelled = false;
        if (!ended.is_persistent)
            drop_oldest(of);
    }
    pthread_mutex_unlock(&lock);
    return ended;
}

void og_cancel_request(og_word handle)
{
    pthread_mutex_lock(&lock);
    og_request *known = oldest_of(find_queue(handle));
    if (known)
        known->may_be_cancelled = true;
    pthread_mutex_unlock(&lock);
}

void og_free_request(og_word handle)
{
    pthread_mutex_lock(&lock);
    queue *of = find_queue(handle);
    if (oldest_of(of))
        drop_oldest(of);
    pthread_mutex_unlock(&lock);
}
