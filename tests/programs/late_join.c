/* The master of one nested team is held in its closing barrier while a second team runs. */
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_bool is_held, has_task_run;

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
}

static void await(const atomic_bool *flag)
{
    while (!*flag)
        nap();
}

static void hold(int number)
{
    (void)number;
    is_held = 1;
    /* Not for ever, as the runtime may have a lock here which the other team needs. */
    for (int i = 0; i < 10 && !has_task_run; i++)
        nap();
}

static void run_held_team(void)
{
    const pthread_t master = pthread_self();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        nap();
        pthread_kill(master, SIGUSR1);
        await(&is_held);
    }
}

/* The worker makes a task that only its master is free to run. */
static void run_other_team(void)
{
    await(&is_held);
    nap();
    nap();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
#pragma omp task
        has_task_run = 1;
        await(&has_task_run);
    }
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = hold}, NULL);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        run_held_team();
    else
        run_other_team();
}
