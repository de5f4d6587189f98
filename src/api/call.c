#include "api/call.h"

#include "base/threads.h"

/* Handlers, scratch files and the ledger are the process's, and one call uses every core. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    og_api_call call;
    og_host callers;
    otter_graph_status status;
} running_call;

static void do_work(void *data)
{
    running_call *self = data;
    self->status = self->call.work(self->call.data, &self->callers);
}

static otter_graph_status run_in_turn(og_api_call call)
{
    running_call self = {.call = call};
    if (!og_borrow_host(&self.callers))
        return og_report_failure(OG_LACK_OF_MEMORY);
    og_set_threads(call.threads);
    const og_failure failure = og_attempt(do_work, &self);
    og_restore_host(&self.callers);
    if (failure)
        return og_report_failure(failure);
    if (call.keep)
        call.keep(call.data);
    return self.status;
}

otter_graph_status og_make_call(og_api_call call)
{
    int cancelling = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    og_set_message(OTTER_GRAPH_OK, "");
    pthread_mutex_lock(&turn);
    const otter_graph_status status = run_in_turn(call);
    pthread_mutex_unlock(&turn);
    pthread_setcancelstate(cancelling, NULL);
    return status;
}
