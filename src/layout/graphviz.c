#include "layout/graphviz.h"

#include "layout/cost.h"

#if OG_HAS_GRAPHVIZ
#include <gvc.h>

enum {
    MAX_COST_TO_POLISH = 2500,
    MAX_COST_TO_TIDY = 10000,
    CAPTION_GAP = 24 /* points */
};

static const double points_per_inch = 72;

static GVC_t *context(void)
{
    static GVC_t *made;
    if (!made)
        made = gvContext();
    return made;
}

/* Straightening long edges takes most of dot's time. The limit is in steps for each node. */
static void limit_straightening(Agraph_t *graph, uint64_t cost)
{
    /* Older versions of cgraph take no const strings. */
    char name[] = "nslimit";
    if (cost > MAX_COST_TO_TIDY)
        agsafeset(graph, name, (char[]){"0.3"}, (char[]){""});
    else if (cost > MAX_COST_TO_POLISH)
        agsafeset(graph, name, (char[]){"2"}, (char[]){""});
}

static int read_text(void *source, char *buffer, int size)
{
    const char **rest = source;
    const size_t count = strnlen(*rest, (size_t)size);
    memcpy(buffer, *rest, count);
    *rest += count;
    return (int)count;
}

static long refuse_names(void *state, int kind, char *name, IDTYPE *id, int creates)
{
    return name ? 0 : AgIdDisc.map(state, kind, name, id, creates);
}

/* cgraph uses the address of a name as its id, and Graphviz 2.43 lays out clusters in the order of
 * their ids. With names refused, cgraph numbers the ids, so the picture does not depend on the
 * heap. */
static Agraph_t *read_in_order(const char *dot)
{
    static Agiddisc_t ids;
    static Agiodisc_t io;
    static Agdisc_t discipline = {.id = &ids, .io = &io};
    ids = AgIdDisc;
    ids.map = refuse_names;
    io = AgIoDisc;
    io.afread = read_text;
    return agread(&dot, &discipline);
}

/* NULL on failure. */
static Agraph_t *lay_out_text(og_writer *dot, uint64_t cost)
{
    GVC_t *graphviz = context();
    Agraph_t *graph = read_in_order(og_writer_text(dot));
    og_writer_finish(dot);
    if (graph)
        limit_straightening(graph, cost);
    if (!graph || gvLayout(graphviz, graph, "dot") == 0)
        return graph;
    agclose(graph);
    return NULL;
}

static void close_graph(Agraph_t *graph)
{
    gvFreeLayout(context(), graph);
    agclose(graph);
}

static double pages_for(double width, double height)
{
    return OG_MAX(width / OG_PAGE_WIDTH, height / OG_PAGE_HEIGHT);
}

/* dot puts a graph's label only above or below it, where a tall picture has no room. So the label
 * is laid out alone, and then put on the left or on top, whichever needs the smaller page. */
static void add_caption(Agraph_t *graph, textlabel_t *caption)
{
    boxf *box = &GD_bb(graph);
    const pointf size = {caption->dimen.x + CAPTION_GAP, caption->dimen.y + CAPTION_GAP};
    if (pages_for(box->UR.x + size.x, OG_MAX(box->UR.y, size.y)) <=
        pages_for(OG_MAX(box->UR.x, size.x), box->UR.y + size.y))
        box->LL = (pointf){-size.x, OG_MIN(0, box->UR.y - size.y)};
    else
        box->UR = (pointf){OG_MAX(box->UR.x, size.x), box->UR.y + size.y};
    caption->pos = (pointf){box->LL.x + caption->dimen.x / 2, box->UR.y - caption->dimen.y / 2};
    caption->set = true;
    GD_label(graph) = caption;
}

/* NULL on failure. */
static textlabel_t *lay_out_caption(const og_dot_writer *dot_writer, const og_picture *picture)
{
    og_writer dot = {0};
    dot_writer->write_caption(&dot, picture, dot_writer->style);
    Agraph_t *graph = lay_out_text(&dot, 0);
    if (!graph)
        return NULL;
    textlabel_t *caption = GD_label(graph);
    GD_label(graph) = NULL;
    close_graph(graph);
    return caption;
}

/* NULL on failure. Graphviz draws with the attributes of the graph that it has laid out last, so
 * the caption comes first. */
static Agraph_t *lay_out(const og_dot_writer *dot_writer, const og_picture *picture)
{
    textlabel_t *caption = dot_writer->write_caption ? lay_out_caption(dot_writer, picture) : NULL;
    if (dot_writer->write_caption && !caption)
        return NULL;
    og_writer dot = {0};
    dot_writer->write_dot(&dot, picture, dot_writer->style);
    Agraph_t *graph = lay_out_text(&dot, og_layout_cost(picture->view));
    if (graph && caption)
        add_caption(graph, caption);
    return graph;
}

static bool render(const void *data, og_writer *out)
{
    const og_render_request *request = data;
    Agraph_t *graph = lay_out(request->dot_writer, request->picture);
    if (!graph)
        return false;
    /* A stream, since the type of gvRenderData's length differs between versions. */
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    bool is_drawn = stream && gvRender(context(), graph, request->format, stream) == 0;
    if (stream && fclose(stream) != 0)
        is_drawn = false;
    if (is_drawn)
        og_put_bytes(out, bytes, size);
    free(bytes);
    close_graph(graph);
    return is_drawn && size;
}

bool og_position_nodes(const og_dot_writer *dot_writer, const og_picture *picture,
                       og_rectangle *whole, og_rectangle *nodes)
{
    Agraph_t *graph = lay_out(dot_writer, picture);
    if (!graph)
        return false;
    const boxf box = GD_bb(graph);
    *whole = (og_rectangle){0, 0, (box.UR.x - box.LL.x) / points_per_inch,
                            (box.UR.y - box.LL.y) / points_per_inch};
    for (Agnode_t *node = agfstnode(graph); nodes && node; node = agnxtnode(graph, node)) {
        const size_t index = strtoul(agnameof(node) + 1, NULL, 10);
        const double width = ND_width(node);
        const double height = ND_height(node);
        if (index < og_view_size(picture->view))
            nodes[index] = (og_rectangle){
                ND_coord(node).x / points_per_inch - width / 2,
                whole->height - ND_coord(node).y / points_per_inch - height / 2, width, height};
    }
    close_graph(graph);
    return true;
}
#else
static bool render(const void *data, og_writer *out)
{
    (void)data, (void)out;
    return false;
}

bool og_position_nodes(const og_dot_writer *dot_writer, const og_picture *picture,
                       og_rectangle *whole, og_rectangle *nodes)
{
    (void)dot_writer, (void)picture, (void)whole, (void)nodes;
    return false;
}
#endif

og_isolated_job og_render_job(const og_render_request *request)
{
    return (og_isolated_job){render, .data = request};
}
