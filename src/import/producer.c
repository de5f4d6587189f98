#include "import/producer.h"

#include "base/text.h"
#include "import/events/calling_contexts.h"
#include "import/events/mpi_calls.h"
#include "journal/record_format.h"

#define PRODUCER(name, file) extern const og_producer name;
#include "import/producers.inc"
#undef PRODUCER

static const og_producer *const producers[] = {
#define PRODUCER(name, file) &(name),
#include "import/producers.inc"
#undef PRODUCER
};

/* The recorder ends a region's name in " #N" where its line has several constructs. */
static uint32_t instance_in(const char *name)
{
    const char *mark = strrchr(name, '#');
    uint64_t instance = 0;
    return !mark || !og_parse_number(mark + 1, &instance) ? 0 : (uint32_t)instance;
}

/* The recorder lists a region's callers in its canonical name. Returns them as og_site has them. */
static uint32_t add_callers(og_definitions *definitions, const og_region *region)
{
    const char *at = og_defined_string(definitions, region->canonical_name);
    og_writer callers = {0};
    while ((at = strstr(at, OG_RECORD_CALLER_LEAD))) {
        at += strlen(OG_RECORD_CALLER_LEAD);
        og_put_format(&callers, "%s%.*s", callers.count ? "\n" : "", (int)strcspn(at, "\t\n"), at);
    }
    uint32_t string = OG_NONE;
    if (callers.count)
        string = og_string_add(&definitions->strings, og_writer_text(&callers), callers.count);
    og_writer_finish(&callers);
    return string + 1;
}

static og_site site_of_region(const og_archive *archive, og_definitions *definitions,
                              uint32_t index)
{
    const og_region region = og_region_at(definitions, index);
    const bool is_recorded = archive->traits.is_recorded;
    og_site site = OG_NO_SITE;
    if (archive->producer->dialect->has_source_locations) {
        site.line = region.line;
        if ((region.line || is_recorded) && *og_defined_string(definitions, region.file))
            site.file = og_defined(definitions, OG_DEF_STRING, region.file);
        else
            site.label = og_name_of_region(definitions, index);
    }
    if (is_recorded) {
        site.function = og_defined(definitions, OG_DEF_STRING, region.description);
        site.callers = add_callers(definitions, &region);
        if (strstr(og_defined_string(definitions, region.canonical_name), OG_RECORD_LABEL_MARK))
            site.label = site.function;
        site.instance = instance_in(og_region_name(definitions, index));
    }
    if (og_is_mpi_call(archive, &region))
        site.label = og_name_of_region(definitions, index);
    return site;
}

og_archive og_recognise(og_definitions *definitions, og_diagnosis *diagnosis)
{
    const og_producer *producer = NULL;
    size_t next = 0;
    do {
        producer = producers[next++];
        diagnosis->facts.producer = producer->recognise(definitions);
    } while (!diagnosis->facts.producer && next < OG_COUNT(producers));
    og_archive archive = {producer, definitions, diagnosis, producer->needs,
                          .traits = producer->traits};
    archive.traits.ticks_per_second = definitions->ticks_per_second;
    archive.traits.has_namespaces = producer->dialect;
    diagnosis->facts.hides_dependences = producer->dialect && !producer->traits.is_recorded;
    if (producer->blind_spots)
        diagnosis->facts.blind_spots = og_copy(producer->blind_spots);
    if (producer->prepare)
        producer->prepare(&archive);
    if (producer->dialect) {
        archive.sites = og_alloc(definitions->regions.count, sizeof *archive.sites);
        for (uint32_t i = 0; i < definitions->regions.count; i++)
            archive.sites[i] = site_of_region(&archive, definitions, i);
        archive.sampled_functions = og_name_calling_contexts(&archive, definitions);
    }
    return archive;
}

void og_archive_free(og_archive *archive)
{
    if (archive->producer->release)
        archive->producer->release(archive);
    OG_FREE(archive->sites, archive->sampled_functions, archive->command);
}
