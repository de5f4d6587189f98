#include "analysis/callers.h"

#include "base/text.h"

#include <ctype.h>

static const char *callers_of(const og_names *names, uint32_t site)
{
    return og_string_at(&names->strings, og_site_at(names, site).callers - 1);
}

og_strings og_list_callers(const og_names *names, uint32_t site)
{
    og_strings list = {0};
    for (const char *at = callers_of(names, site); *at; at += *at == '\n') {
        og_strings_add(&list, "%.*s", (int)strcspn(at, "\n"), at);
        at += strcspn(at, "\n");
    }
    return list;
}

/* A symbol may have a slash too. */
static const char *without_folders(const char *place)
{
    const char *colon = strrchr(place, ':');
    return colon && isdigit((unsigned char)colon[1]) ? og_base_name(place) : place;
}

/* How many callers both lists begin with. */
static size_t count_shared(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '\n';
    return count + (strchr("\n", *a) && strchr("\n", *b));
}

static bool is_same_instance(const og_site *a, const og_site *b)
{
    return a->instance == b->instance && a->function == b->function;
}

/* Whether the callers must tell `own` from `other`. A label does that itself. */
static bool is_rival(const og_site *own, const og_site *other)
{
    return other->line == own->line && other->file == own->file && other->callers &&
           (!og_has_fixed_label(own) || is_same_instance(own, other));
}

static bool is_only_one_with(const og_names *names, const og_site *own, const char *caller)
{
    OG_EACH (other, names->sites) {
        if (!is_rival(own, other) || other->callers == own->callers)
            continue;
        const char *callers = og_string_at(&names->strings, other->callers - 1);
        for (const char *at = callers; (at = strstr(at, caller)); at++)
            if ((at == callers || strchr("/\n", at[-1])) && strchr("\n", at[strlen(caller)]))
                return false;
    }
    return true;
}

bool og_put_telling_callers(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site own = og_site_at(names, site);
    if (!*callers_of(names, site))
        return false;
    og_strings list = og_list_callers(names, site);
    bool *tells = og_alloc(list.count + 2, sizeof *tells);
    bool has_twin = false;
    OG_EACH (other, names->sites) {
        if (!is_rival(&own, other))
            continue;
        has_twin |=
            other->callers == own.callers && other->instance && !is_same_instance(&own, other);
        tells[count_shared(callers_of(names, site),
                           og_string_at(&names->strings, other->callers - 1))] = true;
    }
    size_t end = list.count;
    while (end && !tells[end - 1])
        end--;
    const bool suffices =
        end && is_only_one_with(names, &own, without_folders(list.items[end - 1]));
    for (size_t i = suffices ? end - 1 : 0; i < end; i++)
        if (tells[i])
            og_put_format(out, OG_FROM "%s", without_folders(list.items[i]));
    og_strings_free(&list);
    free(tells);
    return end && !has_twin && !og_has_fixed_label(&own);
}

bool og_has_callers(const og_names *names, uint32_t site, const char *wanted)
{
    og_strings list = og_list_callers(names, site);
    OG_EACH (caller, list) {
        if (!og_starts_with(wanted, OG_FROM))
            break;
        const char *name = wanted + strlen(OG_FROM);
        const char *end = og_text_or(strstr(name, OG_FROM), name + strlen(name));
        const size_t length = (size_t)(end - name);
        const size_t before = og_saturating_sub(strlen(*caller), length);
        if (length && strncmp(*caller + before, name, length) == 0 &&
            (!before || (*caller)[before - 1] == '/'))
            wanted = end;
    }
    og_strings_free(&list);
    return !*wanted;
}

uint64_t og_hash_callers(const og_names *names, uint32_t site)
{
    og_strings list = og_list_callers(names, site);
    uint64_t hash = 0;
    if (list.count)
        hash = og_hash_text(og_string_at(&names->strings, og_site_at(names, site).function), false);
    OG_EACH (caller, list)
        hash = og_hash(hash, og_hash_text(without_folders(*caller), false));
    og_strings_free(&list);
    return hash;
}
