/* One handle may stand for several requests. MPI uses a single handle for all requests that are
 * complete from the start, and it may reuse a handle before the thread that completed it has told
 * the recorder. The oldest such request is then meant. */
#include "record/mpi/requests.h"

#include "base/hash.h"

#include <errno.h>
#include <pthread.h>
#include <sys/queue.h>

enum {
    BUCKET_COUNT = 4096
};

typedef struct tracked_request {
    og_handle handle;
    og_request request;
    TAILQ_ENTRY(tracked_request) in_bucket;
} tracked_request;

typedef TAILQ_HEAD(bucket, tracked_request) bucket;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bucket buckets[BUCKET_COUNT];
static uint64_t last_id;

static bucket *bucket_of(og_handle handle)
{
    bucket *found = &buckets[og_hash(0, handle) % BUCKET_COUNT];
    if (TAILQ_EMPTY(found))
        TAILQ_INIT(found);
    return found;
}

uint64_t og_new_request_id(void)
{
    pthread_mutex_lock(&lock);
    const uint64_t id = ++last_id;
    pthread_mutex_unlock(&lock);
    return id;
}

static tracked_request *find_oldest(og_handle handle)
{
    tracked_request *each = TAILQ_FIRST(bucket_of(handle));
    while (each && each->handle != handle)
        each = TAILQ_NEXT(each, in_bucket);
    return each;
}

static void drop(tracked_request *dropped)
{
    bucket *from = bucket_of(dropped->handle);
    TAILQ_REMOVE(from, dropped, in_bucket);
    free(dropped);
}

og_request og_add_request(og_handle handle, og_request request)
{
    tracked_request *added = malloc(sizeof *added);
    if (!added) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return request;
    }
    pthread_mutex_lock(&lock);
    if (!request.is_persistent)
        request.id = ++last_id;
    *added = (tracked_request){handle, .request = request};
    bucket *into = bucket_of(handle);
    TAILQ_INSERT_TAIL(into, added, in_bucket);
    pthread_mutex_unlock(&lock);
    return request;
}

og_request og_start_request(og_handle handle, og_handle new_handle)
{
    og_request started = {0};
    pthread_mutex_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known && known->request.is_persistent) {
        known->request.id = ++last_id;
        if (known->request.is_partitioned)
            known->request.rounds++;
        started = known->request;
    }
    if (known && new_handle != handle) {
        bucket *from = bucket_of(handle);
        TAILQ_REMOVE(from, known, in_bucket);
        known->handle = new_handle;
        bucket *into = bucket_of(new_handle);
        TAILQ_INSERT_TAIL(into, known, in_bucket);
    }
    pthread_mutex_unlock(&lock);
    return started;
}

og_request og_find_request(og_handle handle)
{
    pthread_mutex_lock(&lock);
    const tracked_request *known = find_oldest(handle);
    const og_request found = known ? known->request : (og_request){0};
    pthread_mutex_unlock(&lock);
    return found;
}

og_request og_end_request(og_handle handle)
{
    og_request ended = {0};
    pthread_mutex_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known) {
        ended = known->request;
        known->request.id = 0;
        known->request.may_be_cancelled = false;
        if (!ended.is_persistent)
            drop(known);
    }
    pthread_mutex_unlock(&lock);
    return ended;
}

void og_cancel_request(og_handle handle)
{
    pthread_mutex_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known)
        known->request.may_be_cancelled = true;
    pthread_mutex_unlock(&lock);
}

void og_free_request(og_handle handle)
{
    pthread_mutex_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known) {
        og_release_request(&known->request);
        drop(known);
    }
    pthread_mutex_unlock(&lock);
}
