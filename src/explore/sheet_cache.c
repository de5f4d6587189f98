#include "explore/sheet_cache.h"

enum {
    MAX_STEPS = 200,
    MAX_SHEETS = 2 * MAX_STEPS,
    MAX_BYTES = 64 << 20
};

/* Counts a view only if it is not yet in `seen`, as sheets share their stages. */
static size_t bytes_of_stages(const og_view *view, og_id_map *seen)
{
    size_t bytes = 0;
    for (; view && view->base && og_id_map_add(seen, (uintptr_t)view); view = view->base)
        bytes += og_view_bytes(view);
    return bytes;
}

static bool is_too_full(const og_sheet_cache *self)
{
    og_id_map seen = {0};
    /* The report keeps its own views in any case. */
    for (size_t i = 0; i < self->report->level_count; i++)
        bytes_of_stages(self->report->levels[i].picture.view, &seen);
    size_t bytes = 0;
    OG_EACH (each, self->kept) {
        const og_sheet *sheet = each->sheet;
        bytes += bytes_of_stages(sheet->page.view, &seen) + bytes_of_stages(sheet->named, &seen) +
                 og_view_size(sheet->page.view) * sizeof *sheet->nodes +
                 strlen(og_text_or(sheet->svg, ""));
    }
    og_id_map_free(&seen);
    return self->kept.count > MAX_SHEETS || bytes > MAX_BYTES;
}

static void forget(og_cached_sheet *entry)
{
    og_sheet_free(entry->sheet);
    free(entry->steps);
}

/* The last trail stays whole, as nearly every request follows it again. */
static void trim(og_sheet_cache *self)
{
    while (self->kept.count && is_too_full(self)) {
        og_cached_sheet *oldest = self->kept.items;
        OG_EACH (each, self->kept)
            if (each->last_use < oldest->last_use)
                oldest = each;
        if (oldest->last_use == self->uses)
            return;
        forget(oldest);
        *oldest = self->kept.items[--self->kept.count];
    }
}

static og_sheet *take_step(const og_sheet_cache *self, const og_sheet *from, const char *step)
{
    uint64_t number = 0;
    if (!*step || !og_parse_number(step + 1, &number) || number >= OG_NONE)
        return NULL;
    const uint32_t node = (uint32_t)number;
    if (*step == OG_STEP_AROUND && node < og_view_size(self->whole))
        return og_sheet_around(node, self->whole);
    if (*step == OG_STEP_TO_PROCESS)
        return og_sheet_of_process((uint32_t)number, self->whole, self->drawer);
    if ((*step != OG_STEP_IN_PLACE && *step != OG_STEP_TO_OWN_PAGE) ||
        !og_is_openable(from->page.view, node))
        return NULL;
    og_sheet *sheet = NULL;
    if (*step == OG_STEP_IN_PLACE && og_may_open_in_place(from->page.view, node))
        sheet = og_open_in_place(from, node);
    if (!sheet)
        sheet = og_open_on_own_page(from, node, self->whole, self->drawer);
    return sheet;
}

/* `from` is the sheet of all steps but the last, or NULL for the level itself. */
static og_sheet *sheet_at(og_sheet_cache *self, const og_report_level *level, const char *steps,
                          const og_sheet *from)
{
    OG_EACH (each, self->kept) {
        if (each->level == level && strcmp(each->steps, steps) == 0) {
            each->last_use = self->uses;
            return each->sheet;
        }
    }
    const char *last_dot = strrchr(steps, '.');
    og_sheet *sheet = NULL;
    if (from)
        sheet = take_step(self, from, last_dot ? last_dot + 1 : steps);
    else
        sheet = og_sheet_of_level(level);
    if (sheet)
        OG_PUSH(self->kept, (og_cached_sheet){level, og_copy(steps), sheet, self->uses});
    return sheet;
}

static const og_report_level *level_named(const og_report *report, const char *name)
{
    for (size_t i = 0; i < report->level_count; i++)
        if (strcmp(report->levels[i].name, name) == 0)
            return &report->levels[i];
    return NULL;
}

/* Only the first step may lead to a part that has nothing to do with the sheet before. That keeps
 * one request from asking for the whole run again and again. */
static bool is_well_formed(const char *steps)
{
    size_t count = 0;
    for (const char *dot = strchr(steps, '.'); dot; dot = strchr(dot + 1, '.'), count++)
        if (dot == steps || (dot[1] != OG_STEP_IN_PLACE && dot[1] != OG_STEP_TO_OWN_PAGE))
            return false;
    return count < MAX_STEPS;
}

static void add_crumb(og_trail *trail, const og_sheet *sheet, size_t steps_length)
{
    if (trail && sheet->is_in_place && trail->count)
        OG_LAST(*trail).steps_length = steps_length;
    else if (trail)
        OG_PUSH(*trail, (og_crumb){og_copy(sheet->title), steps_length});
}

og_sheet *og_find_sheet(og_sheet_cache *cache, const char *level_name, const char *steps,
                        og_trail *trail)
{
    const og_report_level *level = level_named(cache->report, level_name);
    if (!level || !is_well_formed(steps))
        return NULL;
    cache->uses++;
    og_sheet *sheet = sheet_at(cache, level, "", NULL);
    size_t length = 0;
    while (sheet) {
        add_crumb(trail, sheet, length);
        if (!steps[length])
            break;
        length += 1 + strcspn(steps + length + 1, ".");
        char *so_far = og_format("%.*s", (int)length, steps);
        sheet = sheet_at(cache, level, so_far, sheet);
        free(so_far);
    }
    trim(cache);
    og_return_memory();
    return sheet;
}

void og_trail_free(og_trail *trail)
{
    OG_EACH (crumb, *trail)
        free(crumb->title);
    free(trail->items);
}

void og_sheet_cache_free(og_sheet_cache *cache)
{
    OG_EACH (each, cache->kept)
        forget(each);
    free(cache->kept.items);
}
