/* Has one of each thing that format 4 records. With an argument, it ends in a deadlock. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both;
static sem_t done;
static int is_ready, hangs;
static volatile long sum;

__attribute__((noinline)) static void compute(void)
{
    for (long i = 0; i < 200000000; i++)
        sum += i;
}

static void take_both(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_barrier_wait(&both);
    if (hangs)
        pthread_mutex_lock(inner);
    pthread_mutex_unlock(outer);
}

static void *consume(void *unused)
{
    pthread_mutex_lock(&first);
    while (!is_ready)
        pthread_cond_wait(&changed, &first);
    pthread_mutex_unlock(&first);
    sem_post(&done);
    take_both(&second, &first);
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    hangs = argc > 1;
    if (!hangs && fork() == 0)
        return 0;
    wait(NULL);
    pthread_t consumer;
    pthread_barrier_init(&both, NULL, 2);
    sem_init(&done, 0, 0);
    pthread_create(&consumer, NULL, consume, NULL);
    compute();
    pthread_mutex_lock(&first);
    is_ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&first);
    sem_wait(&done);
    take_both(&first, &second);
    return pthread_join(consumer, NULL);
}
