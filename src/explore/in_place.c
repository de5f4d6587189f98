/* Expands one group of a picture, and leaves the other nodes as they are.
 *
 * The picture is a partition of a view that has no groups. The group's members in that view are
 * folded by themselves, and the view is contracted again with the finer partition. So the new nodes
 * have their true edges to the old ones. */
#include "explore/scene.h"
#include "layout/cost.h"
#include "view/fold/fold.h"
#include "view/partition.h"

enum {
    NODES_OF_OPENED_GROUP = 20,
    MAX_NODES = 450 /* the most detailed level, with a few groups open */
};

typedef struct {
    og_view *unfolded;
    og_column shown_as; /* for each node of `unfolded`, its node in the picture */
    uint32_t group;
} expansion;

static bool has_groups(const og_view *view)
{
    for (uint32_t node = 0; view->base && node < og_view_size(view); node++)
        if (og_kind_of(view->forest, node) == OG_NODE_GROUP)
            return true;
    return false;
}

static expansion begin_expansion(og_view *view, uint32_t group)
{
    expansion self = {view, .group = group};
    og_view_chain folds = {0};
    for (; has_groups(self.unfolded); self.unfolded = self.unfolded->base)
        OG_PUSH(folds, self.unfolded);
    for (uint32_t node = 0; node < og_view_size(self.unfolded); node++)
        og_append_index(&self.shown_as, og_node_in_view(&folds, node));
    free(folds.items);
    return self;
}

/* The group's members, and their parent node, so that folding sees them in their places. */
static og_view *select_group(const expansion *self)
{
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS,
                              .supernode_of = og_column_of_none(self->shown_as.count)};
    for (uint32_t node = 0; node < self->shown_as.count; node++) {
        if (og_get_index(&self->shown_as, node) != self->group)
            continue;
        if (!partition.count && og_up_of(self->unfolded->forest, node) != OG_NONE)
            og_set_index(&partition.supernode_of, og_up_of(self->unfolded->forest, node),
                         partition.count++);
        og_set_index(&partition.supernode_of, node, partition.count++);
    }
    return og_contract(self->unfolded, &partition);
}

/* `nodes` has room for each node of the result, and gets what is known of it. */
static og_view *refine(const expansion *self, const og_scene *from, const og_view *inside,
                       og_scene_node *nodes)
{
    og_partition partition = {.merge_kind = OG_MERGE_INTO_GROUPS};
    uint32_t *old_supernodes = og_alloc_none(og_view_size(from->picture.view));
    uint32_t *new_supernodes = og_alloc_none(og_view_size(inside));
    for (uint32_t node = 0; node < self->shown_as.count; node++) {
        const uint32_t old = og_get_index(&self->shown_as, node);
        if (old != self->group) {
            og_add_to_supernode(&partition, &old_supernodes[old]);
            nodes[old_supernodes[old]] = (og_scene_node){.named_as = from->nodes[old].named_as};
            continue;
        }
        uint32_t *supernode =
            &new_supernodes[og_get(&inside->node_of, og_get(&inside->base->node_of, node))];
        og_add_to_supernode(&partition, supernode);
        nodes[*supernode] = (og_scene_node){OG_NONE, .is_new = true};
    }
    OG_FREE(old_supernodes, new_supernodes);
    og_hierarchy tree = og_hierarchy_of(self->unfolded);
    og_view *view = og_contract_into_groups(self->unfolded, &tree, &partition);
    og_hierarchy_free(&tree);
    return view;
}

bool og_may_open_in_place(const og_view *view, uint32_t node)
{
    return og_kind_of(view->forest, node) == OG_NODE_GROUP && !view->is_of_constructs &&
           og_view_size(view) + NODES_OF_OPENED_GROUP <= MAX_NODES;
}

static bool is_worth_showing(og_view *view, og_view *before)
{
    return og_view_size(view) > og_view_size(before) &&
           og_layout_cost(view) <= OG_DEFAULT_LAYOUT_COST &&
           view->dropped_edges <= before->dropped_edges;
}

og_scene *og_open_in_place(const og_scene *from, uint32_t node)
{
    og_view *before = from->picture.view;
    expansion self = begin_expansion(before, node);
    og_view *members = select_group(&self);
    og_view *inside = og_fold(members, (og_budget){.max_nodes = NODES_OF_OPENED_GROUP});
    og_split_if_lopsided(&inside, members);
    og_view_free(members);
    og_scene_node *nodes = og_alloc(og_view_size(before) + og_view_size(inside), sizeof *nodes);
    og_view *view = refine(&self, from, inside, nodes);
    og_view_free(inside);
    og_column_free(&self.shown_as);
    if (!is_worth_showing(view, before)) {
        og_view_free(view);
        free(nodes);
        return NULL;
    }
    const og_picture picture = {view, .runs_rightwards = from->picture.runs_rightwards};
    og_scene *scene = og_scene_new(og_copy(from->title), picture, false);
    free(scene->nodes);
    scene->nodes = nodes;
    if (from->named)
        scene->named = og_view_keep(from->named);
    scene->process = from->process;
    scene->nodes_left_out = from->nodes_left_out;
    scene->is_in_place = true;
    return scene;
}
