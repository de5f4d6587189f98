/* pthread-patterns PATTERN COUNT: does one thing COUNT times, to show what recording it costs. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t has_turn = PTHREAD_COND_INITIALIZER;
static long count;
static volatile long turn;

static void *do_nothing(void *unused)
{
    return unused;
}

static void *lock(void *unused)
{
    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        turn = i;
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void *read_lock(void *unused)
{
    for (long i = 0; i < count; i++) {
        pthread_rwlock_rdlock(&rwlock);
        pthread_rwlock_unlock(&rwlock);
    }
    return unused;
}

static void *take_semaphore(void *unused)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 1);
    for (long i = 0; i < count; i++) {
        sem_wait(&semaphore);
        sem_post(&semaphore);
    }
    return unused;
}

static void *take_turns(void *is_second)
{
    pthread_mutex_lock(&mutex);
    for (long i = 0; i < count; i++) {
        while (turn != (is_second != NULL))
            pthread_cond_wait(&has_turn, &mutex);
        turn = !turn;
        pthread_cond_signal(&has_turn);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void *start_threads(void *unused)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, do_nothing, NULL);
        pthread_join(thread, NULL);
    }
    return unused;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void *(*body)(void *);
        long threads;
    } patterns[] = {
        {"mutex", lock, 1},     {"rwlock", read_lock, 1}, {"semaphore", take_semaphore, 1},
        {"contended", lock, 2}, {"turns", take_turns, 2}, {"threads", start_threads, 1}};
    for (size_t i = 0; argc == 3 && i < sizeof patterns / sizeof *patterns; i++) {
        if (strcmp(argv[1], patterns[i].name) != 0)
            continue;
        /* glibc's locks are cheaper until there is a second thread, so each pattern has one. */
        pthread_t other;
        count = strtol(argv[2], NULL, 10) / patterns[i].threads;
        pthread_create(&other, NULL, patterns[i].body, &count);
        if (patterns[i].threads > 1)
            patterns[i].body(NULL);
        return pthread_join(other, NULL);
    }
    return 2;
}
