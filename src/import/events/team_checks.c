#include "import/events/team_checks.h"

#include <inttypes.h>

static void check_team_size(og_team_checks *self, og_archive *archive, const og_location *location,
                            const og_record *record)
{
    const uint32_t number = og_id_map_number(&self->numbers, record->other);
    if (number >= self->sizes.count)
        OG_PUSH(self->sizes, (og_team_size){0});
    og_team_size *size = &self->sizes.items[number];
    const bool forks = record->task != OG_NO_TASK;
    const bool is_forked_again = forks && size->is_forked;
    size->members++;
    if (forks) {
        size->is_forked = true;
        size->requested = (uint32_t)record->task;
    }
    if (!is_forked_again && (!size->requested || size->members <= size->requested))
        return;
    archive->is_refused = true;
    og_diagnose(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " is in one of several teams that have the same name",
                location->id);
    og_set_cause(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                 "This tracer mixes up nested teams that start at the same time.");
    og_add_advice(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                  "trace with OMP_MAX_ACTIVE_LEVELS=1, or with Otter or Score-P");
}

static void refuse_obsolete_events(og_archive *archive, const og_location *location)
{
    archive->is_refused = true;
    og_diagnose(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " has the task events of OTF2 1.1, which name no team",
                location->id);
    og_add_advice(archive->diagnosis, OG_UNSUPPORTED_TRACE, "trace with Score-P 1.3 or later");
}

void og_check_team_record(og_team_checks *checks, og_archive *archive, const og_location *location,
                          const og_record *record)
{
    if (archive->is_refused)
        return;
    if (record->kind == OG_TEAM_SIZE)
        check_team_size(checks, archive, location, record);
    else
        refuse_obsolete_events(archive, location);
}

void og_team_checks_free(og_team_checks *checks)
{
    og_id_map_free(&checks->numbers);
    free(checks->sizes.items);
    *checks = (og_team_checks){0};
}
