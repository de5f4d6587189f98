#include "import/tracers/otter.h"

#include <inttypes.h>
#include <string.h>

const og_wanted_attribute otter_attributes[OTTER_ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(slot, name, is_string) [slot] = {name, is_string},
#define WORD(...)
#include "import/tracers/otter.inc"
};

static const char *const spellings[WORD_COUNT] = {
#define ATTRIBUTE(...)
#define WORD(word, text) [word] = (text),
#include "import/tracers/otter.inc"
};

void otter_prepare(og_archive *archive)
{
    otter_shared *shared = og_alloc(1, sizeof *shared);
    shared->words = og_alloc(archive->definitions->strings.starts.count, sizeof *shared->words);
    shared->has_sync_modes =
        og_has_attribute(archive->definitions, otter_attributes[OTTER_SYNC_MODE].name);
    archive->shared = shared;
}

void otter_release(og_archive *archive)
{
    otter_shared *shared = archive->shared;
    for (size_t cpu = 0; cpu < OTTER_MAX_CPUS; cpu++)
        archive->diagnosis->facts.cores += shared->is_cpu_used[cpu];
    free((void *)shared->words);
    og_id_map_free(&shared->phase_names);
    free(shared);
}

bool otter_wrote(const og_definitions *definitions)
{
    return og_property(definitions, "OTTER::EVENT_MODEL") ||
           (og_has_attribute(definitions, otter_attributes[OTTER_ENCOUNTERING_TASK].name) &&
            og_has_attribute(definitions, otter_attributes[OTTER_EVENT_TYPE].name));
}

bool otter_process_is(const og_definitions *definitions, const char *name)
{
    OG_EACH (group, definitions->location_groups)
        if (strcmp(og_defined_string(definitions, group->name), name) == 0)
            return true;
    return false;
}

otter_word otter_look_up_word(const og_archive *archive, uint32_t string)
{
    const otter_shared *shared = archive->shared;
    const char *text = og_string_at(&archive->definitions->strings, string);
    uint8_t word = WORD_COUNT - 1;
    while (word > WORD_UNKNOWN && strcmp(text, spellings[word]) != 0)
        word--;
    shared->words[string] = word;
    return word;
}

void otter_report_unknown(const og_translator *out, const og_event *event,
                          otter_attribute attribute)
{
    const og_wanted_attribute *wanted = &otter_attributes[attribute];
    const uint64_t location = out->location->id;
    if (!og_event_has(event, attribute))
        og_diagnose(out->diagnosis, OG_UNKNOWN_MEANING, "location %" PRIu64 ": %s cannot be read",
                    location, wanted->name);
    else if (wanted->is_string)
        og_diagnose(
            out->diagnosis, OG_UNKNOWN_MEANING, "location %" PRIu64 ": %s is \"%.60s\"", location,
            wanted->name,
            og_string_at(&out->archive->definitions->strings, otter_string(event, attribute)));
    else
        og_diagnose(out->diagnosis, OG_UNKNOWN_MEANING, "location %" PRIu64 ": %s is %" PRIu64,
                    location, wanted->name, otter_number(event, attribute));
}

og_wait_kind otter_taskwait_kind(const og_translator *out, const og_event *event)
{
    static const og_wait_kind modes[] = {OG_WAIT_CHILDREN, OG_WAIT_DESCENDANTS, OG_WAIT_YIELD};
    /* sync_mode replaces sync_descendant_tasks, which has only its first two values. */
    otter_attribute attribute = OTTER_SYNCS_DESCENDANTS;
    uint64_t known_modes = 2;
    if (og_event_has(event, OTTER_SYNC_MODE) ||
        (event->has_unreadable_attribute && otter_has_sync_modes(out->archive))) {
        attribute = OTTER_SYNC_MODE;
        known_modes = OG_COUNT(modes);
    }
    const bool is_unreadable = event->has_unreadable_attribute && !og_event_has(event, attribute);
    if (!is_unreadable && otter_number(event, attribute) < known_modes)
        return modes[otter_number(event, attribute)];
    otter_report_unknown(out, event, attribute);
    return OG_WAIT_UNKNOWN;
}

og_site otter_site(const og_event *event, uint32_t label)
{
    otter_attribute file = OTTER_INIT_FILE;
    while (file < OTTER_FILE_NAME && !og_event_has(event, file))
        file += OTTER_SOURCE_FILE - OTTER_INIT_FILE;
    return (og_site){label, otter_string(event, file), otter_string(event, file + 1),
                     .line = (uint32_t)otter_number(event, file + 2)};
}
