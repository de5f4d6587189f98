/* Futexes that are used through libc's `syscall`, as libstdc++, oneTBB and Rust do. */
#include "record/sampling/timer_signal.h"
#include "record/threads/shared_objects.h"
#include "record/threads/waits.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#define SYSCALL_PARAMETERS long number, long a, long b, long c, long d, long e, long f

typedef long system_call(SYSCALL_PARAMETERS);

typedef struct {
    const void *return_address;
    long address, operation, value, limit, other_address, last; /* `limit` is also a timeout */
} futex_call;

OG_REAL_FUNCTION(syscall);

static long forward(const futex_call *self)
{
    return ((system_call *)og_address_of(&real_syscall))(SYS_futex, self->address, self->operation,
                                                         self->value, self->limit,
                                                         self->other_address, self->last);
}

static uint64_t name_of(const futex_call *self, long address)
{
    return self->operation & FUTEX_PRIVATE_FLAG ? (uint64_t)address
                                                : og_name_shared_object((const void *)address);
}

static long wait_at(const futex_call *self)
{
    const og_call_site call = {OG_SITE_CONDITION_WAIT, .entry_point = "futex_wait",
                               .return_address = self->return_address};
    if (!og_claim_for(&call, (const void *)self->address))
        return forward(self);
    og_wait wait = {&call, name_of(self, self->address), .has_timeout = self->limit};
    og_begin_wait(og_own_state, &wait);
    const long result = forward(self);
    og_end_wait(&wait, og_outcome_of(result < 0 ? errno : 0));
    return result;
}

/* `count` is the most waiters that it wakes at that address. */
static long wake_at(const futex_call *self, long address, long count)
{
    const og_call_site call = {OG_SITE_CONDITION_SIGNAL, .entry_point = "futex_wake",
                               .return_address = self->return_address};
    const bool is_private = self->operation & FUTEX_PRIVATE_FLAG;
    if (!og_claim_for(&call, (const void *)address))
        return forward(self);
    og_thread_state *thread = og_own_state;
    const uint64_t most = count >= INT_MAX || count < 0 ? 0 : (uint64_t)OG_MAX(count, 1);
    /* The process may end as soon as the waiter wakes, so the entry comes first where it can. */
    const bool is_expected = og_has_waiters((uint64_t)address);
    if (is_expected)
        og_write_signal(thread, &call, (uint64_t)address, most);
    const uint64_t time = og_now();
    const long result = forward(self);
    const bool has_woken =
        result > 0 || (!result && (self->operation & FUTEX_CMD_MASK) == FUTEX_UNLOCK_PI);
    if (is_expected && !has_woken)
        og_withdraw(thread, OG_ENTRY_SIGNAL);
    if (!is_expected && has_woken) {
        const uint64_t name = is_private ? (uint64_t)address : name_of(self, address);
        og_write_entry(thread, OG_ENTRY_SIGNAL, time, og_number_call(thread, &call), name, most);
    }
    og_release_thread();
    return result;
}

static long record_futex(const futex_call *self)
{
    const long woken = (int)self->value;
    const long others = (int)self->limit;
    switch (self->operation & FUTEX_CMD_MASK & INT_MAX) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
    case FUTEX_LOCK_PI:
        return wait_at(self);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        return wake_at(self, self->address, woken);
    case FUTEX_UNLOCK_PI:
        return wake_at(self, self->address, 1);
    /* A waiter that is moved to another futex has had its signal. */
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
        return wake_at(self, self->address, woken + others);
    case FUTEX_WAKE_OP:
        if (!og_has_waiters((uint64_t)self->address) &&
            og_has_waiters((uint64_t)self->other_address))
            return wake_at(self, self->other_address, others);
        return wake_at(self, self->address, woken);
    default:
        return forward(self);
    }
}

__attribute__((used)) static long wrap_syscall(SYSCALL_PARAMETERS)
{
    if (number == SYS_rt_sigaction && (int)a == OG_TIMER_SIGNAL &&
        og_change_action_behind_timers((const void *)b, (void *)c))
        return 0;
    if (number != SYS_futex)
        return ((system_call *)og_address_of(&real_syscall))(number, a, b, c, d, e, f);
    return record_futex(&(futex_call){__builtin_return_address(0), a, b, c, d, e, f});
}

#ifdef __x86_64__
/* Some system calls return twice or on another stack, as vfork and clone do. So libc's function
 * must get the stack and the registers as the program has left them. */
_Static_assert(SYS_futex == 202 && SYS_rt_sigaction == 13 &&
                   offsetof(og_real_function, address) == 8,
               "as written below");
__asm__(".pushsection .text\n"
        ".globl syscall\n"
        ".type syscall, @function\n"
        "syscall:\n"
        ".cfi_startproc\n"
        "    endbr64\n"
        "    cmp $202, %edi\n"
        "    je wrap_syscall\n"
        "    cmp $13, %edi\n"
        "    je wrap_syscall\n"
        "    mov real_syscall+8(%rip), %r11\n"
        "    test %r11, %r11\n"
        "    jz wrap_syscall\n"
        "    jmp *%r11\n"
        ".cfi_endproc\n"
        ".size syscall, . - syscall\n"
        ".popsection");
#else
/* All the arguments are in registers here, so the compiler forwards the call with a jump. */
OG_EXPORTED long og_syscall(SYSCALL_PARAMETERS) __asm__("syscall")
    __attribute__((alias("wrap_syscall")));
#endif
