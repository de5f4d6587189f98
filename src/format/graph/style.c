#include "format/graph/style.h"

#include "base/text.h"
#include "view/labels.h"

/* Tints of the Okabe-Ito palette. Shapes tell the kinds apart too, for print and for colour-blind
 * readers. The hues are those that users of pyotter know. */
static const og_node_style node_styles[OG_NODE_KIND_COUNT] = {
    [OG_NODE_TASK] = {"box", "rectangle", "#CDE7F7", "#0072B2", OG_BOX, "task"},
    [OG_NODE_TASK_BEGIN] = {"box", "roundrectangle", "#92CCEF", "#0072B2", OG_ROUNDED,
                            "task with children"},
    [OG_NODE_TASK_END] = {"box", "roundrectangle", "#EEF6FC", "#0072B2", OG_ROUNDED, NULL},
    [OG_NODE_TASKWAIT] = {"octagon", "octagon", "#F7C3A8", "#B84A00", OG_POLYGON, "wait"},
    [OG_NODE_TASKGROUP_BEGIN] = {"trapezium", "trapezoid", "#F1DCEA", "#A04A7E", OG_POLYGON, NULL},
    [OG_NODE_TASKGROUP_END] = {"invtrapezium", "trapezoid2", "#E3B5D1", "#A04A7E", OG_POLYGON,
                               "taskgroup"},
    [OG_NODE_RESUME] = {"parallelogram", "parallelogram", "#FBE3B0", "#B57A00", OG_POLYGON, NULL},
    [OG_NODE_PARALLEL_BEGIN] = {"house", "trapezoid", "#F8F2A8", "#8F8500", OG_POLYGON, NULL},
    [OG_NODE_BARRIER] = {"hexagon", "hexagon", "#A6E0CD", "#007A59", OG_POLYGON, "barrier"},
    [OG_NODE_PARALLEL_END] = {"invhouse", "trapezoid2", "#F3EA7A", "#8F8500", OG_POLYGON,
                              "parallel region"},
    [OG_NODE_THREAD] = {"ellipse", "ellipse", "#FFFFFF", "#555555", OG_POLYGON, NULL},
    [OG_NODE_TEAM] = {"box3d", "rectangle3d", "#E6E6E6", "#777777", OG_BOX, "threads of a team"},
    [OG_NODE_DEPENDENCE_SET] = {"diamond", "diamond", "#D8F2E9", "#007A59", OG_POLYGON,
                                "dependence set"},
    [OG_NODE_GROUP] = {"folder", "rectangle3d", "#D5DBF2", "#3B4B9B", OG_BOX, "folded"},
    [OG_NODE_SEND] = {"box", "rectangle", "#EADCF5", "#6A3D9A", OG_BOX, "send"},
    [OG_NODE_SEND_END] = {"box", "roundrectangle", "#F6F0FB", "#6A3D9A", OG_ROUNDED, NULL},
    [OG_NODE_POST] = {"box", "roundrectangle", "#F6F0FB", "#6A3D9A", OG_ROUNDED, NULL},
    [OG_NODE_RECEIVE] = {"box", "roundrectangle", "#CDB2E6", "#6A3D9A", OG_ROUNDED, "receive"},
    [OG_NODE_COLLECTIVE] = {"hexagon", "hexagon", "#DCC7EE", "#6A3D9A", OG_POLYGON, "collective"},
    [OG_NODE_JOIN_POINT] = {"diamond", "diamond", "#F6F0FB", "#6A3D9A", OG_POLYGON,
                            "all ranks have arrived"},
    [OG_NODE_DEVICE] = {"component", "rectangle3d", "#D3EDB5", "#4A7A12", OG_BOX, "kernel or copy"},
    [OG_NODE_DEVICE_WAIT] = {"octagon", "octagon", "#EAF6DC", "#4A7A12", OG_POLYGON,
                             "wait for a device"},
    [OG_NODE_THREAD_JOIN] = {"octagon", "octagon", "#F7C3A8", "#B84A00", OG_POLYGON, NULL},
    [OG_NODE_SIGNAL] = {"box", "rectangle", "#FBE3B0", "#B57A00", OG_BOX, "signal or post"},
    [OG_NODE_WAKE] = {"octagon", "octagon", "#FDF1D8", "#B57A00", OG_POLYGON, "wait for a signal"},
    [OG_NODE_THREAD_BARRIER] = {"hexagon", "hexagon", "#A6E0CD", "#007A59", OG_POLYGON,
                                "pthread barrier"},
    [OG_NODE_PROCESS_SPAWN] = {"house", "trapezoid", "#F2F2F2", "#555555", OG_POLYGON, NULL},
    [OG_NODE_PROCESS_JOIN] = {"octagon", "octagon", "#F7C3A8", "#B84A00", OG_POLYGON, NULL},
};

const og_edge_style og_edge_styles[OG_EDGE_KIND_COUNT] = {
    [OG_EDGE_SPAWN] = {"#0072B2", "solid", "line", "empty", "white_delta", "──▷", 1},
    [OG_EDGE_CONTINUE] = {"#444444", "solid", "line", "normal", "standard", "──▶", 3},
    [OG_EDGE_JOIN] = {"#D55E00", "dashed", "dashed", "normal", "standard", "╌╌▶", 1},
    [OG_EDGE_DEPEND] = {"#007A59", "solid", "line", "diamond", "diamond", "──◆", 1},
    [OG_EDGE_MESSAGE] = {"#6A3D9A", "solid", "line", "vee", "plain", "──→", 1},
    [OG_EDGE_RENDEZVOUS] = {"#6A3D9A", "dotted", "dotted", "vee", "plain", "┈┈→", 1},
    [OG_EDGE_COLLECTIVE] = {"#6A3D9A", "dashed", "dashed", "vee", "plain", "╌╌→", 1},
    [OG_EDGE_ARRIVE] = {"#6A3D9A", "dashed", "dashed", "normal", "standard", "╌╌▶", 1},
    [OG_EDGE_WAKE] = {"#B57A00", "solid", "line", "vee", "plain", "──→", 1},
    [OG_EDGE_MEET] = {"#007A59", "dashed", "dashed", "normal", "standard", "╌╌▶", 1},
};

/* Where dependences are the only edges, they need no special arrowhead. */
static const og_edge_style plain_dependence = {"#1F4E42",  "solid", "line", "normal",
                                               "standard", "──▶",   1};

bool og_shows_only_dependences(const og_view *view)
{
    while (view && !view->rule.keeps_only_dependences)
        view = view->base;
    return view != NULL;
}

const og_edge_style *og_edge_style_in(const og_view *view, og_edge_kind kind)
{
    const bool is_plain = kind == OG_EDGE_DEPEND && og_shows_only_dependences(view);
    return is_plain ? &plain_dependence : &og_edge_styles[kind];
}

static const char *const construct_fills[OG_MAX_COLOURS] = {
    "#F0BC4D", "#89CBF0", "#5CC1A5", "#F5EC7B", "#DBA1C1", "#E89B66", "#7FA6D6", "#BBBBBB"};

/* One hue from dark to light, which also reads in greyscale. Each shade is for up to a third of the
 * work of the shade before. */
static const char *const work_fills[] = {"#E8862A", "#F6B052", "#FBD586", "#FEEDBD", "#FFFDF2"};
const og_tier_style og_tiers[OG_TIER_COUNT] = {
    {"#FFFFFF", 12, 12}, {"#FFF8DC", 14, 12}, {"#FEE5A0", 20, 13},
    {"#FDC26B", 28, 15}, {"#FB9A54", 36, 17}, {"#F4714A", 46, 19},
};

static const char no_colour[] = "#F7F7F7";
static const char grey[] = "#555555";

/* A key for the task's construct, or 0 for a task without one, such as an implicit task. */
static uint64_t construct_of(const og_view *view, const og_task *task)
{
    if (!og_task_types[task->type].has_construct)
        return 0;
    return og_place_key_of(&view->dag->names, task->site) | 1;
}

typedef struct {
    uint64_t key, weight;
    uint32_t site;
} construct;

static void choose_constructs(og_palette *palette)
{
    const og_view *view = palette->view;
    og_id_map known = {0};
    OG_ARRAY(construct) all = {0};
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const og_task task = og_task_at(view->dag, og_get_index(&view->forest->task, node));
        const uint64_t key = construct_of(view, &task);
        if (!key)
            continue;
        const uint32_t number = og_id_map_number(&known, key);
        if (number >= all.count)
            OG_PUSH(all, (construct){key, 0, task.site});
        all.items[number].weight += og_get(&view->forest->work_ns, node) + 1;
    }
    while (palette->construct_count < OG_MIN(all.count, (size_t)OG_MAX_COLOURS)) {
        construct *best = all.items;
        OG_EACH (each, all)
            if (each->weight > best->weight)
                best = each;
        best->weight = 0;
        palette->construct_keys[palette->construct_count] = best->key;
        palette->construct_sites[palette->construct_count++] = best->site;
    }
    free(all.items);
    og_id_map_free(&known);
}

og_palette og_palette_of(const og_view *view, const og_style_options *options)
{
    const og_findings *findings = options->analysis ? &options->analysis->advice->findings : NULL;
    og_palette palette = {view, options->colouring, og_emphasis_of(view, findings),
                          .shows_shares = true, .shows_fold_names = !options->hides_fold_names};
    if (palette.colouring == OG_COLOUR_BY_CONSTRUCT)
        choose_constructs(&palette);
    /* Shades would tell nothing if all nodes are light. */
    if (palette.colouring == OG_COLOUR_BY_SHARE &&
        !og_tier_of(&palette.emphasis, palette.emphasis.max_work_ns))
        palette.colouring = OG_COLOUR_BY_KIND;
    return palette;
}

void og_palette_free(og_palette *palette)
{
    og_emphasis_free(&palette->emphasis);
}

static const char *fill_by_work(const og_palette *palette, uint64_t work_ns)
{
    size_t shade = 0;
    for (uint64_t min = palette->emphasis.max_work_ns / 3;
         work_ns <= min && shade + 1 < OG_COUNT(work_fills); min /= 3)
        shade++;
    return work_fills[shade];
}

static const char *fill_by_construct(const og_palette *palette, const og_task *task)
{
    const uint64_t key = construct_of(palette->view, task);
    for (size_t i = 0; i < palette->construct_count; i++)
        if (palette->construct_keys[i] == key)
            return construct_fills[i];
    return no_colour;
}

/* Blue is kept for tasks that have a construct. Initial and implicit tasks are grey. */
static bool is_grey(og_node_kind kind, og_task_type type)
{
    return og_is_end_of_task(kind) && !og_task_types[type].has_construct;
}

static og_node_style recoloured(og_node_style style, const char *fill, const char *border)
{
    style.fill = fill;
    style.border = border;
    return style;
}

static og_node_style style_of_kind(const og_view_node *shown)
{
    const og_node_style style = node_styles[shown->node.kind];
    const og_node_style *region = &node_styles[OG_NODE_PARALLEL_END];
    if (shown->summary.regions == 1)
        return recoloured(style, region->fill, region->border);
    if (is_grey(shown->node.kind, shown->task.type))
        return recoloured(style, shown->node.kind == OG_NODE_TASK_END ? "#F2F2F2" : "#DADADA",
                          grey);
    return style;
}

og_node_style og_style_of(const og_palette *palette, const og_view_node *shown)
{
    const og_node_style style = style_of_kind(shown);
    if (shown->node.has_stopped)
        return recoloured(style, "#FFB8B8", OG_DEADLOCK_COLOUR);
    if (palette->colouring == OG_COLOUR_BY_SHARE)
        return recoloured(style, og_tiers[og_tier_of(&palette->emphasis, shown->node.work_ns)].fill,
                          style.border);
    if (palette->colouring == OG_COLOUR_BY_WORK)
        return recoloured(style, fill_by_work(palette, shown->node.work_ns), grey);
    if (palette->colouring == OG_COLOUR_BY_CONSTRUCT)
        return recoloured(style, fill_by_construct(palette, &shown->task), grey);
    return style;
}

static void list_kinds(const og_view *view, void (*entry)(void *, const char *, const char *),
                       void *data)
{
    bool is_used[OG_NODE_KIND_COUNT] = {false};
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        og_node_kind kind = og_kind_of(view->forest, node);
        if (kind == OG_NODE_GROUP && og_summary_of(view, node).regions == 1)
            kind = OG_NODE_PARALLEL_END;
        if (!is_used[kind])
            is_used[kind] =
                !is_grey(kind, og_type_of(view->dag, og_get_index(&view->forest->task, node)));
    }
    for (og_node_kind kind = 0; kind < OG_NODE_KIND_COUNT; kind++)
        if (is_used[kind] && node_styles[kind].meaning)
            entry(data, node_styles[kind].fill, node_styles[kind].meaning);
}

void og_list_colours(const og_palette *palette,
                     void (*entry)(void *data, const char *fill, const char *meaning), void *data)
{
    og_writer meaning = {0};
    if (palette->colouring == OG_COLOUR_BY_KIND)
        list_kinds(palette->view, entry, data);
    for (unsigned tier = OG_TIER_COUNT; palette->colouring == OG_COLOUR_BY_SHARE && --tier;) {
        og_put_format(&meaning, "from %u%%", og_tier_percents[tier]);
        entry(data, og_tiers[tier].fill, og_writer_text(&meaning));
        meaning.count = 0;
    }
    uint64_t max = palette->colouring == OG_COLOUR_BY_WORK ? palette->emphasis.max_work_ns : 0;
    for (size_t i = 0; i < OG_COUNT(work_fills) && max; i++, max /= 3, meaning.count = 0) {
        og_put_format(&meaning, "up to %s", og_duration(max).text);
        entry(data, work_fills[i], og_writer_text(&meaning));
    }
    for (size_t i = 0; i < palette->construct_count; i++, meaning.count = 0) {
        og_put_construct_name(&meaning, &palette->view->dag->names, palette->construct_sites[i]);
        entry(data, construct_fills[i], og_writer_text(&meaning));
    }
    og_writer_finish(&meaning);
}
