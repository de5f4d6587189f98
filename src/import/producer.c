#include "import/producer.h"

#include "base/text.h"

#define PRODUCER(name, file) extern const og_producer name;
#include "import/producers.inc"
#undef PRODUCER

static const og_producer *const producers[] = {
#define PRODUCER(name, file) &(name),
#include "import/producers.inc"
#undef PRODUCER
};

og_archive og_recognise(og_definitions *definitions, og_diagnosis *diagnosis)
{
    og_archive archive = {.definitions = definitions, .diagnosis = diagnosis};
    size_t next = 0;
    do {
        archive.producer = producers[next++];
        diagnosis->producer = archive.producer->recognise(definitions);
    } while (!diagnosis->producer && next < OG_COUNT(producers));
    archive.needs = archive.producer->needs;
    const og_thread_spelling *threads = archive.producer->threads;
    diagnosis->hides_dependences = threads && !threads->extras;
    if (archive.producer->blind_spots)
        diagnosis->blind_spots = og_copy(archive.producer->blind_spots);
    if (archive.producer->prepare)
        archive.producer->prepare(&archive);
    return archive;
}

/* The recorder ends a region's name in " #N" where its line has several constructs. */
static uint32_t instance_in(const char *name)
{
    const char *mark = strrchr(name, '#');
    uint64_t instance = 0;
    if (!mark || !og_parse_number(mark + 1, &instance))
        return 0;
    return (uint32_t)instance;
}

og_site og_site_of_region(const og_archive *archive, const og_region *region)
{
    const og_definitions *definitions = archive->definitions;
    const og_thread_spelling *spelling = archive->producer->threads;
    if (!spelling->has_source_locations)
        return OG_NO_SITE;
    og_site site = {OG_NONE, OG_NONE, OG_NONE, region->line, 0};
    if (spelling->extras) {
        site.function = og_defined(definitions, OG_DEF_STRING, region->description);
        site.instance = instance_in(og_defined_string(definitions, region->name));
    }
    if ((region->line || spelling->extras) && *og_defined_string(definitions, region->file))
        site.file = og_defined(definitions, OG_DEF_STRING, region->file);
    else
        site.label = og_defined(definitions, OG_DEF_STRING, region->name);
    return site;
}

void og_archive_free(og_archive *archive)
{
    if (archive->producer->release)
        archive->producer->release(archive);
}
