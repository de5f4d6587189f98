/* The recorder's unwinder, against glibc's backtrace() and in places where that would fail. */
#include "record/sampling/unwind.h"

#include <alloca.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define NOINLINE __attribute__((noinline))
/* Keeps the frame, by forbidding a tail call, and keeps the memory. */
#define KEEP(memory) __asm__ volatile("" : : "r"(memory) : "memory")

enum {
    MAX_FRAMES = 128
};

static size_t found_count;
static unsigned disagreements;

static NOINLINE void unwind(void)
{
    const void *found[MAX_FRAMES];
    found_count = og_unwind(__builtin_return_address(0), found, MAX_FRAMES);
}

/* backtrace() has this function's frame too, and does not mark an interrupted instruction. */
static NOINLINE void compare(void)
{
    const void *found[MAX_FRAMES];
    void *expected[MAX_FRAMES + 1];
    found_count = og_unwind(__builtin_return_address(0), found, MAX_FRAMES);
    disagreements += (size_t)backtrace(expected, MAX_FRAMES + 1) != found_count + 1;
    for (size_t i = 0; i < found_count && !disagreements; i++)
        disagreements += (uintptr_t)found[i] - (uintptr_t)expected[i + 1] > 1;
}

static void descend(void);

static unsigned seed, depth_left;

static NOINLINE void with_fixed_frame(void)
{
    char bytes[200];
    descend();
    KEEP(bytes);
}

static NOINLINE void with_varying_frame(void)
{
    char *bytes = alloca(1 + (size_t)rand_r(&seed) % 4096);
    descend();
    KEEP(bytes);
}

static NOINLINE void with_realigned_frame(void)
{
    _Alignas(128) char aligned[128];
    char *bytes = alloca(1 + (size_t)rand_r(&seed) % 4096);
    descend();
    KEEP(bytes);
    KEEP(aligned);
}

static int descend_to_compare(const void *a, const void *b)
{
    descend();
    return a < b;
}

static NOINLINE void through_libc(void)
{
    int two[2] = {0};
    qsort(two, 2, sizeof *two, descend_to_compare);
    KEEP(two);
}

static void on_signal(int number)
{
    descend();
    KEEP(number);
}

static NOINLINE void through_a_signal(void)
{
    KEEP(raise(SIGUSR1));
}

static NOINLINE void descend(void)
{
    static void (*const steps[])(void) = {with_fixed_frame, with_varying_frame, through_libc,
                                          with_realigned_frame, through_a_signal};
    /* Most stacks have only the first three, for which steps are cached. */
    if (depth_left--)
        steps[rand_r(&seed) % 16 ? rand_r(&seed) % 3 : rand_r(&seed) % 5]();
    else
        compare();
    KEEP(steps);
}

static void *compare_random_stacks(void *unused)
{
    for (unsigned round = 0; round < 2000; round++) {
        seed = round;
        depth_left = round % 50;
        descend();
    }
    return unused;
}

static void random_stacks_are_those_of_backtrace(void **state)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER}, NULL);
    compare_random_stacks(state);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, compare_random_stacks, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(disagreements, 0);
    assert_true(found_count > 50);
}

static void an_address_that_is_not_on_the_stack_is_alone(void **state)
{
    const void *found[MAX_FRAMES];
    assert_int_equal(og_unwind(state, found, MAX_FRAMES), 1);
    assert_ptr_equal(found[0], state);
}

static sem_t has_lock, may_unlock;

static int wait_inside_loader(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)loaded, (void)size, (void)data;
    sem_post(&has_lock);
    sem_wait(&may_unlock);
    return 1;
}

static void *hold_loaders_lock(void *unused)
{
    dl_iterate_phdr(wait_inside_loader, NULL);
    return unused;
}

/* It comes first, so that no module is known yet. */
static void a_child_unwinds_though_the_loaders_lock_is_lost(void **state)
{
    pthread_t thread;
    sem_init(&has_lock, 0, 0);
    sem_init(&may_unlock, 0, 0);
    assert_int_equal(pthread_create(&thread, NULL, hold_loaders_lock, state), 0);
    sem_wait(&has_lock);
    const pid_t child = fork();
    if (!child) {
        alarm(60);
        unwind();
        _exit(found_count > 4 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    sem_post(&may_unlock);
    pthread_join(thread, NULL);
    assert_int_equal(status, 0);
}

#ifdef __x86_64__
/* Its table forgets the push, so `fake` is taken for its return address. */
void call_with_wrong_table(void (*function)(void), uintptr_t fake);
__asm__(".pushsection .text\n"
        "call_with_wrong_table: .cfi_startproc\n"
        "push %rsi; call *%rdi; pop %rsi; ret\n"
        ".cfi_endproc\n"
        ".popsection");

static void unwind_on_signal(int number)
{
    unwind();
    KEEP(number);
}

static void a_wrong_table_ends_the_stack(void **state)
{
    (void)state;
    const uintptr_t forbidden =
        (uintptr_t)mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t fakes[] = {42, forbidden + 8, (uintptr_t)environ, UINTPTR_MAX};
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = unwind_on_signal}, NULL);
    for (size_t i = 0; i < sizeof fakes / sizeof *fakes; i++) {
        call_with_wrong_table(unwind, fakes[i]);
        assert_int_equal(found_count, 2);
        call_with_wrong_table(through_a_signal, fakes[i]);
        assert_in_range(found_count, 6, 9);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_unwinds_though_the_loaders_lock_is_lost),
        cmocka_unit_test(random_stacks_are_those_of_backtrace),
        cmocka_unit_test(an_address_that_is_not_on_the_stack_is_alone),
#ifdef __x86_64__
        cmocka_unit_test(a_wrong_table_ends_the_stack),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
