#include "base/names.h"

#include "base/text.h"

uint32_t og_string_add(og_string_table *table, const char *text, size_t length)
{
    const size_t start = table->bytes.count;
    table->bytes.count += length + 1;
    table->bytes.items = og_grow(table->bytes.items, &table->bytes.capacity, table->bytes.count, 1);
    memcpy(table->bytes.items + start, text, length);
    table->bytes.items[start + length] = '\0';
    og_append(&table->starts, start);
    return (uint32_t)table->starts.count - 1;
}

const char *og_string_at(const og_string_table *table, uint32_t index)
{
    return index == OG_NONE ? "" : table->bytes.items + og_get(&table->starts, index);
}

void og_string_table_free(og_string_table *table)
{
    free(table->bytes.items);
    og_column_free(&table->starts);
    *table = (og_string_table){0};
}

uint32_t og_string_intern(og_names *names, const char *text)
{
    for (uint64_t hash = og_hash_text(text, false);; hash++) {
        const uint32_t next = (uint32_t)names->strings.starts.count;
        const uint32_t index = og_id_map_intern(&names->string_by_hash, hash, next);
        if (index == next)
            return og_string_add(&names->strings, text, strlen(text));
        if (strcmp(og_string_at(&names->strings, index), text) == 0)
            return index;
    }
}

uint32_t og_site_intern(og_names *names, og_site site)
{
    if (!*og_string_at(&names->strings, site.label))
        site.label = OG_NONE;
    if (!*og_string_at(&names->strings, site.file))
        site.file = OG_NONE;
    if (site.label == OG_NONE && site.file == OG_NONE)
        return OG_NONE;
    for (uint64_t hash = og_hash_site(&site);; hash++) {
        const uint32_t index =
            og_id_map_intern(&names->site_by_hash, hash, (uint32_t)names->sites.count);
        if (index == names->sites.count)
            OG_PUSH(names->sites, site);
        if (memcmp(&names->sites.items[index], &site, sizeof site) == 0)
            return index;
    }
}

og_site og_site_at(const og_names *names, uint32_t index)
{
    return index == OG_NONE ? OG_NO_SITE : names->sites.items[index];
}

const char *og_file_of(const og_names *names, uint32_t site)
{
    const char *file = og_string_at(&names->strings, og_site_at(names, site).file);
    return og_starts_with(file, "./") ? file + 2 : file;
}

void og_put_construct(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (place.file == OG_NONE) {
        og_put(out, og_string_at(&names->strings, place.label));
        return;
    }
    og_put(out, og_file_of(names, site));
    if (place.line)
        og_put_number_after(out, ":", place.line);
}

void og_put_instance(og_writer *out, const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (!place.instance)
        return;
    if (place.line || og_has_fixed_label(&place))
        og_put_format(out, " in %s", og_string_at(&names->strings, place.function));
    if (place.instance > 1)
        og_put_format(out, " #%u", place.instance);
}

uint64_t og_place_key_of(const og_names *names, uint32_t site)
{
    const og_site place = og_site_at(names, site);
    if (place.file == OG_NONE)
        return og_hash_text(og_string_at(&names->strings, place.label),
                            !og_has_fixed_label(&place));
    const uint64_t key =
        og_hash(og_hash_text(og_string_at(&names->strings, place.file), false), place.line);
    if (!place.instance)
        return key;
    return og_hash(key + place.instance,
                   og_hash_text(og_string_at(&names->strings, place.function), false));
}

uint64_t og_construct_key(const og_names *names, uint32_t site)
{
    const uint32_t callers = og_site_at(names, site).callers;
    const uint64_t key = og_place_key_of(names, site);
    return callers ? og_hash(key, og_hash_text(og_string_at(&names->strings, callers - 1), false))
                   : key;
}

uint64_t *og_site_keys(const og_names *names, bool with_callers)
{
    uint64_t *keys = og_alloc(names->sites.count + 1, sizeof *keys);
    for (uint32_t site = 0; site < names->sites.count; site++) {
        const char *label = og_string_at(&names->strings, names->sites.items[site].label);
        const uint64_t key =
            with_callers ? og_construct_key(names, site) : og_place_key_of(names, site);
        keys[site + 1] = og_hash(key, og_hash_text(label, true));
    }
    return keys;
}

static bool ends_with_path(const char *file, const char *tail)
{
    const size_t before = strlen(file) - strlen(tail);
    return og_ends_with(file, tail) && (!before || file[before - 1] == '/');
}

const char *og_short_place(const og_names *names, const char *name)
{
    const char *own = "";
    for (uint32_t site = 0; site < names->sites.count && !*own; site++) {
        const char *file = og_file_of(names, site);
        if (og_starts_with(name, file) && strchr(":", name[strlen(file)]))
            own = file;
    }
    const char *tail = og_base_name(own);
    for (uint32_t site = 0; site < names->sites.count && tail > own; site++) {
        const char *other = og_file_of(names, site);
        while (tail > own && strcmp(other, own) != 0 && ends_with_path(other, tail))
            do
                tail--;
            while (tail > own && tail[-1] != '/');
    }
    return name + (tail - own);
}

void og_names_free(og_names *names)
{
    og_string_table_free(&names->strings);
    free(names->sites.items);
    og_id_map_free(&names->string_by_hash);
    og_id_map_free(&names->site_by_hash);
    *names = (og_names){0};
}
