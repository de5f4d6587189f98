/* The recorder's frames are ready as they are. Score-P's stacks have raw symbols, and the frames of
 * the runtimes and of Score-P itself. It names a frame of a stripped library for the nearest
 * symbol, so those are known only by their module. */
#include "import/events/calling_contexts.h"

#include "base/io/files.h"
#include "base/text.h"
#include "import/events/stacks.h"
#include "journal/function_names.h"
#include "journal/system_files.h"

#include <otf2/OTF2_Definitions.h>

typedef struct {
    const og_archive *archive;
    og_definitions *definitions;
    og_site *functions;
    uint32_t *shown;   /* by context: itself or its nearest caller with a function, or OG_NONE */
    og_id_map strings; /* that are added, by their hash */
    og_id_map holders; /* by parallel region: a context of the function that holds it */
} namer;

static uint32_t add_string(namer *self, const char *text)
{
    og_string_table *table = &self->definitions->strings;
    const uint64_t hash = og_hash_text(text, false);
    const uint32_t known = og_id_map_get(&self->strings, hash);
    if (known != OG_NONE)
        return known;
    return og_id_map_intern(&self->strings, hash, og_string_add(table, text, strlen(text)));
}

static uint32_t add_name(namer *self, const char *symbol)
{
    char *original = og_format("%.*s", (int)og_length_without_suffix(symbol), symbol);
    char *demangled = og_demangle(original);
    const uint32_t name = *original ? add_string(self, og_text_or(demangled, original)) : OG_NONE;
    OG_FREE(original, demangled);
    return name;
}

static bool is_of_runtime(const char *name, const char *module, bool has_caller)
{
    static const char *const names[] = {
        "GOMP_",  "gomp_",   "__kmp",   "start_thread", "clone",  "__clone", "__libc_start",
        "_start", "scorep_", "SCOREP_", "POMP2_",       "pomp2_", NULL};
    return og_has_any_prefix(name, names) || og_is_openmp_library(module) ||
           og_starts_with(og_base_name(module), "libscorep") ||
           (!has_caller && og_is_runtime_library(module));
}

/* `caller` is the nearest context above it that has a function, or OG_NONE. */
static og_site name_raw_frame(namer *self, const og_calling_context *context, uint32_t region,
                              uint32_t caller)
{
    const og_region own = og_region_at(self->definitions, region);
    const char *symbol = og_region_name(self->definitions, region);
    const char *module = og_defined_string(self->definitions, context->module);
    if (!og_is_function(self->archive, &own) || is_of_runtime(symbol, module, caller != OG_NONE))
        return OG_NO_SITE;
    /* Adding a string moves the others. */
    char *file = og_copy(og_base_name(module));
    const bool is_outlined = og_is_outlined(symbol);
    og_site function = og_function_of_region(self->definitions, region);
    function.label = add_name(self, symbol);
    function.function = *file ? add_string(self, file) : OG_NONE;
    free(file);
    if (is_outlined && caller != OG_NONE && self->functions[caller].label == function.label)
        return OG_NO_SITE;
    return function;
}

static void name_context(namer *self, uint32_t index)
{
    const og_definitions *definitions = self->definitions;
    const og_calling_context *context = &definitions->calling_contexts.items[index];
    const uint32_t region = og_defined(definitions, OG_DEF_REGION, context->region);
    const uint32_t parent = og_defined(definitions, OG_DEF_CALLING_CONTEXT, context->parent);
    const uint32_t caller = parent < index ? self->shown[parent] : OG_NONE;
    og_site *function = &self->functions[index];
    *function = OG_NO_SITE;
    if (region != OG_NONE && self->archive->traits.is_recorded) {
        *function = og_function_of_region(definitions, region);
        function->function =
            og_defined(definitions, OG_DEF_STRING, og_region_at(definitions, region).description);
    } else if (region != OG_NONE) {
        *function = name_raw_frame(self, context, region, caller);
        if (caller != OG_NONE &&
            og_region_at(definitions, region).role == OTF2_REGION_ROLE_PARALLEL)
            og_id_map_intern(&self->holders, context->region, caller);
    }
    self->shown[index] = function->label == OG_NONE ? caller : index;
}

og_site *og_name_calling_contexts(const og_archive *archive, og_definitions *definitions)
{
    const size_t count = definitions->calling_contexts.count;
    namer self = {archive, definitions, og_alloc(count, sizeof(og_site)),
                  .shown = og_alloc(count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < count; i++)
        name_context(&self, i);
    /* A worker's stack begins at its region, which goes by the function that the master knows. */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t holder =
            og_id_map_get(&self.holders, definitions->calling_contexts.items[i].region);
        if (self.shown[i] == OG_NONE && holder != OG_NONE)
            self.functions[i] = self.functions[holder];
    }
    og_id_map_free(&self.strings);
    og_id_map_free(&self.holders);
    free(self.shown);
    return self.functions;
}
