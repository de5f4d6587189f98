/* Lists the nodes without which a run's graph would fall apart, by igraph's own algorithm.
 * cc choke-points.c $(pkg-config --cflags --libs otter-graph) && ./a.out TRACE */
#include <otter-graph.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    igraph_set_attribute_table(&igraph_cattribute_table);
    otter_graph_trace *trace = NULL;
    otter_graph_view *view = NULL;
    igraph_t graph;
    if (otter_graph_open(argc > 1 ? argv[1] : ".", NULL, &trace) != OTTER_GRAPH_OK ||
        otter_graph_choose_view(trace, NULL, &view) != OTTER_GRAPH_OK ||
        otter_graph_to_igraph(view, NULL, &graph) != OTTER_GRAPH_OK) {
        (void)fprintf(stderr, "%s\n", otter_graph_message());
        return 1;
    }
    igraph_vector_int_t points;
    igraph_vector_int_init(&points, 0);
    igraph_articulation_points(&graph, &points);
    for (igraph_integer_t i = 0; i < igraph_vector_int_size(&points); i++) {
        const igraph_integer_t node = VECTOR(points)[i];
        printf("n%ld %s, %.0f ns\n", (long)node, VAS(&graph, "kind", node),
               VAN(&graph, "work_ns", node));
    }
    igraph_vector_int_destroy(&points);
    igraph_destroy(&graph);
    otter_graph_close_view(view);
    otter_graph_close(trace);
}
