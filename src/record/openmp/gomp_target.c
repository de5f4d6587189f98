/* libgomp's target constructs, as far as they are tasks: with nowait, or with depend clauses. */
#include "record/openmp/gomp.h"

#include <alloca.h>

/* Constants of libgomp. */
enum {
    HAS_NOWAIT = 1,
    MAP_BY_VALUE = 13
};

/* The arguments that the recorder puts before the program's variables. */
enum {
    BODY,
    NAME,
    ADDED_MAPS
};

OG_ENTRY_POINT(omp_get_num_devices);

static void run_on_host(void *data)
{
    void **variables = data;
    og_gomp_run_task((uintptr_t)variables[NAME], 0, (og_body)variables[BODY],
                     variables + ADDED_MAPS);
}

typedef struct {
    const og_wrapped_call *in;
    const og_word *words;
} pending_call;

static void make_call(void *data)
{
    const pending_call *call = data;
    og_forward(call->in, call->words);
}

/* The work is done on the device, or else inside the call. */
static og_word record_call(const og_wrapped_call *in, const og_word *words, unsigned flags,
                           void **depend)
{
    if (flags & HAS_NOWAIT) {
        const bool has_device = OG_QUERY(in->runtime, omp_get_num_devices) > 0;
        og_gomp_add_unseen_task(in, depend, has_device * OG_WAS_DETACHED);
    } else if (depend) {
        og_gomp_run_task(og_gomp_create_task(in, true, depend), 0, make_call,
                         &(pending_call){in, words});
        return 0;
    }
    return og_forward(in, words);
}

/* libgomp finds a device's code by the address of the body, so the body is replaced only if there
 * is no device. */
OG_WRAPPER(void, GOMP_target_ext, int device, og_body body, size_t count, void **variables,
           size_t *sizes, unsigned short *kinds, unsigned flags, void **depend, void **arguments)
{
    OG_WRAP(GOMP_target_ext, OG_FROM_GCC, OG_SITE_TASK, .body = body);
    const og_word words[OG_WORD_COUNT] = {
        (og_word)device, (og_word)body, count,           (og_word)variables, (og_word)sizes,
        (og_word)kinds,  flags,         (og_word)depend, (og_word)arguments};
    if (!in.thread) {
        og_forward(&in, words);
        return;
    }
    if (!(flags & HAS_NOWAIT) || OG_QUERY(in.runtime, omp_get_num_devices) > 0) {
        record_call(&in, words, flags, depend);
        return;
    }
    const size_t own_count = ADDED_MAPS + count;
    void **own_variables = alloca(own_count * sizeof *variables);
    size_t *own_sizes = alloca(own_count * sizeof *sizes);
    unsigned short *own_kinds = alloca(own_count * sizeof *kinds);
    own_variables[BODY] = body;
    own_variables[NAME] = (void *)(uintptr_t)og_gomp_create_task(&in, false, depend);
    own_sizes[BODY] = own_sizes[NAME] = 0;
    own_kinds[BODY] = own_kinds[NAME] = MAP_BY_VALUE;
    for (size_t i = 0; i < count; i++) {
        own_variables[ADDED_MAPS + i] = variables[i];
        own_sizes[ADDED_MAPS + i] = sizes[i];
        own_kinds[ADDED_MAPS + i] = kinds[i];
    }
    OG_REAL(GOMP_target_ext)
    (device, run_on_host, own_count, own_variables, own_sizes, own_kinds, flags, depend, arguments);
}

static og_word move_data(const og_wrapped_call *in, const og_word *words)
{
    return record_call(in, words, (unsigned)words[5], (void **)words[6]);
}

OG_WRAP_WORDS(GOMP_target_update_ext, OG_FROM_GCC, OG_SITE_TASK, move_data)
OG_WRAP_WORDS(GOMP_target_enter_exit_data, OG_FROM_GCC, OG_SITE_TASK, move_data)
