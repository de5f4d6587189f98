/* pthreads CASE: uses libc's threads in one way, and fails if a call does not behave. */
#define _GNU_SOURCE /* NOLINT: it is for programs to define */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define OK(call) assert((call) == 0)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t semaphore;
static atomic_int flag, started;
static void (*body)(void);

static void *run_body(void *unused)
{
    void (*own)(void) = body;
    started = gettid();
    own();
    return unused;
}

static pthread_t start(void (*function)(void))
{
    pthread_t thread;
    body = function;
    started = 0;
    OK(pthread_create(&thread, NULL, run_body, NULL));
    while (!started)
        usleep(100);
    return thread;
}

/* Until the thread or process is blocked at a futex, and has been for a while. */
static void let_block(pid_t id)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", id);
    for (int asleep = 0; asleep < 5; usleep(2000)) {
        char text[256] = "";
        const int file = open(path, O_RDONLY);
        assert(read(file, text, sizeof text - 1) > 0);
        close(file);
        asleep = strstr(text, ") S ") ? asleep + 1 : 0;
    }
}

static pthread_t start_blocked(void (*function)(void))
{
    const pthread_t thread = start(function);
    let_block(started);
    return thread;
}

static const struct timespec *in_ms(clockid_t clock, long ms)
{
    static _Thread_local struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += ms % 1000 * 1000000;
    time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return &time;
}

static void nothing(void)
{
}

static void lock_once(void)
{
    OK(pthread_mutex_lock(&mutex)); /* WAITER */
    OK(pthread_mutex_unlock(&mutex));
}

static void lock_often(void)
{
    for (int i = 0; i < 1000000; i++) {
        pthread_mutex_lock(&mutex); /* OFTEN */
        pthread_mutex_unlock(&mutex);
    }
}

static void uncontended(void)
{
    OK(pthread_join(start(lock_often), NULL));
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(&other); /* SLOW */
        usleep(2000);
        pthread_mutex_unlock(&other);
    }
    for (int i = 0; i < 1000; i++) {
        pthread_cond_signal(&condition);
        assert(syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 1, NULL) == -1 && errno == EAGAIN);
        OK(syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1));
        OK(sem_init(&semaphore, 0, 1) || sem_wait(&semaphore) || sem_post(&semaphore));
    }
}

static void collide(void)
{
    OK(pthread_mutex_lock(&mutex));
    const pthread_t waiter = start_blocked(lock_once);
    OK(pthread_mutex_unlock(&mutex));
    OK(pthread_join(waiter, NULL));
}

static void lock_when_told(void)
{
    while (flag != 1)
        usleep(1000);
    flag = 2;
    lock_once();
}

/* The holder has no entry between taking the lock and releasing it. */
static void late(void)
{
    const pthread_t waiter = start(lock_when_told);
    OK(pthread_mutex_lock(&mutex)); /* LATE */
    usleep(30000);
    flag = 1;
    while (flag != 2)
        usleep(1000);
    let_block(started);
    OK(pthread_mutex_unlock(&mutex) || pthread_join(waiter, NULL));
}

static void one_collision(void)
{
    collide();
    lock_often();
}

static void give_up(void)
{
    assert(pthread_mutex_trylock(&mutex) == EBUSY);
    assert(pthread_mutex_timedlock(&mutex, in_ms(CLOCK_REALTIME, 2)) == ETIMEDOUT);
    assert(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, in_ms(CLOCK_MONOTONIC, 2)) ==
           ETIMEDOUT);
    assert(pthread_rwlock_timedrdlock(&rwlock, in_ms(CLOCK_REALTIME, 2)) == ETIMEDOUT);
    assert(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, in_ms(CLOCK_MONOTONIC, 2)) ==
           ETIMEDOUT);
    assert(sem_timedwait(&semaphore, in_ms(CLOCK_REALTIME, 2)) == -1 && errno == ETIMEDOUT);
    OK(pthread_mutex_lock(&other));
    assert(pthread_cond_timedwait(&condition, &other, in_ms(CLOCK_REALTIME, 2)) == ETIMEDOUT);
    OK(pthread_mutex_unlock(&other));
}

static void timeouts(void)
{
    OK(sem_init(&semaphore, 0, 0) || pthread_mutex_lock(&mutex) || pthread_rwlock_wrlock(&rwlock));
    OK(pthread_join(start(give_up), NULL));
    OK(pthread_rwlock_unlock(&rwlock) || pthread_mutex_unlock(&mutex));
}

static pthread_mutex_t *new_mutex(pthread_mutex_t *made, int type, int robustness, int sharing)
{
    pthread_mutexattr_t wish;
    OK(pthread_mutexattr_init(&wish) || pthread_mutexattr_settype(&wish, type) ||
       pthread_mutexattr_setrobust(&wish, robustness) ||
       pthread_mutexattr_setpshared(&wish, sharing) || pthread_mutex_init(made, &wish));
    return made;
}

static void lock_for_good(void)
{
    OK(pthread_mutex_lock(&mutex));
}

static void errors(void)
{
    const struct timespec bad = {0, -1};
    OK(pthread_join(start(nothing), NULL));
    errno = 77;
    OK(pthread_mutex_lock(new_mutex(&mutex, PTHREAD_MUTEX_ERRORCHECK, 0, 0)));
    assert(pthread_mutex_lock(&mutex) == EDEADLK);
    assert(pthread_mutex_timedlock(&other, &bad) == 0 && pthread_mutex_unlock(&other) == 0);
    assert(pthread_cond_timedwait(&condition, &mutex, &bad) == EINVAL);
    OK(pthread_mutex_unlock(&mutex));
    assert(pthread_mutex_unlock(&mutex) == EPERM);
    assert(pthread_cond_wait(&condition, &mutex) == EPERM);
    assert(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, in_ms(CLOCK_BOOTTIME, 1)) == EINVAL);
    assert(pthread_rwlock_timedwrlock(&rwlock, &bad) == EINVAL);
    assert(pthread_join(pthread_self(), NULL) == EDEADLK);
    assert(errno == 77);
    OK(sem_init(&semaphore, 0, 1));
    assert(sem_timedwait(&semaphore, &bad) == -1 && errno == EINVAL);
    assert(syscall(SYS_futex, NULL, FUTEX_WAIT, 0, NULL) == -1 && errno == EFAULT);
    pthread_attr_t huge;
    pthread_t never;
    OK(pthread_attr_init(&huge) || pthread_attr_setstacksize(&huge, (size_t)1 << 60));
    assert(pthread_create(&never, &huge, run_body, NULL) != 0);
}

static void robust(void)
{
    new_mutex(&mutex, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, 0);
    OK(pthread_join(start(lock_for_good), NULL));
    assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    OK(pthread_mutex_unlock(&mutex));
    assert(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
    assert(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

static void recursive(void)
{
    OK(pthread_mutex_lock(new_mutex(&mutex, PTHREAD_MUTEX_RECURSIVE, 0, 0)));
    OK(pthread_mutex_lock(&mutex));
    const pthread_t waiter = start_blocked(lock_once);
    OK(pthread_mutex_lock(&mutex));
    for (int i = 0; i < 3; i++)
        OK(pthread_mutex_unlock(&mutex));
    OK(pthread_join(waiter, NULL));
}

static void unlock_for_another(void)
{
    OK(pthread_mutex_unlock(&mutex));
}

static void handed_over(void)
{
    OK(pthread_mutex_lock(&mutex));
    const pthread_t thread = start(unlock_for_another);
    while (pthread_tryjoin_np(thread, NULL))
        usleep(30000);
    OK(pthread_join(start(nothing), NULL));
}

static void read_once(void)
{
    OK(pthread_rwlock_rdlock(&rwlock) || pthread_rwlock_rdlock(&rwlock));
    OK(pthread_rwlock_unlock(&rwlock) || pthread_rwlock_unlock(&rwlock));
}

static void readers(void)
{
    OK(pthread_rwlock_wrlock(&rwlock));
    const pthread_t first = start_blocked(read_once), second = start_blocked(read_once);
    OK(pthread_rwlock_unlock(&rwlock) || pthread_join(first, NULL) || pthread_join(second, NULL));
}

static void poll_lock(void)
{
    while (pthread_mutex_trylock(&mutex))
        flag++;
    OK(pthread_mutex_unlock(&mutex));
}

static void work_between_tries(void)
{
    for (int i = 0; i < 200; i++) {
        assert(pthread_mutex_trylock(&mutex) == EBUSY);
        for (volatile int step = 0; step < 300000; step++) {
        }
    }
}

static void polling(void)
{
    OK(pthread_mutex_lock(&mutex));
    const pthread_t poller = start(poll_lock);
    while (flag < 100000)
        usleep(1000);
    OK(pthread_mutex_unlock(&mutex) || pthread_join(poller, NULL));
}

static void working(void)
{
    OK(pthread_mutex_lock(&mutex) || pthread_join(start(work_between_tries), NULL));
    OK(pthread_mutex_unlock(&mutex));
}

static void unlock(void *held)
{
    OK(pthread_mutex_unlock(held));
}

static void wait_for_flag(void)
{
    OK(pthread_mutex_lock(&mutex));
    pthread_cleanup_push(unlock, &mutex);
    while (!flag)
        OK(pthread_cond_wait(&condition, &mutex));
    pthread_cleanup_pop(1);
}

static void wait_for_post(void)
{
    OK(sem_wait(&semaphore));
}

static void join_cancelled(pthread_t thread)
{
    void *result = NULL;
    OK(pthread_cancel(thread) || pthread_join(thread, &result));
    assert(result == PTHREAD_CANCELED);
}

static void cancel_self(void)
{
    OK(sem_post(&semaphore) || pthread_cancel(pthread_self()));
    sem_wait(&semaphore);
    abort();
}

static void cancelled(void)
{
    OK(sem_init(&semaphore, 0, 0));
    join_cancelled(start_blocked(wait_for_flag));
    join_cancelled(start_blocked(wait_for_post));
    join_cancelled(start(cancel_self));
}

static sigjmp_buf escape;

static void jump(int signal)
{
    siglongjmp(escape, signal);
}

static void wait_until_signalled(void)
{
    if (!sigsetjmp(escape, 1))
        sem_wait(&semaphore);
    pthread_exit(NULL);
}

static void jumped_out(void)
{
    (void)signal(SIGUSR1, jump);
    OK(sem_init(&semaphore, 0, 0));
    const pthread_t thread = start_blocked(wait_until_signalled);
    OK(pthread_kill(thread, SIGUSR1) || pthread_join(thread, NULL));
}

#ifdef __x86_64__
int old_wait(void *, pthread_mutex_t *), old_signal(void *);
__asm__(".symver old_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver old_signal, pthread_cond_signal@GLIBC_2.2.5");
#else
#define old_wait(condition, mutex) pthread_cond_wait((void *)(condition), mutex)
#define old_signal(condition) pthread_cond_signal((void *)(condition))
#endif
static void *old_condition[6];

static void wait_the_old_way(void)
{
    OK(pthread_mutex_lock(&mutex) || old_wait(old_condition, &mutex));
    OK(pthread_mutex_unlock(&mutex));
}

static void wait_at_futex(void)
{
    while (!flag)
        syscall(SYS_futex, &flag, FUTEX_WAIT_BITSET, 0, NULL, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void wakes(void)
{
    /* Its memory is private all the same. */
    OK(sem_init(&semaphore, 1, 0));
    const pthread_t all[] = {start_blocked(wait_for_flag), start_blocked(wait_the_old_way),
                             start_blocked(wait_for_post), start_blocked(wait_at_futex)};
#ifdef __x86_64__
    /* The old layout is only a pointer. */
    assert(old_condition[0] && !old_condition[4]);
#endif
    flag = 1;
    OK(pthread_cond_broadcast(&condition) || pthread_join(all[0], NULL));
    OK(old_signal(old_condition) || pthread_join(all[1], NULL));
    OK(sem_post(&semaphore) || pthread_join(all[2], NULL));
    assert(syscall(SYS_futex, &flag, FUTEX_WAKE, 1) == 1);
    OK(pthread_join(all[3], NULL));
}

static mtx_t c11_mutex;
static cnd_t c11_condition;

static int wait_in_c11(void *unused)
{
    OK(mtx_lock(&c11_mutex));
    started = gettid();
    int result = thrd_success;
    while (!flag && result == thrd_success)
        result = cnd_wait(&c11_condition, &c11_mutex);
    while (result == thrd_success)
        result = cnd_timedwait(&c11_condition, &c11_mutex, in_ms(CLOCK_REALTIME, 2));
    assert(result == thrd_timedout);
    OK(mtx_unlock(&c11_mutex));
    return unused ? 0 : -5;
}

static void c11(void)
{
    thrd_t thread;
    int result = 0;
    OK(mtx_init(&c11_mutex, mtx_timed) || cnd_init(&c11_condition));
    OK(thrd_create(&thread, wait_in_c11, NULL));
    while (!started)
        usleep(100);
    let_block(started);
    OK(mtx_lock(&c11_mutex));
    assert(mtx_trylock(&c11_mutex) == thrd_busy);
    flag = 1;
    OK(cnd_signal(&c11_condition) || mtx_unlock(&c11_mutex) || thrd_join(thread, &result));
    assert(result == -5);
}

static pthread_once_t once_flag_of_all = PTHREAD_ONCE_INIT;
static pthread_t latecomer;

static void come_late(void)
{
    OK(pthread_once(&once_flag_of_all, abort));
}

static void initialise(void)
{
    latecomer = start_blocked(come_late);
}

static void once(void)
{
    OK(pthread_join(start(nothing), NULL));
    OK(pthread_once(&once_flag_of_all, initialise) || pthread_join(latecomer, NULL));
}

static void *count_up(void *unused)
{
    flag++;
    return unused;
}

static void many_threads(void)
{
    for (int i = 0; i < 1000; i++) {
        pthread_t joined, detached;
        OK(pthread_create(&joined, NULL, count_up, NULL));
        OK(pthread_create(&detached, NULL, count_up, NULL) || pthread_detach(detached));
        OK(pthread_join(joined, NULL));
        while (flag < 2 * i)
            usleep(100);
    }
}

static pthread_t main_thread;

static void post_at_end(void *unused)
{
    (void)unused;
    OK(sem_post(&semaphore));
}

static void outlive_main(void)
{
    pthread_key_t key;
    OK(pthread_join(main_thread, NULL));
    OK(pthread_key_create(&key, post_at_end) || pthread_setspecific(key, &key));
}

static void main_exits(void)
{
    main_thread = pthread_self();
    OK(sem_init(&semaphore, 0, 0));
    start(outlive_main);
    pthread_exit(NULL);
}

static void lock_and_sleep(void)
{
    lock_often();
    flag = 1;
    pause();
}

static void still_running(void)
{
    start(lock_and_sleep);
    while (!flag)
        usleep(1000);
    usleep(200000);
}

static atomic_int posts;

static void post(int signal)
{
    posts += signal && sem_post(&semaphore) == 0;
}

static void stir(void)
{
    while (posts < 2000) {
        lock_once();
        free(malloc(5000));
        if (sem_trywait(&semaphore) == 0)
            flag++;
    }
}

static void handlers(void)
{
    OK(sem_init(&semaphore, 0, 0));
    (void)signal(SIGALRM, post);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
    const pthread_t thread = start(stir);
    stir();
    OK(pthread_join(thread, NULL));
    (void)signal(SIGALRM, SIG_IGN);
    int left = 0;
    OK(sem_getvalue(&semaphore, &left));
    assert(flag + left == posts);
}

static void allocate(void)
{
    void *blocks[64] = {0};
    for (unsigned i = 0; i < 30000 || !flag; i++) {
        free(blocks[i % 64]);
        blocks[i % 64] = malloc(i * 7919 % 300000 + 1);
        lock_once();
    }
    for (unsigned i = 0; i < 64; i++)
        free(blocks[i]);
}

static void reap(pid_t child)
{
    int status = 1;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void)
{
    OK(pthread_atfork(lock_for_good, unlock_for_another, unlock_for_another));
    const pthread_t all[] = {start(allocate), start(allocate), start(allocate)};
    for (int i = 0; i < 6; i++) {
        OK(pthread_mutex_lock(&other));
        const pid_t child = fork();
        OK(pthread_mutex_unlock(&other));
        if (!child) {
            free(malloc(100000));
            if (i % 2)
                collide();
            _exit(0);
        }
        reap(child);
    }
    flag = 1;
    for (int i = 0; i < 3; i++)
        OK(pthread_join(all[i], NULL));
}

/* These children run no handler of fork, and the first even shares the stack. */
static void raw_children(void)
{
    OK(sem_init(&semaphore, 0, 0));
    collide();
    pid_t child = vfork(); /* NOLINT: it is what is tested */
    if (!child)
        _exit(0);
    reap(child);
    child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    for (int i = 0; !child && i < 100; i++)
        OK(sem_post(&semaphore));
    if (!child)
        syscall(SYS_exit_group, 0);
    reap(child);
    const long page = syscall(SYS_mmap, NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    assert(page != -1 &&
           syscall(SYS_mmap, NULL, 4096, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 1L) == -1);
    assert(syscall(100000) == -1 && errno == ENOSYS);
}

static void shared(void)
{
    struct {
        pthread_mutex_t mutex;
        sem_t unnamed;
        atomic_int is_posted;
    } *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char name[32];
    (void)snprintf(name, sizeof name, "/otter-graph-%d", getpid());
    OK(pthread_join(start(nothing), NULL));
    sem_t *named = sem_open(name, O_CREAT, 0600, 0);
    OK(sem_init(&memory->unnamed, 1, 0));
    OK(pthread_mutex_lock(new_mutex(&memory->mutex, PTHREAD_MUTEX_NORMAL, 0, 1)));
    const pid_t child = fork();
    if (!child) {
        /* It is mapped anew, at another address. */
        OK(sem_close(named));
        assert(mmap(named, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
        named = sem_open(name, O_CREAT, 0600, 5);
        OK(pthread_join(start(nothing), NULL));
        OK(sem_post(named) || sem_post(&memory->unnamed));
        OK(pthread_mutex_lock(&memory->mutex) || pthread_mutex_unlock(&memory->mutex));
        exit(0);
    }
    OK(sem_wait(named) || sem_unlink(name) || sem_wait(&memory->unnamed));
    let_block(child);
    OK(pthread_mutex_unlock(&memory->mutex));
    reap(child);
}

static void *use_small_stack(void *unused)
{
    volatile char own[5000];
    own[0] = 1;
    started = gettid();
    wait_for_flag();
    lock_once();
    OK(sem_post(&semaphore));
    return own[0] ? unused : NULL;
}

static void small_stack(void)
{
    pthread_attr_t wish;
    pthread_t thread;
    OK(sem_init(&semaphore, 0, 0) || pthread_attr_init(&wish));
    OK(pthread_attr_setstacksize(&wish, PTHREAD_STACK_MIN));
    OK(pthread_create(&thread, &wish, use_small_stack, NULL));
    while (!started)
        usleep(100);
    let_block(started);
    flag = 1;
    OK(pthread_cond_signal(&condition) || pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(uncontended), CASE(collide),      CASE(late),         CASE(one_collision),
                 CASE(timeouts),    CASE(errors),       CASE(robust),       CASE(recursive),
                 CASE(handed_over), CASE(readers),      CASE(polling),      CASE(working),
                 CASE(cancelled),   CASE(jumped_out),   CASE(wakes),        CASE(c11),
                 CASE(once),        CASE(many_threads), CASE(main_exits),   CASE(still_running),
                 CASE(handlers),    CASE(forks),        CASE(raw_children), CASE(shared),
                 CASE(small_stack)};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run(), 0;
    return 2;
}
