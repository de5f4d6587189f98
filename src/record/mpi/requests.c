/* One handle may stand for several requests. MPI uses a single handle for all requests that are
 * complete from the start, and it may reuse a handle before the thread that completed it has told
 * the recorder. The oldest such request is then meant. */
#include "record/mpi/requests.h"

#include "base/hash.h"
#include "record/mpi/spin_lock.h"

#include <errno.h>
#include <sys/queue.h>

enum {
    BUCKET_COUNT = 4096
};

typedef struct tracked_request {
    og_handle handle;
    og_request request;
    TAILQ_ENTRY(tracked_request) in_bucket, in_order;
} tracked_request;

typedef TAILQ_HEAD(bucket, tracked_request) bucket;

static og_spin_lock lock;
static bucket buckets[BUCKET_COUNT];
static uint64_t last_id;
static bucket receives = TAILQ_HEAD_INITIALIZER(receives); /* the open ones, oldest first */
static atomic_size_t skipped_receives;                     /* among those */

static bucket *bucket_of(og_handle handle)
{
    bucket *found = &buckets[og_hash(0, handle) % BUCKET_COUNT];
    if (TAILQ_EMPTY(found))
        TAILQ_INIT(found);
    return found;
}

uint64_t og_new_request_id(void)
{
    og_lock(&lock);
    const uint64_t id = ++last_id;
    og_unlock(&lock);
    return id;
}

static tracked_request *find_oldest(og_handle handle)
{
    tracked_request *each = TAILQ_FIRST(bucket_of(handle));
    while (each && each->handle != handle)
        each = TAILQ_NEXT(each, in_bucket);
    return each;
}

static void start(tracked_request *started)
{
    og_request *request = &started->request;
    request->id = ++last_id;
    if (request->kind == OG_ENTRY_RECEIVE) {
        TAILQ_INSERT_TAIL(&receives, started, in_order);
        skipped_receives += request->is_skipped;
    } else if (request->kind == OG_ENTRY_COLLECTIVE) {
        request->skipped_before = og_count_skipped(
            og_channel_of(request->kind, request->comm, request->peer, request->tag));
    }
}

static void make_idle(tracked_request *ended)
{
    og_request *request = &ended->request;
    if (request->id && request->kind == OG_ENTRY_RECEIVE) {
        TAILQ_REMOVE(&receives, ended, in_order);
        skipped_receives -= request->is_skipped;
        request->overtakers = NULL;
    }
    request->id = 0;
    request->may_be_cancelled = false;
}

static void drop(tracked_request *dropped)
{
    make_idle(dropped);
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
    og_lock(&lock);
    *added = (tracked_request){handle, .request = request};
    if (!request.is_persistent)
        start(added);
    request = added->request;
    bucket *into = bucket_of(handle);
    TAILQ_INSERT_TAIL(into, added, in_bucket);
    og_unlock(&lock);
    return request;
}

og_request og_start_request(og_handle handle, og_handle new_handle, bool is_skipped)
{
    og_request started = {0};
    og_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known && known->request.is_persistent) {
        make_idle(known);
        known->request.is_skipped = is_skipped;
        start(known);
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
    og_unlock(&lock);
    return started;
}

og_request og_find_request(og_handle handle)
{
    og_lock(&lock);
    const tracked_request *known = find_oldest(handle);
    const og_request found = known ? known->request : (og_request){0};
    og_unlock(&lock);
    return found;
}

og_request og_end_request(og_handle handle)
{
    og_request ended = {0};
    og_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known) {
        ended = known->request;
        make_idle(known);
        if (!ended.is_persistent)
            drop(known);
    }
    og_unlock(&lock);
    return ended;
}

void og_cancel_request(og_handle handle)
{
    og_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known)
        known->request.may_be_cancelled = true;
    og_unlock(&lock);
}

void og_free_request(og_handle handle)
{
    og_lock(&lock);
    tracked_request *known = find_oldest(handle);
    if (known) {
        og_release_request(&known->request);
        og_free_overtakers(&known->request);
        drop(known);
    }
    og_unlock(&lock);
}

og_request og_take_skipped_receive(void)
{
    og_request taken = {0};
    if (!skipped_receives)
        return taken;
    og_lock(&lock);
    /* Those from the last pause are the latest. */
    tracked_request *each = TAILQ_LAST(&receives, bucket);
    for (size_t left = skipped_receives; each && (left -= each->request.is_skipped);)
        each = TAILQ_PREV(each, bucket, in_order);
    if (each && each->request.is_skipped) {
        each->request.is_skipped = false;
        skipped_receives--;
        taken = each->request;
    }
    og_unlock(&lock);
    return taken;
}

static og_channel channel_of(const og_request *receive)
{
    return og_channel_of(OG_ENTRY_RECEIVE, receive->comm, receive->peer, receive->tag);
}

static bool could_match(const og_request *open, const og_request *completed)
{
    return open->comm == completed->comm &&
           (open->peer == completed->peer || open->peer == OG_WILDCARD) &&
           (open->tag == completed->tag || open->tag == OG_WILDCARD);
}

static og_overtakers *find_overtakers(const og_request *open, og_channel channel)
{
    og_overtakers *each = open->overtakers;
    while (each && each->channel != channel)
        each = each->next;
    return each;
}

static void overtake(og_request *open, og_channel channel)
{
    og_overtakers *known = find_overtakers(open, channel);
    if (!known && (known = malloc(sizeof *known))) {
        *known = (og_overtakers){channel, 0, open->overtakers};
        open->overtakers = known;
    }
    if (known)
        known->count++;
    else
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
}

void og_skip_receive(const og_request *completed)
{
    const og_channel channel = channel_of(completed);
    og_lock(&lock);
    for (tracked_request *each = TAILQ_FIRST(&receives);
         each && (!completed->id || each->request.id < completed->id);
         each = TAILQ_NEXT(each, in_order))
        if (could_match(&each->request, completed))
            overtake(&each->request, channel);
    og_unlock(&lock);
    og_skip_operation(channel);
}

uint64_t og_count_skipped_receives(const og_request *completed)
{
    const og_overtakers *later = find_overtakers(completed, channel_of(completed));
    return og_saturating_sub(og_count_skipped(channel_of(completed)), later ? later->count : 0);
}

void og_free_overtakers(const og_request *ended)
{
    for (og_overtakers *each = ended->kind == OG_ENTRY_RECEIVE ? ended->overtakers : NULL; each;) {
        og_overtakers *next = each->next;
        free(each);
        each = next;
    }
}
