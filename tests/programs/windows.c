/* Runs constructs of every kind, while a thread of its own opens and closes windows at random. */
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-redundant-declaration): only libomp declares it */
extern int omp_control_tool(int, int, void *) __attribute__((weak));

enum {
    START = 1,
    PAUSE
};

static atomic_int is_done;
static int window_count;
static unsigned seed;

static void work(int us)
{
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 < us);
}

static void *turn_switch(void *unused)
{
    for (int i = 0; i < window_count; i++) {
        usleep(rand_r(&seed) % 1500);
        omp_control_tool(START, 0, NULL);
        usleep(rand_r(&seed) % 1500);
        omp_control_tool(PAUSE, 0, NULL);
    }
    is_done = 1;
    return unused;
}

static void split(int depth)
{
    if (!depth) {
        work(3);
        return;
    }
#pragma omp task
    split(depth - 1);
#pragma omp task if (depth % 3)
    split(depth - 1);
#pragma omp taskwait
}

static void split_untied(int depth)
{
    work(3);
#pragma omp taskgroup
    for (int i = 0; i < 2 && depth; i++) {
#pragma omp task untied
        split_untied(depth - 1);
    }
}

static void use_tasks(void)
{
    static int cells[4];
#pragma omp single
    {
        split(5);
        split_untied(3);
        for (int i = 0; i < 16; i++) {
#pragma omp task depend(inout : cells[i % 4]) depend(in : cells[(i + 1) % 4])
            work(5);
        }
#pragma omp taskloop num_tasks(6)
        for (int i = 0; i < 12; i++)
            work(4);
    }
}

static void use_loops(void)
{
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 8; i++)
        work(5);
#pragma omp taskgroup
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 8; i++) {
#pragma omp critical
            work(3);
        }
    }
    work(10 * omp_get_thread_num());
#pragma omp barrier
}

static void use_openmp(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
    for (int round = 0; round < 12; round++) {
        use_loops();
        use_tasks();
    }
    for (int round = 0; round < 4; round++) {
#pragma omp parallel num_threads(2 + round % 2)
        {
            use_loops();
#pragma omp parallel num_threads(2) if (round == 0)
            work(5);
        }
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t items;
static long turn;

static void *take_turns(void *number)
{
    for (int round = 0; round < 10; round++) {
        pthread_mutex_lock(&mutex);
        while (turn % 2 != (long)number)
            pthread_cond_wait(&condition, &mutex);
        work(5);
        turn++;
        pthread_cond_broadcast(&condition);
        pthread_mutex_unlock(&mutex);
        number ? sem_post(&items) : sem_wait(&items);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void use_pthreads(void)
{
    pthread_t threads[2];
    for (long i = 0; i < 2; i++)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        pthread_create(&threads[i], NULL, take_turns, (void *)i);
    for (long i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !omp_control_tool)
        return 1;
    window_count = (int)strtol(argv[2], NULL, 10);
    seed = (unsigned)strtol(argv[3], NULL, 10);
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&items, 0, 0);
    pthread_t switcher;
    pthread_create(&switcher, NULL, turn_switch, NULL);
    while (!is_done)
        strcmp(argv[1], "openmp") == 0 ? use_openmp() : use_pthreads();
    return pthread_join(switcher, NULL);
}
