/* The subjects of a report's links: for each finding, gain and row of a table, the DAG's node that
 * the link leads to. */
#pragma once

#include "format/stats/stats_output.h"
#include "view/view.h"

enum {
    OG_MAX_REPORT_ROWS = 200 /* in each table; this keeps the file small */
};

typedef struct {
    uint32_t node; /* or OG_NONE */
    /* The link is about one task or rank, so a node that merges it with others does not show it. */
    bool is_individual;
} og_subject;

/* The lists before OG_OF_CONSTRUCTS stand at the top of the page. */
typedef enum {
    OG_OF_FINDINGS,
    OG_OF_SLOWEST, /* the slowest rank, if there is one */
    OG_OF_GAINS,
    OG_OF_CONSTRUCTS,
    OG_OF_PHASES,
    OG_OF_REGIONS,
    OG_OF_PROCESSES,
    OG_SUBJECT_LIST_COUNT
} og_subject_list;

typedef struct {
    OG_ARRAY(og_subject) all;              /* the caller frees them */
    og_range lists[OG_SUBJECT_LIST_COUNT]; /* in `all`, each in the order of its rows */
} og_subjects;

og_subjects og_list_subjects(const og_analysis *analysis);
/* Whether the view has a node that stands for the subject, and not for much else. */
bool og_shows_subject(const og_view *view, og_subject subject);

/* Writes the key "subjects". */
void og_put_subjects(og_json *json, const og_subjects *subjects, const og_analysis *analysis);
/* Writes the key "landings": for each subject, the view's node that holds it. */
void og_put_landings(og_json *json, const og_subjects *subjects, const og_view *view);
