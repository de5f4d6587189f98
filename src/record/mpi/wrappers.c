/* Functions that take the place of MPI's, under all their names.
 *
 * The Fortran bindings call the C functions, as MPI_ or PMPI_. So only the C wrappers record, and
 * the Fortran wrappers just note where the call came from. */
#include "record/mpi/call.h"
#include "record/mpi/library.h"
#include "record/mpi/polls.h"
#include "record/threads/callers.h"

#include <otf2/OTF2_Events.h>

enum {
    SOME_ERROR = 16 /* a valid class in every MPI */
};

#define PARAMETERS OG_WORD_PARAMETERS, og_word m, og_word n
#define WORDS ((const og_word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n})

typedef struct {
    const char *text;
    og_function _Atomic real;
} symbol;

static OG_THREAD_LOCAL const og_call_site *fortran_call;

static int forward(og_function real, const og_word *w)
{
    /* A program that has found the wrapper by dlsym, before any MPI was loaded. */
    if (!real)
        return SOME_ERROR;
    return ((int (*)(PARAMETERS))real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                       w[10], w[11], w[12], w[13]);
}

static int poll_once(og_mpi_call *call)
{
    const bool has_only_waited = og_has_only_waited(call);
    const int error = forward(call->real, call->words);
    og_enter_poll(call, has_only_waited, !error && og_is_failed_poll(call));
    call->after_beginning = call->thread->at;
    return error;
}

int og_make_mpi_call(og_mpi_call *call)
{
    og_thread_state *thread = call->thread;
    if (!call->signature->flag)
        call->site = og_number_construct(thread, call->origin);
    call->start = og_event_time();
    call->is_skipped = og_is_paused_at(thread, call->start);
    if (!call->is_skipped)
        og_post_earlier_receives(call);
    if (call->signature->flag)
        return poll_once(call);
    og_enter(thread, call->start, call->site);
    const uint64_t period = thread->pause.period.start;
    call->is_skipped &= thread->pause.period.is_pause;
    const int error = forward(call->real, call->words);
    if (call->is_skipped)
        call->is_skipped = og_is_paused(thread) && thread->pause.period.start == period;
    if (!call->is_skipped)
        og_post_earlier_receives(call);
    return error;
}

/* A test of requests that were completed earlier succeeds, and yet its loop goes on. */
static bool has_found_nothing(const og_mpi_call *call)
{
    return og_is_failed_poll(call) ||
           (call->signature->role >= OG_GETS_STATUS && call->thread->at == call->after_beginning);
}

static int record(og_mpi_call *call)
{
    if (og_kind_of_mpi() == OG_MPI_IS_KNOWN)
        return og_record_mpi_operations(call);
    return og_make_mpi_call(call);
}

static og_call_site call_from(const symbol *called, const void *return_address)
{
    return (og_call_site){.kind = OG_SITE_MPI,
                          .entry_point = called->text,
                          .return_address = return_address,
                          .within = og_running_body};
}

static int wrap_c(symbol *called, const og_mpi_signature *signature, const void *return_address,
                  const og_word *words)
{
    og_mpi_call call = {.signature = signature,
                        .real = og_remember_function(&called->real, called->text)};
    /* MPI also calls itself. */
    if (call.real && !og_mpi_caller && og_kind_of_mpi() != OG_MPI_IS_A_STUB)
        call.thread = og_this_thread();
    if (!call.thread)
        return forward(call.real, words);
    /* What the call awaits is written before it, and must lie in the same period. */
    og_is_paused(call.thread);
    call.origin = fortran_call ? *fortran_call : call_from(called, return_address);
    memcpy(call.words, words, sizeof call.words);
    og_mpi_caller = call.origin.return_address;
    const bool starts_mpi = signature->role == OG_INITS || signature->role == OG_OPENS_SESSION;
    if (starts_mpi)
        og_note_mpi();
    const int error = record(&call);
    if (starts_mpi && !error && og_kind_of_mpi() == OG_MPI_IS_UNKNOWN)
        og_tell_of_unknown_mpi();
    og_mpi_caller = NULL;
    if (!error && signature->flag && !call.is_skipped && has_found_nothing(&call))
        og_leave_failed_poll(&call);
    else
        og_leave(call.thread, og_event_time(), false);
    return error;
}

static void wrap_fortran(symbol *called, const void *return_address, const og_word *words)
{
    const og_call_site origin = call_from(called, return_address);
    const og_call_site *outer = fortran_call;
    if (!outer)
        fortran_call = &origin;
    forward(og_remember_function(&called->real, called->text), words);
    fortran_call = outer;
}

#define IN_C(name, signature)                                                                      \
    OG_EXPORTED int name(PARAMETERS);                                                              \
    int name(PARAMETERS)                                                                           \
    {                                                                                              \
        static symbol called = {.text = #name};                                                    \
        return wrap_c(&called, &(signature), __builtin_return_address(0), WORDS);                  \
    }

#define IN_FORTRAN(name)                                                                           \
    OG_EXPORTED void name(PARAMETERS);                                                             \
    void name(PARAMETERS)                                                                          \
    {                                                                                              \
        static symbol called = {.text = #name};                                                    \
        wrap_fortran(&called, __builtin_return_address(0), WORDS);                                 \
    }

#define BOTH_IN_C(Name, ...)                                                                       \
    static const og_mpi_signature shape_of_##Name = {.role = __VA_ARGS__};                         \
    IN_C(MPI_##Name, shape_of_##Name)                                                              \
    IN_C(PMPI_##Name, shape_of_##Name)

#define CALL(Name, name, ...)                                                                      \
    BOTH_IN_C(Name, __VA_ARGS__)                                                                   \
    IN_FORTRAN(mpi_##name##_)                                                                      \
    IN_FORTRAN(mpi_##name##_f08_)                                                                  \
    IN_FORTRAN(mpi_##name##_f08ts_)

#define BUFFER(Name, name, ...)                                                                    \
    CALL(Name, name, __VA_ARGS__)                                                                  \
    BOTH_IN_C(Name##_c, __VA_ARGS__, .has_large_counts = true)                                     \
    IN_FORTRAN(mpi_##name##_c_f08ts_)                                                              \
    IN_FORTRAN(mpi_##name##_f08ts_large_)

/* Open MPI 4 has persistent collectives as an extension. */
#define EXTENSION(Name)                                                                            \
    IN_C(MPIX_##Name, shape_of_##Name)                                                             \
    IN_C(PMPIX_##Name, shape_of_##Name)

#define ONLY_EXTENSION(Name)                                                                       \
    static const og_mpi_signature shape_of_##Name = {.role = OG_ONLY_TAKES_TIME};                  \
    EXTENSION(Name)

#include "record/mpi/calls.inc"
