#include "base/igraph_calls.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void og_enter_igraph(void)
{
    pthread_mutex_lock(&lock);
    igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    igraph_set_attribute_table(&igraph_cattribute_table);
}

void og_leave_igraph(void)
{
    pthread_mutex_unlock(&lock);
}

void og_check_igraph(igraph_error_t status)
{
    if (status == IGRAPH_ENOMEM)
        og_out_of_memory();
    if (status != IGRAPH_SUCCESS)
        abort();
}
