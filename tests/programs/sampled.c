/* Does things that a sampler could disturb. Its argument says which. It exits with 0 if it has
 * noticed nothing, and spends most of its time in `compute`. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %m\n", __LINE__), _exit(1)))

static volatile long sink;
static volatile sig_atomic_t caught;

/* By the ticks that have hit the thread. On a busy machine few may do so, and samples need them. */
static long ticked_us(void)
{
    struct timespec now;
    clock_gettime(-4, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

__attribute__((noinline)) void compute(long us)
{
    for (const long end = ticked_us() + us; ticked_us() < end;)
        for (int i = 0; i < 100000; i++)
            sink = i;
}

static void count(int signal)
{
    caught = caught + (signal != 0);
}

static void in_thread(void *(*body)(void *), size_t stack_bytes)
{
    pthread_attr_t wish;
    pthread_t thread;
    pthread_attr_init(&wish);
    CHECK(!pthread_attr_setstacksize(&wish, stack_bytes));
    CHECK(!pthread_create(&thread, &wish, body, NULL) && !pthread_join(thread, NULL));
}

/* Long lists keep the thread in the kernel, so that many ticks fall into these calls. */
static void blocking_calls(void)
{
    static struct pollfd files[900];
    static char bytes[8 << 20];
    const struct timespec moment = {0, 1000};
    struct timeval limit = {0, 1};
    int pair[2];
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    CHECK(!setsockopt(*pair, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit));
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        files[i] = (struct pollfd){*pair, POLLIN, 0};
    const int events = epoll_create1(0);
    const int zeros = open("/dev/zero", O_RDONLY);
    sigset_t none;
    sigemptyset(&none);
    for (int i = 0; i < 3000; i++) {
        CHECK(ppoll(files, sizeof files / sizeof *files, &moment, &none) == 0);
        CHECK(nanosleep(&moment, NULL) == 0);
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) == 0);
        if (i % 100)
            continue;
        CHECK(poll(files, sizeof files / sizeof *files, 1) == 0);
        CHECK(epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0);
        CHECK(read(*pair, bytes, 1) < 0 && errno == EAGAIN);
        CHECK(read(zeros, bytes, sizeof bytes) == sizeof bytes);
        errno = EDOM;
        compute(5000);
        CHECK(errno == EDOM);
    }
}

static void *await_all_signals(void *unused)
{
    sigset_t all, pending;
    memset(&all, 0xff, sizeof all);
    CHECK(!pthread_sigmask(SIG_SETMASK, &all, NULL));
    const int signals = signalfd(-1, &all, SFD_NONBLOCK);
    for (int i = 0; i < 30; i++) {
        compute(5000);
        CHECK(!sigpending(&pending) && sigisemptyset(&pending));
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 1000}) < 0 && errno == EAGAIN);
        CHECK(read(signals, &(struct signalfd_siginfo){0}, 128) < 0 && errno == EAGAIN);
    }
    (void)signal(SIGALRM, count);
    compute(10000);
    ualarm(10000, 0);
    sigemptyset(&all);
    CHECK(sigsuspend(&all) < 0 && caught == 1);
    return unused;
}

static void blocked_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    in_thread(await_all_signals, 1 << 20);
}

static void own_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, count);
    compute(50000);
    CHECK(!caught);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 10000}}, NULL);
    while (!caught)
        compute(1000);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    compute(100000);
    CHECK(caught == 1);
}

static void count_unless_restarted(int signal, siginfo_t *about, void *context)
{
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(about && registers[REG_RCX] != registers[REG_RIP] + 2);
    count(signal);
}

/* A tick that falls into a call gives a sample when the program's signal ends that call. */
static void interrupted_calls(void)
{
    static struct iovec parts[1024];
    static struct pollfd files[900];
    int ends[2];
    sigset_t none, alarms;
    CHECK(!pipe(ends));
    for (size_t i = 0; i < 1024; i++) {
        parts[i] = (struct iovec){parts, 1};
        files[i % 900] = (struct pollfd){*ends, POLLIN, 0};
    }
    sigaction(SIGALRM,
              &(struct sigaction){.sa_sigaction = count_unless_restarted, .sa_flags = SA_SIGINFO},
              NULL);
    ualarm(50, 50);
    for (int i = 0; i < 4000; i++)
        CHECK(getppid() && readv(*ends, parts, 1024) < 0 && errno == EINTR);
    sigemptyset(&none);
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    for (int i = 0; i < 3000; i++) {
        caught = 0;
        CHECK((i % 2 ? sigsuspend(&none) : ppoll(files, 900, NULL, &none)) < 0 && caught == 1);
    }
    compute(150000);
}

static __thread volatile int own_ticks;

static void count_own_tick(int signal)
{
    own_ticks = own_ticks + 1;
    count(signal);
}

static void *sleep_on(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* The kernel sends SIGPROF to the thread that runs, in the same tick as a sample. */
static void own_profiler(void)
{
    CHECK(!pthread_create(&(pthread_t){0}, NULL, sleep_on, NULL));
    (void)signal(SIGPROF, count_own_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
    while (caught < 40)
        compute(5000);
    CHECK(own_ticks > caught * 3 / 4);
}

static void look_at_own_tick(int signal, siginfo_t *about, void *context)
{
    const uintptr_t address = (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    own_ticks = own_ticks + (about && address - (uintptr_t)compute < 4096);
    count(signal);
}

static void looking_profiler(void)
{
    CHECK(!pthread_create(&(pthread_t){0}, NULL, sleep_on, NULL));
    compute(150000);
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = look_at_own_tick, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
    while (caught < 40)
        compute(20000);
    CHECK(own_ticks > caught * 3 / 4);
}

static void raw_reset(void)
{
    compute(150000);
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, (long[4]){0}, NULL, 8);
    compute(50000);
}

static void *fill_stack(void *unused)
{
    pthread_attr_t own;
    void *lowest;
    size_t size;
    compute(1); /* the loader binds its calls */
    pthread_getattr_np(pthread_self(), &own);
    pthread_attr_getstack(&own, &lowest, &size);
    volatile char *used = alloca((size_t)((char *)&own - (char *)lowest) - 1024);
    *used = 1;
    compute(150000);
    return unused;
}

static void small_stack(void)
{
    in_thread(fill_stack, 16384);
}

static void compute_in_handler(int signal)
{
    compute(20000L * (signal != 0));
}

static void alternate_stacks(void)
{
    static char memory[65536];
    const stack_t tiny = {memory + 4096, 0, 2048}, large = {memory, 0, sizeof memory};
    stack_t present;
    CHECK(!sigaltstack(&tiny, NULL));
    compute(30000);
    CHECK(!memcmp(memory, memory + 1, sizeof memory - 1));
    CHECK(!sigaltstack(&large, &present) && present.ss_sp == tiny.ss_sp);
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = compute_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 4; i++)
        (void)raise(SIGUSR1);
    CHECK(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    compute(80000);
}

static void clean_up(void *unused)
{
    count(!unused);
}

static void *await_cancellation(void *is_asynchronous)
{
    pthread_cleanup_push(clean_up, NULL);
    if (is_asynchronous)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    for (;;)
        if (!is_asynchronous)
            pause();
    pthread_cleanup_pop(0);
}

static void cancellation(void)
{
    for (long i = 0; i < 6; i++) {
        pthread_t thread;
        void *result;
        CHECK(!pthread_create(&thread, NULL, await_cancellation, i % 2 ? &i : NULL));
        usleep(10000);
        CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
        CHECK(result == PTHREAD_CANCELED && caught == i + 1);
    }
    compute(150000);
}

static void children(void)
{
    for (int i = 0; i < 30; i++) {
        int status;
        const pid_t child = fork();
        if (!child) {
            compute(i % 2);
            execlp("true", "true", NULL);
        }
        compute(5000);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void *load_and_allocate(void *unused)
{
    for (int i = 0; i < 600; i++) {
        void *library = dlopen("libz.so.1", RTLD_NOW);
        CHECK(library && !dlclose(library));
        for (size_t size = 1; size < 200000; size += 1000) {
            void *volatile block = malloc(size);
            free(block);
        }
        compute(i % 60 ? 0 : 15000);
    }
    return unused;
}

static void loader(void)
{
    pthread_t other;
    CHECK(!pthread_create(&other, NULL, load_and_allocate, NULL));
    load_and_allocate(NULL);
    pthread_join(other, NULL);
}

static void no_descriptors(void)
{
    CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}));
    compute(150000);
}

/* Its table says that rbp leads to its caller. */
void wrong_table(long rounds, long rbp);
__asm__(".text\n"
        ".type wrong_table, @function\n"
        "wrong_table: .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa rbp, 16\n"
        "    .cfi_offset rbp, -16\n"
        "    mov %rsi, %rbp\n"
        "1:  dec %rdi\n"
        "    jnz 1b\n"
        "    pop %rbp\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size wrong_table, . - wrong_table");

static void assembly(void)
{
    wrong_table(50000000, 8);
    wrong_table(50000000, 0x7fffffffff00);
    wrong_table(50000000, -4096);
    compute(150000);
}

static void killed(void)
{
    compute(200000);
    (void)raise(SIGKILL);
}

#define CASE(name) (strcmp(argv[1], #name) == 0 ? name(), exit(0) : (void)0)

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    CASE(blocking_calls);
    CASE(blocked_signals);
    CASE(own_signals);
    CASE(interrupted_calls);
    CASE(own_profiler);
    CASE(looking_profiler);
    CASE(raw_reset);
    CASE(small_stack);
    CASE(alternate_stacks);
    CASE(cancellation);
    CASE(children);
    CASE(loader);
    CASE(no_descriptors);
    CASE(assembly);
    CASE(killed);
    return 2;
}
