/* A scene is one picture that the explorer shows, with what is needed to go on from it. It is a
 * level of the report, or the result of steps such as opening a fold. The page requests it as a
 * "sheet". */
#pragma once

#include "format/report/html.h"

typedef struct {
    /* The node's number in the scene's `named` view, or OG_NONE if --open has no name for it. */
    uint32_t named_as;
    bool is_new; /* the last step has brought it out of a group */
} og_scene_node;

typedef struct {
    char *title;
    og_picture picture;
    og_view *named; /* the view as it was before anything was opened in place, or NULL */
    og_scene_node *nodes;
    uint32_t process;        /* the --process that its folds' names need, or OG_NONE */
    uint32_t focus;          /* the node that the user has asked for, or OG_NONE */
    uint32_t nodes_left_out; /* because the subtree is too large */
    bool is_in_place;        /* it replaces the previous scene in the breadcrumbs */
    bool has_been_drawn;
    char *svg, *note; /* either may be NULL */
} og_scene;

/* Takes ownership of the title and the picture. `has_names` says whether --open could reproduce the
 * view. */
og_scene *og_scene_new(char *title, og_picture picture, bool has_names);
og_scene *og_scene_of_level(const og_report_level *level, const og_focus *focus);
/* Only the first call does anything. No other thread may be running. */
void og_draw_scene(og_scene *scene, const og_dot_writer *dot_writer);
void og_scene_free(og_scene *scene);

bool og_is_openable(const og_view *view, uint32_t node);

/* What all scenes are made from. */
typedef struct {
    og_view *whole, *selected;
    const og_view_request *request; /* its selection and its kind */
    const og_dot_writer *dot_writer;
} og_scene_source;

/* The steps from one scene to the next. A node that is opened must be openable. */

/* What a node holds, as --open shows it. */
og_scene *og_open_on_own_page(const og_scene *from, uint32_t node, const og_scene_source *source);
/* One process, as --process shows it. NULL if there is none of that number, or it has no node. */
og_scene *og_scene_of_process(uint32_t process, const og_scene_source *source);
/* Whether og_open_in_place is worth trying. */
bool og_may_open_in_place(const og_view *view, uint32_t node);
/* The same picture, with one group expanded. NULL if that would lose an edge, or be slow to
 * draw. */
og_scene *og_open_in_place(const og_scene *from, uint32_t node);
/* A scene in which the DAG's node `member` is a node of its own, with a few ancestor tasks and
 * their folded subtrees. NULL unless the member is selected. */
og_scene *og_scene_around(uint32_t member, const og_scene_source *source);
