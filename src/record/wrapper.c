#include "record/wrapper.h"

#include "record/letters.h"

#include <alloca.h>

enum {
    MAX_LISTED_WORDS = 4096
};

OG_THREAD_LOCAL const og_wrapping *og_hint;
OG_THREAD_LOCAL const void *og_running_body;

void og_begin_wrapping(og_wrapping *self, const char *const *name, og_interface interface)
{
    og_call *call = &self->call;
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
        og_give_up("the program's OpenMP runtime lacks %s", *name);
    if ((interface == OG_OF_GCC && !self->runtime->reports_gomp) ||
        (interface == OG_OF_BOTH && !self->runtime->reports_locks))
        self->track = og_this_track();
    /* libomp also calls itself, and then knows less than the call around it. */
    else if (caller->is_program || call->source)
        og_hint = self;
}

og_word og_forward(const og_wrapping *self, const og_word *words)
{
    return ((og_word(*)(OG_WORD_PARAMETERS))self->real)(words[0], words[1], words[2], words[3],
                                                        words[4], words[5], words[6], words[7],
                                                        words[8], words[9], words[10], words[11]);
}

#define FOUR(list, at) (list)[(at)], (list)[(at) + 1], (list)[(at) + 2], (list)[(at) + 3]
#define WORDS_16(l, n) FOUR(l, n), FOUR(l, (n) + 4), FOUR(l, (n) + 8), FOUR(l, (n) + 12)
#define WORDS_64(l, n)                                                                             \
    WORDS_16(l, n), WORDS_16(l, (n) + 16), WORDS_16(l, (n) + 32), WORDS_16(l, (n) + 48)
#define WORDS_256(l, n)                                                                            \
    WORDS_64(l, n), WORDS_64(l, (n) + 64), WORDS_64(l, (n) + 128), WORDS_64(l, (n) + 192)
#define WORDS_1024(l, n)                                                                           \
    WORDS_256(l, n), WORDS_256(l, (n) + 256), WORDS_256(l, (n) + 512), WORDS_256(l, (n) + 768)
/* gcc's analyser would take many minutes over a call of that length. */
#ifdef OG_ANALYZER
#define WORDS_4096(l) WORDS_16(l, 0)
#else
#define WORDS_4096(l)                                                                              \
    WORDS_1024(l, 0), WORDS_1024(l, 1024), WORDS_1024(l, 2048), WORDS_1024(l, 3072)
#endif

typedef void (*variadic)(og_word, og_word, og_word, ...);

/* Apart, so that only a call of that size takes so much of the stack. */
__attribute__((noinline)) static void call_with_many(variadic real, const og_word *words,
                                                     const og_word *list)
{
    real(words[0], words[1], words[2], WORDS_4096(list));
}

/* C cannot hand on a list of any length, so it is padded to one of three. */
void og_forward_list(const og_wrapping *self, const og_word words[3], size_t count, va_list rest)
{
    if (count > MAX_LISTED_WORDS)
        og_give_up("cannot record a parallel region that shares over 4,096 local variables; use "
                   "OMP_TOOL_LIBRARIES in place of record");
    size_t padded = 16;
    while (padded < count)
        padded *= 16;
    og_word *list = memset(alloca(padded * sizeof *list), 0, padded * sizeof *list);
    for (size_t i = 0; i < count; i++)
        list[i] = va_arg(rest, og_word);
    const variadic real = (variadic)self->real;
    if (padded == 16)
        real(words[0], words[1], words[2], WORDS_16(list, 0));
    else if (padded == 256)
        real(words[0], words[1], words[2], WORDS_256(list, 0));
    else
        call_with_many(real, words, list);
}

og_word og_record_wait(const og_wrapping *in, const og_word *words)
{
    const uint32_t site = og_number_site(in->track, &in->call);
    og_enter(in->track, og_now(), site);
    const og_word result = og_forward(in, words);
    og_leave(in->track, og_now(), false);
    return result;
}
