/* Finds scenes by their addresses, and caches the most recently used.
 *
 * An address is a level of the report and the steps from there, such as "n12.i7". So the server
 * keeps no state for a picture, and the browser's Back button always works. */
#pragma once

#include "explore/scene.h"

typedef enum {
    OG_STEP_TO_OWN_PAGE = 'n', /* opens a node of the previous scene by itself */
    OG_STEP_IN_PLACE = 'i',    /* expands such a node in place, if that is possible */
    OG_STEP_AROUND = 'a',      /* shows the surroundings of a node of the DAG */
    OG_STEP_TO_PROCESS = 'p',
} og_scene_step;

typedef struct {
    const og_report_level *level;
    char *steps;
    og_scene *scene;
    uint64_t last_use;
} og_cached_scene;

/* Starts zeroed, but for what it borrows. */
typedef struct {
    const og_report *report;
    og_scene_source source;
    OG_ARRAY(og_cached_scene) kept;
    uint64_t uses;
} og_scene_cache;

/* A scene on the way to the requested one. */
typedef struct {
    char *title;
    size_t steps_length; /* its steps are this long a prefix of the requested steps */
} og_breadcrumb;

typedef OG_ARRAY(og_breadcrumb) og_trail;

/* NULL if the address leads nowhere. The scene is valid until the next call. `trail`, which may be
 * NULL, gets a breadcrumb for each scene on the way, the last included; free it either way. */
og_scene *og_find_scene(og_scene_cache *cache, const char *level_name, const char *steps,
                        og_trail *trail);
void og_trail_free(og_trail *trail);
void og_scene_cache_free(og_scene_cache *cache);
