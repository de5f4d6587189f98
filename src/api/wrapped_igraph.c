/* igraph's objects, which must stay where they were initialised while an attempt holds them. */
#include "api/attempt.h"
#include "api/wrap.h"

#include <igraph.h>

static og_release release_graph, release_vector;

WRAP(igraph_create, igraph_error_t, igraph_t *graph, const igraph_vector_int_t *ends,
     igraph_integer_t nodes, igraph_bool_t is_directed)
{
    const igraph_error_t status = real_igraph_create(graph, ends, nodes, is_directed);
    if (status == IGRAPH_SUCCESS)
        og_acquire(graph, release_graph);
    return status;
}

WRAP(igraph_destroy, void, igraph_t *graph)
{
    og_let_go(graph, release_graph);
    real_igraph_destroy(graph);
}

static void release_graph(void *resource)
{
    real_igraph_destroy(resource);
}

WRAP(igraph_vector_int_init, igraph_error_t, igraph_vector_int_t *vector, igraph_integer_t size)
{
    const igraph_error_t status = real_igraph_vector_int_init(vector, size);
    if (status == IGRAPH_SUCCESS)
        og_acquire(vector, release_vector);
    return status;
}

WRAP(igraph_vector_int_destroy, void, igraph_vector_int_t *vector)
{
    og_let_go(vector, release_vector);
    real_igraph_vector_int_destroy(vector);
}

static void release_vector(void *resource)
{
    real_igraph_vector_int_destroy(resource);
}
