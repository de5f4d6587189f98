#include "format/report/site_index.h"

#include "base/containers/bitset.h"
#include "format/report/inner_sites.h"

enum {
    MAX_ENTRIES = 2000 /* this keeps the file small */
};

typedef struct {
    char *text; /* "lock at solve.c:40" */
    og_bitset *nodes;
    bool is_inner;
} entry;

typedef struct {
    const og_view *view;
    og_view_chain chain;
    OG_ARRAY(entry) entries;
    /* Both give an index into `entries`. Each archive of a run has sites of its own. */
    og_id_map by_site, by_place;
} site_index;

static char *describe(const og_names *names, const char *noun, const og_site *site)
{
    og_writer text = {0};
    og_put(&text, noun);
    if (site->file != OG_NONE)
        og_put_format(&text, " at %s", og_base_name(og_string_at(&names->strings, site->file)));
    if (site->line)
        og_put_number_after(&text, ":", site->line);
    return og_take_text(&text);
}

/* `kind` is an og_inner_kind, or OG_INNER_KIND_COUNT for a node's own site. */
static uint32_t find_entry(site_index *self, uint32_t member, uint32_t site, og_inner_kind kind)
{
    const og_dag *dag = self->view->dag;
    const og_site place = og_site_at(&dag->names, site);
    const uint64_t key = og_hash(og_hash(kind, place.label), og_place_key_of(&dag->names, site));
    const uint32_t index = og_id_map_number(&self->by_place, key);
    if (index < self->entries.count || index >= MAX_ENTRIES)
        return index;
    const og_node_traits *own = &og_node_kinds[og_kind_of(&dag->forest, member)];
    const bool is_inner = kind != OG_INNER_KIND_COUNT;
    const char *noun = is_inner ? og_inner_kind_names[kind] : own->title;
    if (place.label != OG_NONE && (is_inner ? kind == OG_INNER_CALL : own->is_of_mpi))
        noun = og_string_at(&dag->names.strings, place.label);
    OG_PUSH(self->entries, (entry){describe(&dag->names, noun, &place),
                                   og_bitset_new(og_view_size(self->view)), is_inner});
    return index;
}

static void add(void *data, og_inner_site each)
{
    site_index *self = data;
    const uint32_t node = og_node_in_view(&self->chain, each.node);
    if (node == OG_NONE)
        return;
    const uint64_t key = (uint64_t)(each.site + 1) * (OG_INNER_KIND_COUNT + 1) + each.kind;
    uint32_t index = og_id_map_get(&self->by_site, key);
    if (index == OG_NONE)
        index = og_id_map_intern(&self->by_site, key,
                                 find_entry(self, each.node, each.site, each.kind));
    if (index < self->entries.count)
        og_bitset_add(self->entries.items[index].nodes, node);
}

static void put_entry(og_json *json, const entry *each, uint32_t node_count)
{
    og_json_open(json, NULL, '{');
    og_json_text(json, "text", each->text);
    og_json_flag(json, "is_inner", each->is_inner);
    og_json_open(json, "nodes", '[');
    for (uint32_t node = 0; node < node_count; node++)
        if (og_bitset_has(each->nodes, node))
            og_json_number(json, NULL, node);
    og_json_close(json, ']');
    og_json_close(json, '}');
}

void og_put_site_index(og_json *json, const og_view *view)
{
    const og_forest *forest = &view->dag->forest;
    site_index self = {view, .chain = og_view_chain_of(view)};
    og_each_inner_site(view->dag, add, &self);
    for (uint32_t member = 0; member < og_node_count(forest); member++) {
        const og_node_traits *kind = &og_node_kinds[og_kind_of(forest, member)];
        if (!kind->is_stretch && !kind->ends_task && og_get_index(&forest->site, member) != OG_NONE)
            add(&self,
                (og_inner_site){member, og_get_index(&forest->site, member), OG_INNER_KIND_COUNT});
    }
    og_json_open(json, "sites", '[');
    OG_EACH (each, self.entries) {
        put_entry(json, each, og_view_size(view));
        OG_FREE(each->text, each->nodes);
    }
    og_json_close(json, ']');
    og_id_map_free(&self.by_site);
    og_id_map_free(&self.by_place);
    OG_FREE(self.entries.items, self.chain.items);
}
