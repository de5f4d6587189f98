/* Functions that take the place of the runtime's when the recorder is preloaded.
 *
 * With libgomp, the wrappers record the events. With libomp, its OMPT callbacks record all events
 * but locks, and the wrappers only leave a hint of where the call came from. */
#pragma once

#include "record/core/events.h"
#include "record/openmp/runtime.h"

/* Every argument of these runtimes is an integer or a pointer, which takes one register or one word
 * of the stack. So most wrappers hand on twelve words, of which the callee reads its own. */
typedef uintptr_t og_word;

enum {
    OG_WORD_COUNT = 12
};

/* A wrapped call in progress. */
typedef struct og_wrapped_call {
    og_call_site call;
    const og_runtime *runtime;
    og_function real;
    og_thread_state *thread; /* NULL if the wrapper is to record nothing */
    og_deferral deferral;    /* of a task, if the call tells */
    const void *clauses;     /* libomp's list for a task or a wait */
    og_schedule schedule;    /* of a loop in clang's call */
    const struct og_wrapped_call *outer_hint;
    bool is_on_lock;
} og_wrapped_call;

/* The innermost call into libomp. */
extern OG_THREAD_LOCAL const og_wrapped_call *og_hint;
/* The one in which libomp last reported a new task. */
extern OG_THREAD_LOCAL const og_wrapped_call *og_last_creating_call;
/* Whether libomp has taken the recorder as its tool. */
extern atomic_bool og_is_ompt_tool;
/* Under libgomp, the body of the innermost task or parallel region. */
extern OG_THREAD_LOCAL const void *og_running_body;

typedef enum {
    OG_FROM_GCC,
    OG_FROM_CLANG,
    OG_FROM_BOTH
} og_interface;

void og_begin_wrapped_call(og_wrapped_call *self, const char *const *name, og_interface interface);
og_word og_forward(const og_wrapped_call *self, const og_word *words);
/* The same, for a call in which libomp may run tasks. */
og_word og_forward_with_tasks(const og_wrapped_call *self, const og_word *words);

static inline void og_end_wrapped_call(const og_wrapped_call *self)
{
    og_hint = self->outer_hint;
}

/* The site of the call, as one of the given kind. */
static inline uint32_t og_site_as(const og_wrapped_call *self, og_site_kind kind)
{
    og_call_site call = self->call;
    call.kind = kind;
    return og_number_construct(self->thread, call);
}

#define OG_WRAPPER(type, name, ...)                                                                \
    OG_ENTRY_POINT(name);                                                                          \
    OG_EXPORTED type wrap_##name(__VA_ARGS__) __asm__(#name);                                      \
    type wrap_##name(__VA_ARGS__)

/* Declares the og_wrapped_call `in`, for the length of a wrapper. The arguments after `interface`
 * are the kind of the site, and further fields of og_call_site. */
#define OG_WRAP(name, interface, ...)                                                              \
    __attribute__((cleanup(og_end_wrapped_call))) og_wrapped_call in = {                           \
        .call = {.return_address = __builtin_return_address(0), .kind = __VA_ARGS__}};             \
    og_begin_wrapped_call(&in, &name_of_##name, interface)

#define OG_REAL(name) ((__typeof__(&wrap_##name))in.real)

#define OG_WORD_PARAMETERS                                                                         \
    og_word a, og_word b, og_word c, og_word d, og_word e, og_word f, og_word g, og_word h,        \
        og_word i, og_word j, og_word k, og_word l
#define OG_WORDS ((const og_word[]){a, b, c, d, e, f, g, h, i, j, k, l})

/* Defines a whole wrapper. While the thread is recorded, `record` must make the real call, as
 * og_forward does. */
#define OG_WRAP_WORDS(name, interface, site_kind, record)                                          \
    OG_WRAPPER(og_word, name, OG_WORD_PARAMETERS)                                                  \
    {                                                                                              \
        OG_WRAP(name, interface, site_kind);                                                       \
        if (!in.thread)                                                                            \
            return og_forward(&in, OG_WORDS);                                                      \
        return record(&in, OG_WORDS);                                                              \
    }

/* Records the call as a wait of its kind. */
og_word og_record_wait(const og_wrapped_call *in, const og_word *words);

/* After a call that has created a task. If the runtime was slow, as when it wakes a thread or waits
 * for its queue, that time is recorded as its own wait, and not as the creator's work. */
void og_end_creation(og_thread_state *thread, const og_wrapped_call *in);

/* Calls a query of the runtime, such as omp_get_level. The query needs an OG_ENTRY_POINT. */
#define OG_QUERY(runtime, name) ((int (*)(void))og_function_named(runtime, &name_of_##name))()
