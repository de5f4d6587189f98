#include "input/helpers.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "input/recordings.h"
#include "journal/head.h"
#include "journal/record_format.h"
#include "otf2/anchor.h"

/* What a process's journal says of it, or else its archive. */
typedef struct {
    uint64_t folder, run, identity; /* hashes, which all include the run's folder; or 0 */
    bool is_plain, uses_mpi, has_ended;
    bool has_first_name; /* with its pid, which `record` would have replaced */
} process;

static uint64_t hash_identity(const process *self, uint64_t pid, uint64_t start_time)
{
    return start_time ? og_hash(og_hash(self->run, pid), start_time) | 1 : 0;
}

static void take_head(process *self, const og_journal_head *head)
{
    self->run = og_hash(self->folder, og_hash_text(head->run, false)) | 1;
    self->identity = hash_identity(self, head->pid, head->birth_time);
    self->is_plain = head->is_plain;
    self->uses_mpi = head->mpi_use == OG_MPI_STARTED;
    self->has_ended = head->ending != OG_NO_ENDING;
}

static uint64_t number_in(const og_strings *properties, const char *name)
{
    return strtoull(og_text_or(og_anchor_property(properties, name), ""), NULL, 10);
}

static void take_properties(process *self, const og_strings *properties)
{
    const char *run = og_anchor_property(properties, OG_RECORD_RUN_PROPERTY);
    if (!run)
        return;
    self->run = og_hash(self->folder, og_hash_text(run, false)) | 1;
    self->identity = hash_identity(self, number_in(properties, OG_RECORD_PROCESS_PROPERTY),
                                   number_in(properties, OG_RECORD_START_PROPERTY));
    self->is_plain = og_anchor_property(properties, OG_RECORD_PLAIN_PROPERTY);
    self->uses_mpi = og_anchor_property(properties, OG_RECORD_MPI_PROPERTY) ||
                     og_anchor_property(properties, OG_RECORD_RANK_PROPERTY);
    self->has_ended = !og_anchor_property(properties, OG_RECORD_STOP_PROPERTY);
}

static process look_at(const og_source *source)
{
    process self = {.folder = og_hash_run_folder(source)};
    char *folder = og_process_folder(source);
    self.has_first_name = og_mark_in_name(og_base_name(folder), OG_PID_MARK);
    free(folder);
    og_journal_head head;
    if (source->journal && og_read_head(source->journal, &head) == 0) {
        take_head(&self, &head);
    } else if (source->anchor && strcmp(og_base_name(source->anchor), OG_ANCHOR_FILE) == 0) {
        og_strings properties = og_read_anchor_properties(source->anchor);
        take_properties(&self, &properties);
        og_strings_free(&properties);
    }
    return self;
}

/* The first two hold both folders and runs. */
typedef struct {
    og_id_map with_mpi, with_runtime;
    og_id_map latest; /* by identity: the index of the process's best copy */
} census;

static bool has(const og_id_map *set, uint64_t hash)
{
    return og_id_map_get(set, hash) != OG_NONE;
}

static int lateness_of(const process *copy)
{
    return copy->has_first_name ? copy->has_ended : 2;
}

static census take_census(const process *all, uint32_t count)
{
    census self = {0};
    for (const process *each = all; each < all + count; each++) {
        if (each->uses_mpi) {
            og_id_map_add(&self.with_mpi, each->folder);
            og_id_map_add(&self.with_mpi, each->run);
        }
        if (each->run && !each->is_plain) {
            og_id_map_add(&self.with_runtime, each->folder);
            og_id_map_add(&self.with_runtime, each->run);
        }
    }
    for (int lateness = 2; lateness >= 0; lateness--)
        for (uint32_t i = 0; i < count; i++)
            if (all[i].identity && lateness_of(&all[i]) == lateness)
                og_id_map_intern(&self.latest, all[i].identity, i);
    return self;
}

static bool is_left_out(const census *found, const process *self, uint32_t index)
{
    if (!self->is_plain)
        return false;
    if (has(&found->with_mpi, self->run))
        return true;
    return self->has_first_name &&
           (has(&found->with_mpi, self->folder) ||
            (has(&found->with_runtime, self->folder) && !has(&found->with_runtime, self->run)) ||
            (self->identity && og_id_map_get(&found->latest, self->identity) != index));
}

void og_leave_out_helpers(og_sources *sources, size_t first)
{
    const uint32_t count = (uint32_t)(sources->count - first);
    if (count < 2)
        return;
    process *all = og_alloc(count, sizeof *all);
    for (uint32_t i = 0; i < count; i++)
        all[i] = look_at(&sources->items[first + i]);
    census found = take_census(all, count);
    og_sources last = {0};
    for (uint32_t i = 0; i < count; i++) {
        og_source *source = &sources->items[first + i];
        source->is_helper = all[i].is_plain && has(&found.with_runtime, all[i].run);
        if (is_left_out(&found, &all[i], i))
            og_source_free(source);
        else if (source->is_helper)
            OG_PUSH(last, *source);
        else
            continue;
        *source = (og_source){0};
    }
    og_close_gaps(sources, first);
    OG_EACH (source, last)
        OG_PUSH(*sources, *source);
    free(last.items);
    og_id_map_free(&found.with_mpi);
    og_id_map_free(&found.with_runtime);
    og_id_map_free(&found.latest);
    free(all);
}
