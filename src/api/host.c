#include "api/host.h"

#include "api/message.h"
#include "api/otf2_handler.h"

#include <errno.h>

/* A write to a closed pipe, or past "ulimit -f", raises one and would end the process. */
static const int signals_of_writing[] = {SIGPIPE, SIGXFSZ};

static void block_signals(og_host *callers)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < OG_COUNT(signals_of_writing); i++)
        sigaddset(&blocked, signals_of_writing[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers->blocked);
    sigpending(&callers->pending);
}

static void unblock_signals(const og_host *callers)
{
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < OG_COUNT(signals_of_writing); i++)
        if (!sigismember(&callers->pending, signals_of_writing[i]))
            sigaddset(&ours, signals_of_writing[i]);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0 || errno == EINTR) {
    }
    pthread_sigmask(SIG_SETMASK, &callers->blocked, NULL);
}

static void on_fatal_error(const char *reason, const char *file, int line)
{
    IGRAPH_FINALLY_FREE();
    og_break_rule(reason, file, (uint64_t)line);
}

static void borrow_igraph(og_host *callers)
{
    callers->attribute_table = igraph_set_attribute_table(&igraph_cattribute_table);
    callers->on_error = igraph_set_error_handler(igraph_error_handler_ignore);
    callers->on_warning = igraph_set_warning_handler(igraph_warning_handler_ignore);
    callers->on_fatal_error = igraph_set_fatal_handler(on_fatal_error);
    callers->on_progress = igraph_set_progress_handler(NULL);
    callers->on_status = igraph_set_status_handler(NULL);
    callers->on_interruption = igraph_set_interruption_handler(NULL);
    /* An error frees all on igraph's clean-up stack, where the caller may have objects too. */
    IGRAPH_FINALLY_ENTER();
}

static void restore_igraph(const og_host *callers)
{
    IGRAPH_FINALLY_EXIT();
    igraph_set_attribute_table(callers->attribute_table);
    igraph_set_error_handler(callers->on_error);
    igraph_set_warning_handler(callers->on_warning);
    igraph_set_fatal_handler(callers->on_fatal_error);
    igraph_set_progress_handler(callers->on_progress);
    igraph_set_status_handler(callers->on_status);
    igraph_set_interruption_handler(callers->on_interruption);
}

bool og_borrow_host(og_host *callers)
{
    /* Numbers in files have a decimal point, whatever the caller's language. */
    callers->plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!callers->plain_locale)
        return false;
    if (!og_replace_otf2_handler()) {
        freelocale(callers->plain_locale);
        return false;
    }
    callers->locale = uselocale(callers->plain_locale);
    /* A numerical program may trap on a comparison with NaN, or round another way. */
    fegetenv(&callers->floating_point);
    fesetenv(FE_DFL_ENV);
    block_signals(callers);
    borrow_igraph(callers);
    return true;
}

void og_restore_host(const og_host *callers)
{
    restore_igraph(callers);
    unblock_signals(callers);
    fesetenv(&callers->floating_point);
    uselocale(callers->locale);
    freelocale(callers->plain_locale);
    og_restore_otf2_handler();
}
