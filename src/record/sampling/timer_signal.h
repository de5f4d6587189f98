/* The signal that the timers of samples send.
 *
 * It is the one that glibc keeps for cancelling threads. libc lets no program block it, wait for it
 * or change its handler. So no signal is taken from the program, and a thread that blocks all
 * signals is still sampled. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

enum {
    OG_TIMER_SIGNAL = 32
};

/* What a timer sends as its value. A thread pointer tells whether the thread's variables are still
 * where libc has put them: Go's runtime, for one, moves them. */
typedef struct {
    const void *thread_pointer;
} og_timer_owner;

/* From now on, `handler` runs for each timer's signal, on the thread's alternate stack and with all
 * signals blocked. False if that is not possible. */
bool og_handle_timer_signal(void (*handler)(const ucontext_t *interrupted));
/* From now on, the handler blocks SIGPROF only after a pending one has been handled. */
void og_let_sigprof_go_first(void);
/* For a program that calls rt_sigaction on the signal, as some do to reset all handlers. Its action
 * then holds for all signals but the timers'. False if the kernel is to get the call. */
bool og_change_action_behind_timers(const void *wanted, void *old);
/* Makes a timer on the calling thread's CPU clock. Returns its id, or -1. */
int og_create_timer(og_timer_owner *owner);
/* A `first_ns` of 0 stops the timer. */
void og_set_timer(int timer, long first_ns, long period_ns);
void og_delete_timer(int timer);
