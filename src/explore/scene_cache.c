#include "explore/scene_cache.h"

enum {
    MAX_STEPS = 200,
    MAX_SCENES = 2 * MAX_STEPS,
    MAX_BYTES = 64 << 20
};

/* Counts a view only if it is not yet in `seen`, since scenes share the views that theirs are made
 * from. */
static size_t bytes_of_views(const og_view *view, og_id_map *seen)
{
    size_t bytes = 0;
    for (; view && view->base && og_id_map_add(seen, (uintptr_t)view); view = view->base)
        bytes += og_view_bytes(view);
    return bytes;
}

static bool is_too_full(const og_scene_cache *self)
{
    og_id_map seen = {0};
    /* The report keeps its own views in any case. */
    for (size_t i = 0; i < self->report->level_count; i++)
        bytes_of_views(self->report->levels[i].picture.view, &seen);
    size_t bytes = 0;
    OG_EACH (each, self->kept) {
        const og_scene *scene = each->scene;
        bytes += bytes_of_views(scene->picture.view, &seen) + bytes_of_views(scene->named, &seen) +
                 og_view_size(scene->picture.view) * sizeof *scene->nodes +
                 strlen(og_text_or(scene->svg, ""));
    }
    og_id_map_free(&seen);
    return self->kept.count > MAX_SCENES || bytes > MAX_BYTES;
}

static void forget(og_cached_scene *entry)
{
    og_scene_free(entry->scene);
    free(entry->steps);
}

/* Evicts the least recently used scenes. Those on the way to the last one stay, since nearly every
 * request needs them again. */
static void trim(og_scene_cache *self)
{
    while (self->kept.count && is_too_full(self)) {
        og_cached_scene *oldest = self->kept.items;
        OG_EACH (each, self->kept)
            if (each->last_use < oldest->last_use)
                oldest = each;
        if (oldest->last_use == self->uses)
            return;
        forget(oldest);
        *oldest = self->kept.items[--self->kept.count];
    }
}

static og_scene *take_step(const og_scene_cache *self, const og_scene *from, const char *step)
{
    uint64_t number = 0;
    if (!*step || !og_parse_number(step + 1, &number) || number >= OG_NONE)
        return NULL;
    const uint32_t node = (uint32_t)number;
    if (*step == OG_STEP_AROUND)
        return og_scene_around(node, &self->source);
    if (*step == OG_STEP_TO_PROCESS)
        return og_scene_of_process((uint32_t)number, &self->source);
    if ((*step != OG_STEP_IN_PLACE && *step != OG_STEP_TO_OWN_PAGE) ||
        !og_is_openable(from->picture.view, node))
        return NULL;
    og_scene *scene = NULL;
    if (*step == OG_STEP_IN_PLACE && og_may_open_in_place(from->picture.view, node))
        scene = og_open_in_place(from, node);
    return scene ? scene : og_open_on_own_page(from, node, &self->source);
}

/* `from` is the scene of all steps but the last, or NULL for the level itself. */
static og_scene *scene_at(og_scene_cache *self, const og_report_level *level, const char *steps,
                          const og_scene *from)
{
    OG_EACH (each, self->kept) {
        if (each->level == level && strcmp(each->steps, steps) == 0) {
            each->last_use = self->uses;
            return each->scene;
        }
    }
    const char *last_dot = strrchr(steps, '.');
    og_scene *scene = from ? take_step(self, from, last_dot ? last_dot + 1 : steps)
                           : og_scene_of_level(level, &self->report->analysis.focus);
    if (scene)
        OG_PUSH(self->kept, (og_cached_scene){level, og_copy(steps), scene, self->uses});
    return scene;
}

static const og_report_level *level_named(const og_report *report, const char *name)
{
    for (size_t i = 0; i < report->level_count; i++)
        if (strcmp(report->levels[i].name, name) == 0)
            return &report->levels[i];
    return NULL;
}

/* Only the first step may jump to an unrelated part of the run. Such a step takes time linear in
 * the run, so one request must not repeat it. */
static bool is_well_formed(const char *steps)
{
    size_t count = 0;
    for (const char *dot = strchr(steps, '.'); dot; dot = strchr(dot + 1, '.'), count++)
        if (dot == steps || (dot[1] != OG_STEP_IN_PLACE && dot[1] != OG_STEP_TO_OWN_PAGE))
            return false;
    return count < MAX_STEPS;
}

static void add_breadcrumb(og_trail *trail, const og_scene *scene, size_t steps_length)
{
    if (trail && scene->is_in_place && trail->count)
        OG_LAST(*trail).steps_length = steps_length;
    else if (trail)
        OG_PUSH(*trail, (og_breadcrumb){og_copy(scene->title), steps_length});
}

og_scene *og_find_scene(og_scene_cache *cache, const char *level_name, const char *steps,
                        og_trail *trail)
{
    const og_report_level *level = level_named(cache->report, level_name);
    if (!level || !is_well_formed(steps))
        return NULL;
    cache->uses++;
    og_scene *scene = scene_at(cache, level, "", NULL);
    size_t length = 0;
    while (scene) {
        add_breadcrumb(trail, scene, length);
        if (!steps[length])
            break;
        length += 1 + strcspn(steps + length + 1, ".");
        char *so_far = og_format("%.*s", (int)length, steps);
        scene = scene_at(cache, level, so_far, scene);
        free(so_far);
    }
    trim(cache);
    og_return_memory();
    return scene;
}

void og_trail_free(og_trail *trail)
{
    OG_EACH (breadcrumb, *trail)
        free(breadcrumb->title);
    free(trail->items);
}

void og_scene_cache_free(og_scene_cache *cache)
{
    OG_EACH (each, cache->kept)
        forget(each);
    free(cache->kept.items);
}
