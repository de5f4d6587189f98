/* One picture that the explorer can show: a level of the report, or what steps lead to from there.
 */
#pragma once

#include "format/report/html.h"

typedef struct {
    /* Its number in the sheet's `named` view, or OG_NONE if --open has no name for it. */
    uint32_t named_as;
    bool is_new; /* the last step has brought it out of a group */
} og_sheet_node;

typedef struct {
    char *title;
    og_picture page;
    og_view *named; /* the view as it was before anything was opened in place, or NULL */
    og_sheet_node *nodes;
    uint32_t process;        /* that the names of its folds need --process for, or OG_NONE */
    uint32_t focus;          /* the node that it is there to show, or OG_NONE */
    uint32_t nodes_left_out; /* of the tasks that it is about, as they are too many */
    bool is_in_place;        /* it takes the place of the sheet before it */
    bool is_part;            /* of the run, so that edges to the rest are left out */
    bool has_been_drawn;
    char *svg, *note; /* either may be NULL */
} og_sheet;

/* Takes over the title and the page. `has_names` says whether --open could replay the view. */
og_sheet *og_sheet_new(char *title, og_picture page, bool has_names);
og_sheet *og_sheet_of_level(const og_report_level *level);
/* Only the first call does anything. No other thread may be running. */
void og_draw_sheet(og_sheet *sheet, const og_dot_writer *drawer);
void og_sheet_free(og_sheet *sheet);

bool og_is_openable(const og_view *view, uint32_t node);
/* The node that stands for one of the DAG, or OG_NONE. */
uint32_t og_node_holding(const og_view *view, uint32_t member);
/* The first line of its label. The caller frees it. */
char *og_title_of(const og_view *view, uint32_t node);

/* The steps. `whole` is the view of the whole run, and a node that is opened must be openable. */

/* What a node holds, as --open shows it. */
og_sheet *og_open_on_own_page(const og_sheet *from, uint32_t node, og_view *whole,
                              const og_dot_writer *drawer);
/* One process, as --process shows it. NULL if there is none of that number, or it has no node. */
og_sheet *og_sheet_of_process(uint32_t process, og_view *whole, const og_dot_writer *drawer);
/* Whether og_open_in_place is worth trying. */
bool og_may_open_in_place(const og_view *view, uint32_t node);
/* The same picture, with a group divided. NULL if that would lose an edge, or be slow to draw. */
og_sheet *og_open_in_place(const og_sheet *from, uint32_t node);
/* A node of the DAG by itself, with the few tasks above it and, folded, all below those. */
og_sheet *og_sheet_around(uint32_t member, og_view *whole);
