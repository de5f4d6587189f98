/* Runs the case that its argument names, until it is killed. Those in `deadlocks` can never go on.
 * Those in `healthy` wait as long, but some thread could end the wait. */
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore, other_semaphore;
static omp_lock_t lock;
static omp_nest_lock_t nested[2];
static atomic_int arrivals;
static int value;

/* The recorder does not see this barrier. */
static void meet(int count)
{
    for (arrivals++; arrivals < count;)
        usleep(1000);
}

static void *sleep_for_ever(void *unused)
{
    while (!unused)
        usleep(100000);
    return unused;
}

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    return thread;
}

static void *lock_backwards(void *unused)
{
    pthread_mutex_lock(&right);
    meet(2);
    pthread_mutex_lock(&left);
    return unused;
}

static void *lock_left(void *unused)
{
    pthread_mutex_lock(&left);
    return unused;
}

static void *wait_for_signal(void *unused)
{
    pthread_mutex_lock(&right);
    for (arrivals++; !unused;)
        pthread_cond_wait(&condition, &right);
    return unused;
}

static void *wait_at_barrier(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void *write_table(void *unused)
{
    pthread_mutex_lock(&left);
    meet(2);
    pthread_rwlock_wrlock(&table);
    return unused;
}

/* The thread that sleeps cannot release either mutex. */
static void mutexes(void)
{
    start(lock_backwards);
    start(sleep_for_ever);
    pthread_mutex_lock(&left);
    meet(2);
    pthread_mutex_lock(&right);
}

static void own_mutex(void)
{
    lock_left(NULL);
    lock_left(NULL);
}

static void join_under_lock(void)
{
    lock_left(NULL);
    pthread_join(start(lock_left), NULL);
}

static void holder_has_ended(void)
{
    pthread_join(start(lock_left), NULL);
    lock_left(NULL);
}

static void read_lock(void)
{
    start(write_table);
    pthread_rwlock_rdlock(&table);
    meet(2);
    lock_left(NULL);
}

/* One signal cannot wake two threads. */
static void lost_signal(void)
{
    const pthread_t first = start(wait_for_signal);
    start(wait_for_signal);
    meet(3);
    pthread_mutex_lock(&right);
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&right);
    pthread_join(first, NULL);
}

static void small_barrier(void)
{
    pthread_barrier_init(&barrier, NULL, 3);
    start(wait_at_barrier);
    wait_at_barrier(NULL);
}

static void *take_backwards(void *unused)
{
    sem_wait(&other_semaphore);
    meet(2);
    sem_wait(&semaphore);
    return unused;
}

/* As Python's locks. */
static void semaphores_as_locks(void)
{
    sem_init(&semaphore, 0, 1);
    sem_init(&other_semaphore, 0, 1);
    start(take_backwards);
    sem_wait(&semaphore);
    meet(2);
    sem_wait(&other_semaphore);
}

static void no_post(void)
{
    sem_init(&semaphore, 0, 0);
    sem_post(&semaphore);
    sem_wait(&semaphore);
    sem_wait(&semaphore);
}

static pthread_mutex_t *lock_shared_mutex(void)
{
    pthread_mutexattr_t kind;
    pthread_mutex_t *shared =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(shared, &kind);
    pthread_mutex_lock(shared);
    return shared;
}

static void child_wants_lock(void)
{
    pthread_mutex_t *shared = lock_shared_mutex();
    if (fork())
        wait(NULL);
    else
        pthread_mutex_lock(shared);
}

static void nest_locks(void)
{
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() < 2) {
        omp_set_nest_lock(&nested[omp_get_thread_num()]);
        omp_set_nest_lock(&nested[omp_get_thread_num()]);
        omp_unset_nest_lock(&nested[omp_get_thread_num()]);
        meet(2);
        omp_set_nest_lock(&nested[1 - omp_get_thread_num()]);
    }
}

static void critical_and_mutex(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        lock_left(NULL);
        meet(2);
#pragma omp critical
        value++;
    } else {
#pragma omp critical
        {
            meet(2);
            lock_left(NULL);
        }
    }
}

static void lock_over_barrier(void)
{
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
#pragma omp barrier
        omp_unset_lock(&lock);
    }
}

static void missed_barrier(void)
{
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 1) {
#pragma omp barrier
        value++;
    }
}

static void out_of_turn(void)
{
#pragma omp parallel for ordered schedule(static, 1) num_threads(3)
    for (int i = 0; i < 3; i++) {
        if (i == 2)
            omp_set_lock(&lock);
        meet(3);
        if (i == 1)
            omp_set_lock(&lock);
#pragma omp ordered
        value++;
    }
}

static void taskwait(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_set_lock(&lock);
#pragma omp task
        {
            meet(2);
            omp_set_lock(&lock);
        }
        meet(2);
#pragma omp taskwait
    }
}

static void taskgroup(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup
    {
        omp_set_lock(&lock);
#pragma omp task
        {
#pragma omp task
            {
                meet(2);
                omp_set_lock(&lock);
            }
        }
        meet(2);
    }
}

static void dependence(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_set_lock(&lock);
#pragma omp task depend(out : value)
        {
            meet(2);
            omp_set_lock(&lock);
        }
#pragma omp task depend(inout : value)
        value++;
        meet(2);
#pragma omp taskwait depend(in : value)
    }
}

static void sleeping_holder(void)
{
    lock_left(NULL);
    start(lock_left);
    sleep_for_ever(NULL);
}

static void sleeping_signaller(void)
{
    start(sleep_for_ever);
    pthread_join(start(wait_for_signal), NULL);
}

static void timeout(void)
{
    start(lock_backwards);
    pthread_mutex_lock(&left);
    meet(2);
    pthread_mutex_timedlock(&right, &(struct timespec){.tv_sec = time(NULL) + 3600});
}

static void post(int number)
{
    (void)number;
    sem_post(&semaphore);
}

static void *send_signal(void *main_thread)
{
    while (!arrivals) {
        usleep(100000);
        pthread_kill(*(pthread_t *)main_thread, SIGUSR1);
    }
    return NULL;
}

/* The signal has come before, and may come again. */
static void signal_handler(void)
{
    pthread_t threads[2] = {pthread_self()};
    sem_init(&semaphore, 0, 0);
    (void)signal(SIGUSR1, post);
    pthread_create(&threads[1], NULL, send_signal, threads);
    for (int i = 0; i < 3; i++)
        sem_wait(&semaphore);
    arrivals++;
    while (arrivals)
        sem_wait(&semaphore);
}

static void sleeping_child(void)
{
    if (fork())
        wait(NULL);
    else
        sleep_for_ever(NULL);
}

static void sleeping_member(void)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        sleep_for_ever(NULL);
    }
}

static void sleeping_task(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
        {
            meet(2);
            sleep_for_ever(NULL);
        }
        meet(2);
    }
}

typedef struct {
    const char *name;
    void (*run)(void);
} hang;

#define CASE(name) ((hang){#name, name})

int main(int argc, char **argv)
{
    const hang deadlocks[] = {CASE(mutexes),
                              CASE(own_mutex),
                              CASE(join_under_lock),
                              CASE(holder_has_ended),
                              CASE(read_lock),
                              CASE(lost_signal),
                              CASE(small_barrier),
                              CASE(no_post),
                              CASE(semaphores_as_locks),
                              CASE(child_wants_lock),
                              CASE(nest_locks),
                              CASE(critical_and_mutex),
                              CASE(lock_over_barrier),
                              CASE(missed_barrier),
                              CASE(out_of_turn),
                              CASE(taskwait),
                              CASE(taskgroup),
                              CASE(dependence),
                              {0}};
    const hang healthy[] = {
        CASE(sleeping_holder), CASE(sleeping_signaller), CASE(timeout),        CASE(sleeping_child),
        CASE(sleeping_member), CASE(sleeping_task),      CASE(signal_handler), {0}};
    omp_init_lock(&lock);
    omp_init_nest_lock(&nested[0]);
    omp_init_nest_lock(&nested[1]);
    const hang *const lists[] = {deadlocks, healthy};
    for (int i = 0; i < 2 && argc == 2; i++)
        for (const hang *each = lists[i]; each->name; each++)
            if (strcmp(each->name, argv[1]) == 0)
                each->run();
    return 1;
}
