#include "analysis/compare/matching.h"

#include "base/text.h"

enum {
    MAX_SHIFTS_TRIED = 4096
};

typedef struct {
    uint64_t group;
    uint32_t line, instance;
    uint32_t index; /* in its list */
} entry;

typedef struct {
    const entry *first, *end;
} entries;

typedef enum {
    BY_FUNCTION,
    BY_FILE,
    BY_LINE
} grouping;

typedef struct {
    uint32_t *matches;
    bool *is_taken; /* by index among the new constructs */
} matcher;

OG_COMPARATOR(compare_entries, entry, OG_ASCENDING(group), OG_ASCENDING(line),
              OG_ASCENDING(instance), OG_ASCENDING(index))

/* Two builds seldom lie in one folder, so a file is known by the shortest unique end of its
 * path. */
static uint64_t hash_of_file(const og_names *names, uint32_t site, og_id_map *known,
                             og_column *hashes)
{
    const uint32_t number = og_id_map_number(known, og_site_at(names, site).file);
    if (number >= hashes->count)
        og_append(hashes, og_hash_text(og_short_place(names, og_file_of(names, site)), false));
    return og_get(hashes, number);
}

/* Sorted. The caller frees them. */
static entry *list_entries(const og_matchables *side, grouping how)
{
    entry *all = og_alloc(side->list.count, sizeof *all);
    og_id_map files = {0};
    og_column hashes = {0};
    for (uint32_t i = 0; i < side->list.count; i++) {
        const og_matchable *each = &side->list.items[i];
        const og_site site = og_site_at(side->names, each->site);
        uint64_t group = og_hash_text(og_base_name(each->name), false);
        if (site.line && how == BY_LINE)
            group = og_hash(og_hash_text(og_base_name(og_file_of(side->names, each->site)), false),
                            site.line);
        else if (site.line)
            group = hash_of_file(side->names, each->site, &files, &hashes);
        if (site.line && how == BY_FUNCTION)
            group = og_hash(
                group, og_hash_text(og_string_at(&side->names->strings, site.function), false));
        all[i] = (entry){og_hash(group, each->kind), site.line, site.instance, i};
    }
    og_id_map_free(&files);
    og_column_free(&hashes);
    og_sort(all, side->list.count, sizeof *all, compare_entries);
    return all;
}

static void pair(const matcher *self, const entry *old, const entry *new)
{
    if (self->matches[old->index] != OG_NONE || self->is_taken[new->index])
        return;
    self->matches[old->index] = new->index;
    self->is_taken[new->index] = true;
}

static void pair_if_as_many(const matcher *self, entries old, entries new)
{
    if (old.end - old.first == new.end - new.first)
        while (old.first < old.end)
            pair(self, old.first++, new.first++);
}

/* Counts the old constructs whose line plus `shift` is that of a new one. Given a matcher, it pairs
 * those, and the constructs between them. */
static size_t line_up(const matcher *self, entries old, entries new, int64_t shift)
{
    size_t count = 0;
    for (const entry *a = old.first, *b = new.first; a < old.end &&b < new.end;) {
        if (a->line + shift < b->line) {
            a++;
        } else if (a->line + shift > b->line) {
            b++;
        } else {
            count++;
            if (self) {
                pair_if_as_many(self, (entries){old.first, a}, (entries){new.first, b});
                pair(self, a, b);
            }
            old.first = ++a;
            new.first = ++b;
        }
    }
    if (self)
        pair_if_as_many(self, old, new);
    return count;
}

/* If one side has more constructs, this takes the shift of lines that makes most of them match, and
 * of such shifts the smallest. */
static void match_group(const matcher *self, entries old, entries new)
{
    if (old.end - old.first == new.end - new.first) {
        pair_if_as_many(self, old, new);
        return;
    }
    int64_t best_shift = 0;
    size_t best_count = line_up(NULL, old, new, 0);
    size_t tries = 0;
    for (const entry *a = old.first; a < old.end; a++) {
        for (const entry *b = new.first; b < new.end &&tries < MAX_SHIFTS_TRIED; b++, tries++) {
            const int64_t shift = (int64_t)b->line - a->line;
            const size_t count = line_up(NULL, old, new, shift);
            if (count > best_count || (count == best_count && llabs(shift) < llabs(best_shift))) {
                best_count = count;
                best_shift = shift;
            }
        }
    }
    line_up(self, old, new, best_shift);
}

static entries take_group(entries *rest, uint64_t group)
{
    while (rest->first < rest->end && rest->first->group < group)
        rest->first++;
    const entry *first = rest->first;
    while (rest->first < rest->end && rest->first->group == group)
        rest->first++;
    return (entries){first, rest->first};
}

static void match_all(const matcher *self, const og_matchables *old, const og_matchables *new,
                      grouping how)
{
    entry *lists[] = {list_entries(old, how), list_entries(new, how)};
    entries old_rest = {lists[0], lists[0] + old->list.count};
    entries new_rest = {lists[1], lists[1] + new->list.count};
    while (old_rest.first < old_rest.end) {
        const uint64_t group = old_rest.first->group;
        const entries of_old = take_group(&old_rest, group);
        match_group(self, of_old, take_group(&new_rest, group));
    }
    free(lists[0]);
    free(lists[1]);
}

static bool names_functions(const og_matchables *side)
{
    OG_EACH (each, side->list)
        if (*og_string_at(&side->names->strings, og_site_at(side->names, each->site).function))
            return true;
    return false;
}

/* A function may have been renamed, so constructs that are left over still match by file and
 * line. */
uint32_t *og_match_constructs(const og_matchables *old, const og_matchables *new)
{
    const matcher self = {og_alloc_none(old->list.count), og_alloc(new->list.count, sizeof(bool))};
    if (names_functions(old) && names_functions(new))
        match_all(&self, old, new, BY_FUNCTION);
    else
        match_all(&self, old, new, BY_FILE);
    match_all(&self, old, new, BY_LINE);
    free(self.is_taken);
    return self.matches;
}
