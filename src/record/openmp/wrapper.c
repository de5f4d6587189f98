#include "record/openmp/wrapper.h"

#include "record/core/notices.h"
#include "record/openmp/task_stack.h"

atomic_bool og_is_ompt_tool;
OG_THREAD_LOCAL const og_wrapped_call *og_hint, *og_last_creating_call;
OG_THREAD_LOCAL const void *og_running_body;

/* After the last window, nobody needs to know what a thread is in. */
static og_thread_state *thread_to_record(void)
{
    og_thread_state *thread = og_this_thread();
    return og_are_windows_over && thread && og_is_paused(thread) ? NULL : thread;
}

void og_begin_wrapped_call(og_wrapped_call *self, const char *const *name, og_interface interface)
{
    og_call_site *call = &self->call;
    const void *origin = call->body;
    if (!origin) {
        origin = call->return_address;
        call->within = og_running_body;
    }
    const og_caller *caller = og_caller_at(origin);
    if (!caller->is_program && call->within)
        caller = og_caller_at(call->within);
    call->entry_point = *name;
    self->outer_hint = og_hint;
    self->runtime = caller->runtime;
    self->real = og_function_named(self->runtime, name);
    if (!self->real)
        OG_EXIT_WITH_FAILURE("the program's OpenMP runtime lacks %s", *name);
    if ((interface == OG_FROM_GCC && !self->runtime->reports_gomp) ||
        (interface == OG_FROM_BOTH && !self->runtime->reports_locks))
        self->thread = thread_to_record();
    /* libomp also calls itself, and then knows less than the call around it. */
    else if (caller->is_program || call->source)
        og_hint = self;
}

og_word og_forward(const og_wrapped_call *self, const og_word *words)
{
    return ((og_word(*)(OG_WORD_PARAMETERS))self->real)(words[0], words[1], words[2], words[3],
                                                        words[4], words[5], words[6], words[7],
                                                        words[8], words[9], words[10], words[11]);
}

typedef struct {
    const og_wrapped_call *in;
    const og_word *words;
    og_word result;
} pending_call;

static void make_call(void *data)
{
    pending_call *call = data;
    call->result = og_forward(call->in, call->words);
}

og_word og_forward_with_tasks(const og_wrapped_call *self, const og_word *words)
{
    pending_call call = {self, words, 0};
    og_run_task_body(make_call, &call);
    return call.result;
}

og_word og_record_wait(const og_wrapped_call *in, const og_word *words)
{
    const uint32_t site = og_number_construct(in->thread, in->call);
    og_enter(in->thread, og_event_time(), site);
    const og_word result = og_forward(in, words);
    og_leave(in->thread, og_event_time(), false);
    return result;
}

void og_end_creation(og_thread_state *thread, const og_wrapped_call *in)
{
    const uint64_t slow_ns = 2000;
    if (thread->pause.period.is_pause)
        return;
    const uint64_t since = thread->time;
    const uint64_t now = og_event_time();
    if (now < since + slow_ns)
        return;
    og_call_site call = in->call;
    call.kind = OG_SITE_RUNTIME_WAIT;
    og_enter(thread, since, og_number_construct(thread, call));
    og_leave(thread, now, false);
}
