/* Functions that take the place of MPI's, under all their names.
 *
 * Fortran's bindings call those of C, by either name. So only C's record, and Fortran's leave word
 * of where the call came from. */
#include "record/mpi/call.h"
#include "record/mpi/library.h"

#include <otf2/OTF2_Events.h>

enum {
    MAX_GAP_IN_SPIN_NS = 250,
    SOME_ERROR = 16 /* a valid class in every MPI */
};

#define PARAMETERS OG_WORD_PARAMETERS, og_word m, og_word n
#define WORDS ((const og_word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n})

typedef struct {
    const char *text;
    og_function _Atomic real;
} symbol;

static OG_THREAD_LOCAL const og_call *fortran_call;
/* MPI also calls itself. */
static OG_THREAD_LOCAL bool is_in_mpi;

static int forward(og_function real, const og_word *w)
{
    /* A program that has found the wrapper by dlsym, before any MPI was loaded. */
    if (!real)
        return SOME_ERROR;
    return ((int (*)(PARAMETERS))real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                       w[10], w[11], w[12], w[13]);
}

/* A loop that does nothing but poll is one long wait, and would otherwise fill the disk. The poll
 * that ends it belongs to that wait if it is from the same place. */
static void begin_poll(const og_mpi_call *call, bool is_in_vain)
{
    og_track *track = call->track;
    const bool goes_on = call->start - track->time <= MAX_GAP_IN_SPIN_NS &&
                         (is_in_vain || call->site == track->polling_site);
    if (goes_on && og_take_back_entry(track))
        return;
    og_enter(track, call->start, call->site);
    track->polling_site = call->site;
}

int og_make_mpi_call(og_mpi_call *call)
{
    call->start = og_now();
    if (!call->shape->flag)
        og_enter(call->track, call->start, call->site);
    const int error = forward(call->real, call->words);
    if (call->shape->flag)
        begin_poll(call, !error && og_has_polled_in_vain(call));
    return error;
}

static int record(og_mpi_call *call)
{
#if OG_HAS_MPI
    if (og_kind_of_mpi() == OG_MPI_IS_OWN)
        return og_record_mpi_operations(call);
#endif
    return og_make_mpi_call(call);
}

static og_call call_from(const symbol *called, const void *return_address)
{
    return (og_call){.kind = OG_SITE_MPI,
                     .entry_point = called->text,
                     .return_address = return_address,
                     .within = og_running_body};
}

static int wrap_c(symbol *called, const og_mpi_shape *shape, const void *return_address,
                  const og_word *words)
{
    og_mpi_call call = {.shape = shape, .real = og_remember_function(&called->real, called->text)};
    if (call.real && !is_in_mpi && og_kind_of_mpi() != OG_MPI_IS_A_STUB)
        call.track = og_this_track();
    if (!call.track)
        return forward(call.real, words);
    og_call origin = call_from(called, return_address);
    if (fortran_call)
        origin = *fortran_call;
    call.site = og_number_site(call.track, &origin);
    memcpy(call.words, words, sizeof call.words);
    is_in_mpi = true;
    if (shape->role == OG_INITS)
        og_note_mpi();
    const int error = record(&call);
    if (shape->role == OG_INITS && !error)
        og_note_world();
    is_in_mpi = false;
    if (!error && og_has_polled_in_vain(&call))
        og_leave_for_now(call.track, og_now());
    else
        og_leave(call.track, og_now(), false);
    return error;
}

static void wrap_fortran(symbol *called, const void *return_address, const og_word *words)
{
    const og_call origin = call_from(called, return_address);
    const og_call *outer = fortran_call;
    if (!outer)
        fortran_call = &origin;
    forward(og_remember_function(&called->real, called->text), words);
    fortran_call = outer;
}

#define IN_C(name, shape)                                                                          \
    OG_EXPORTED int name(PARAMETERS);                                                              \
    int name(PARAMETERS)                                                                           \
    {                                                                                              \
        static symbol called = {.text = #name};                                                    \
        return wrap_c(&called, &(shape), __builtin_return_address(0), WORDS);                      \
    }

#define IN_FORTRAN(name)                                                                           \
    OG_EXPORTED void name(PARAMETERS);                                                             \
    void name(PARAMETERS)                                                                          \
    {                                                                                              \
        static symbol called = {.text = #name};                                                    \
        wrap_fortran(&called, __builtin_return_address(0), WORDS);                                 \
    }

#define BOTH_IN_C(Name, ...)                                                                       \
    static const og_mpi_shape shape_of_##Name = {.role = __VA_ARGS__};                             \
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
    static const og_mpi_shape shape_of_##Name = {.role = OG_ONLY_TAKES_TIME};                      \
    EXTENSION(Name)

#include "record/mpi/calls.inc"
