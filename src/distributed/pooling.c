#include "distributed/pooling.h"

/* Packs or unpacks, so that the fields are listed once. */
typedef struct {
    og_bytes *out;
    const uint8_t *in;
} packer;

static void pass_bytes(packer *self, void *bytes, size_t size)
{
    if (self->out) {
        memcpy(og_bytes_end(self->out, size), bytes, size);
        self->out->count += size;
    } else {
        memcpy(bytes, self->in, size);
        self->in += size;
    }
}

#define PASS(self, field) pass_bytes(self, &(field), sizeof(field))

static void pass_text(packer *self, char **text)
{
    uint32_t size = *text ? (uint32_t)strlen(*text) + 1 : 0;
    PASS(self, size);
    if (size && !*text)
        *text = og_alloc(size, 1);
    if (size)
        pass_bytes(self, *text, size);
}

static void pass_strings(packer *self, og_strings *strings)
{
    uint32_t count = (uint32_t)strings->count;
    PASS(self, count);
    while (strings->count < count)
        OG_PUSH(*strings, NULL);
    OG_EACH (text, *strings)
        pass_text(self, text);
}

static void pass_fault(packer *self, og_fault *fault)
{
    bool is_set = fault->count || fault->headline || fault->cause || fault->advice.count;
    PASS(self, is_set);
    if (!is_set)
        return;
    PASS(self, fault->count);
    pass_text(self, &fault->headline);
    pass_text(self, &fault->cause);
    pass_strings(self, &fault->advice);
    pass_strings(self, &fault->places);
}

/* All that og_diagnosis_merge reads. */
static void pass_diagnosis(packer *self, og_diagnosis *diagnosis)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        pass_fault(self, &diagnosis->faults[code]);
    pass_strings(self, &diagnosis->caveats);
    pass_text(self, &diagnosis->facts.producer);
    pass_text(self, &diagnosis->facts.contents);
    pass_text(self, &diagnosis->facts.blind_spots);
    pass_text(self, &diagnosis->facts.unsampled);
    PASS(self, diagnosis->losses);
    PASS(self, diagnosis->facts.processes);
    PASS(self, diagnosis->facts.threads);
    PASS(self, diagnosis->facts.streams);
    PASS(self, diagnosis->facts.events);
    PASS(self, diagnosis->events_lost);
    PASS(self, diagnosis->facts.cores);
    PASS(self, diagnosis->facts.recorder_ns);
    PASS(self, diagnosis->facts.busiest_recorder_ns);
    PASS(self, diagnosis->facts.measures_recorder);
    PASS(self, diagnosis->facts.samples_machine);
    PASS(self, diagnosis->facts.has_bare_polls);
    PASS(self, diagnosis->facts.has_clock_offsets);
    PASS(self, diagnosis->facts.hides_dependences);
    PASS(self, diagnosis->facts.has_unordered_waits);
    PASS(self, diagnosis->facts.states_every_order);
    PASS(self, diagnosis->facts.records_threads);
    PASS(self, diagnosis->has_unreadable_events);
    PASS(self, diagnosis->is_recoverable);
}

void og_pool_diagnosis(const og_analysers *analysers, og_diagnosis *own)
{
    if (!analysers)
        return;
    og_bytes packed = {0};
    pass_diagnosis(&(packer){.out = &packed}, own);
    og_diagnosis_free(own);
    OG_GATHER(analysers, packed);
    packer reader = {.in = packed.items};
    bool is_recoverable = false;
    for (uint32_t i = 0; i < analysers->count; i++) {
        og_diagnosis part = {0};
        pass_diagnosis(&reader, &part);
        og_diagnosis_merge(own, &part);
        if (part.facts.producer)
            is_recoverable = part.is_recoverable;
        og_diagnosis_free(&part);
    }
    own->is_recoverable = is_recoverable;
    free(packed.items);
}

void og_add_pooled(const og_analysers *analysers, og_diagnosis *shared, og_diagnosis *own)
{
    og_pool_diagnosis(analysers, own);
    og_diagnosis_merge(shared, own);
    og_diagnosis_free(own);
}

static og_bytes pack_names(og_names *names)
{
    og_bytes packed = {0};
    packer writer = {.out = &packed};
    PASS(&writer, names->strings.starts.count);
    PASS(&writer, names->sites.count);
    if (names->strings.bytes.count)
        pass_bytes(&writer, names->strings.bytes.items, names->strings.bytes.count);
    OG_EACH (site, names->sites)
        PASS(&writer, *site);
    return packed;
}

static og_renumbering add_names(og_names *names, packer *reader)
{
    size_t strings = 0;
    size_t sites = 0;
    PASS(reader, strings);
    PASS(reader, sites);
    const og_renumbering numbers = {og_alloc(strings, sizeof(uint32_t)),
                                    og_alloc(sites, sizeof(uint32_t))};
    for (size_t i = 0; i < strings; i++) {
        const char *text = (const char *)reader->in;
        numbers.strings[i] = og_string_intern(names, text);
        reader->in += strlen(text) + 1;
    }
    for (size_t i = 0; i < sites; i++) {
        og_site site = {0};
        PASS(reader, site);
        uint32_t *const texts[] = {&site.label, &site.file, &site.function};
        for (size_t j = 0; j < OG_COUNT(texts); j++)
            if (*texts[j] != OG_NONE)
                *texts[j] = numbers.strings[*texts[j]];
        if (site.callers)
            site.callers = numbers.strings[site.callers - 1] + 1;
        numbers.sites[i] = og_site_intern(names, site);
    }
    return numbers;
}

og_renumbering og_pool_names(const og_analysers *analysers, og_names *names)
{
    og_bytes packed = pack_names(names);
    *names = (og_names){0};
    OG_GATHER(analysers, packed);
    packer reader = {.in = packed.items};
    og_renumbering own = {0};
    for (uint32_t i = 0; i < og_analyser_count(analysers); i++) {
        const og_renumbering numbers = add_names(names, &reader);
        if (i == og_own_number(analysers)) {
            own = numbers;
        } else {
            free(numbers.strings);
            free(numbers.sites);
        }
    }
    free(packed.items);
    return own;
}
