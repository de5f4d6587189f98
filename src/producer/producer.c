#include "producer/producer.h"

#define PRODUCER(name, file) extern const og_producer name;
#include "producer/producers.inc"
#undef PRODUCER

static const og_producer *const producers[] = {
#define PRODUCER(name, file) &(name),
#include "producer/producers.inc"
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
    if (archive.producer->prepare)
        archive.producer->prepare(&archive);
    return archive;
}

void og_archive_free(og_archive *archive)
{
    if (archive->producer->release)
        archive->producer->release(archive);
}
