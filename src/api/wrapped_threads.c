/* Threads and locks. A thread that fails may leave what its lock guards half changed, so whoever
 * gets a lock looks for a failure first. */
#include "api/attempt.h"
#include "api/wrap.h"

#include <time.h>

enum {
    NS_PER_SECOND = 1000 * 1000 * 1000,
    NS_BETWEEN_LOOKS = 10 * 1000 * 1000
};

WRAP(pthread_create, int, pthread_t *id, const pthread_attr_t *settings, void *(*work)(void *),
     void *data)
{
    if (og_is_attempting())
        return og_start_helper(id, settings, work, data);
    return real_pthread_create(id, settings, work, data);
}

WRAP(pthread_join, int, pthread_t id, void **result)
{
    if (og_is_attempting())
        return og_join_helper(id, result);
    return real_pthread_join(id, result);
}

WRAP(pthread_mutex_lock, int, pthread_mutex_t *mutex)
{
    const int error = real_pthread_mutex_lock(mutex);
    if (!error && og_is_attempting())
        og_note_locked(mutex);
    og_stop_if_failed();
    return error;
}

WRAP(pthread_mutex_unlock, int, pthread_mutex_t *mutex)
{
    if (og_is_attempting())
        og_note_unlocked(mutex);
    return real_pthread_mutex_unlock(mutex);
}

/* The thread that was to signal may have failed. A wait is allowed to end for no reason. */
WRAP(pthread_cond_wait, int, pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    if (!og_is_attempting())
        return real_pthread_cond_wait(condition, mutex);
    struct timespec until = {0};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NS_BETWEEN_LOOKS;
    until.tv_sec += until.tv_nsec / NS_PER_SECOND;
    until.tv_nsec %= NS_PER_SECOND;
    pthread_cond_timedwait(condition, mutex, &until);
    og_stop_if_failed();
    return 0;
}
