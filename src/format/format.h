/* The formats that a run can be written in. Each has a file that defines an og_output_format, and a
 * line in formats.inc. */
#pragma once

#include "analysis/named_stacks.h"
#include "format/stats/stats_output.h"
#include "graph/timeline.h"
#include "layout/one_page.h"

typedef enum {
    OG_COLOUR_BY_SHARE, /* of the work; DOT for users goes by kind instead */
    OG_COLOUR_BY_KIND,
    OG_COLOUR_BY_WORK,
    OG_COLOUR_BY_CONSTRUCT,
    OG_COLOURING_COUNT
} og_colouring;

/* The values of --color, from OG_COLOUR_BY_KIND on, and then NULL. */
extern const char *const og_colouring_names[OG_COLOURING_COUNT];

enum {
    OG_MAX_LAYOUT_SECONDS = 86400
};

/* The options that say how an output looks. Zeroed, they are the defaults. */
typedef struct {
    og_colouring colouring;
    bool is_plain;         /* GraphML without graphics; DOT without the legend, which is HTML */
    bool nests_tasks;      /* GraphML with yEd's groups */
    bool has_placeholders; /* in DOT, a node's tooltip is "tooltip:" and its number */
    bool hides_fold_names; /* in the labels of a picture */
    bool is_for_yed;       /* Graphviz only places the nodes */
    bool has_caption;      /* beside a picture, with the legend in it */
    /* A picture marks its findings on their nodes, and tables hold its figures. NULL if there is
     * none, as for a picture of a large run. */
    const og_analysis *analysis;
    unsigned layout_seconds;
    og_time_shown time_shown; /* of folded stacks */
} og_style_options;

/* What a format needs in its og_document. */
typedef enum {
    OG_SHOWS_VIEW,
    OG_SHOWS_PICTURE, /* a view that fits one page, unless the user sets --max-nodes */
    OG_SHOWS_REPORT,
    OG_SHOWS_TIMELINE,
    OG_SHOWS_STACKS,
    OG_SHOWS_TABLES, /* a view, and the analysis of the whole run */
} og_content;

/* The input of a format's writer. Only the fields that its og_content calls for are set. */
typedef struct {
    const struct og_output_format *format;
    og_style_options style;
    og_picture picture; /* for OG_SHOWS_VIEW and OG_SHOWS_TABLES too */
    const struct og_report *report;
    const og_timeline *timeline;
    const og_choice *choice; /* the part of the timeline to write */
    const og_profile *profile;
    const og_names *names; /* of the profile's functions */
    char **failure; /* with tables: gets why they could not be written, for the caller to free */
} og_document;

typedef struct og_output_format {
    const char *name;      /* the value of -T, and the extension that selects the format */
    const char *extension; /* of the files that a batch writes */
    og_content content;
    bool is_binary, is_compressed, needs_graphviz, is_for_yed, has_plain_form, is_for_scripts;
    og_draw_status (*write)(og_writer *out, const og_document *document);
} og_output_format;

/* The first is the default. */
extern const og_output_format *const og_output_formats[];
extern const size_t og_output_format_count;

/* NULL if no format has that name. */
const og_output_format *og_format_named(const char *name);
