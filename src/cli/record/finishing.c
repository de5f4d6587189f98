#include "cli/record/finishing.h"

#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "cli/cli.h"
#include "input/recordings.h"
#include "journal/environment.h"
#include "journal/head.h"
#include "journal/record_format.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

/* Only the first few problems are told. */
static bool may_tell(void)
{
    static size_t told;
    return told++ < OG_MAX_FAILURES_SHOWN;
}

/* Returns whether the property exists. */
static bool tell_property(const og_strings *properties, const char *name, const char *cure)
{
    const char *text = og_anchor_property(properties, name);
    if (text && may_tell())
        og_trouble("%s%s", text, cure);
    return text;
}

static void tell_of_failure(const char *folder, int error, bool is_unwritable)
{
    if (error == EBUSY)
        og_trouble("the process of %s is still running; its trace can be read at any time", folder);
    else if (is_unwritable)
        og_trouble("cannot write the archive into %s: %s; its journal is kept, and every command "
                   "reads that",
                   folder, strerror(error));
    else
        og_trouble("cannot finish %s: %s; it is kept, and otter-graph validate says more", folder,
                   og_describe_failure(error));
}

/* If it fails, it tells the user why. */
static bool finish_process(const char *folder)
{
    char *place = NULL;
    const int error = og_finish_journal(folder, OG_FINISH_IN_PLACE, &place);
    if (error && may_tell())
        tell_of_failure(folder, error, place);
    free(place);
    if (error)
        return false;
    og_strings properties = og_properties_of_recording(folder);
    tell_property(&properties, OG_RECORD_MISSING_MODULE_PROPERTY,
                  "; the journal is kept, and gives the source lines once that is back");
    og_strings_free(&properties);
    return true;
}

og_exit og_finish_recording(const char *folder)
{
    /* The recorder starts this from a program that may ignore its children. */
    (void)signal(SIGCHLD, SIG_DFL);
    og_sources sources = og_list_sources(folder);
    og_exit status = OG_EXIT_DONE;
    if (!sources.count)
        status = og_trouble("%s holds no recording", folder);
    og_finish_recordings_together(&sources, 0, OG_FINISH_IN_PLACE);
    OG_EACH (source, sources)
        if (source->journal && !finish_process(source->journal))
            status = OG_EXIT_TROUBLE;
    og_sources_free(&sources);
    return status;
}

/* Returns whether the recording has a proper end. */
static bool tell_of_losses(const char *folder)
{
    og_strings properties = og_properties_of_recording(folder);
    tell_property(&properties, OG_RECORD_GAP_PROPERTY, "");
    const bool is_cut =
        tell_property(&properties, OG_RECORD_LIMIT_PROPERTY,
                      ", so the recording ended early; --max-size sets the limit") ||
        tell_property(&properties, OG_RECORD_STOP_PROPERTY, "");
    og_strings_free(&properties);
    return !is_cut;
}

bool og_uses_mpi(const og_strings *journals)
{
    og_journal_head head;
    OG_EACH (folder, *journals)
        if (og_read_head(*folder, &head) == 0 && head.mpi_use == OG_MPI_STARTED)
            return true;
    return false;
}

/* What is to be done with the folders of a run. The lists borrow them. */
typedef struct {
    og_strings to_finish;
    const char *first_with_runtime;     /* that has used OpenMP or MPI */
    size_t outliving, removed, outside; /* the last have missed their window */
    bool has_window;
    uint64_t world_size;
    char first_outliving[sizeof((og_journal_head *)NULL)->program];
} plan;

static void add_to_plan(plan *self, char *folder, bool uses_mpi)
{
    og_journal_head head;
    if (og_read_head(folder, &head) != 0) {
        /* Another command may have finished it already. */
        if (og_may_exist(folder))
            OG_PUSH(self->to_finish, folder);
        else
            self->removed++;
        return;
    }
    self->world_size = OG_MAX(self->world_size, head.world_size);
    const bool runs = og_find_liveness(folder, &head) == OG_RUNS;
    const bool is_unwanted = head.ending == OG_HANDED_OVER || (uses_mpi && head.is_plain);
    const bool is_outside = !runs && og_misses_window(&head);
    self->outside += !is_unwanted && is_outside;
    self->has_window |= !is_unwanted && !is_outside;
    /* A job needs all its ranks. */
    if (is_unwanted || (is_outside && head.mpi_use != OG_MPI_STARTED)) {
        if (!runs)
            og_discard_recording(folder);
    } else if (runs && head.ending == OG_OUTLIVED) {
        if (!self->outliving++)
            memcpy(self->first_outliving, head.program, sizeof head.program);
    } else {
        OG_PUSH(self->to_finish, folder);
        if (!head.is_plain && !self->first_with_runtime)
            self->first_with_runtime = folder;
    }
}

static void tell_of_outliving(const plan *self)
{
    if (self->outliving == 1)
        og_trouble("%s runs on; its trace ends with the command, which did not wait for it",
                   self->first_outliving);
    else if (self->outliving)
        og_trouble("%s processes run on, such as %s; their traces end with the command, which did "
                   "not wait for them",
                   og_grouped(self->outliving).text, self->first_outliving);
}

/* Numbers the folders of each name: cc1, cc1.2 and so on. */
typedef struct {
    og_id_map names;
    og_indices last_numbers;
} numbering;

/* mkdir claims a name, and rename then replaces the empty folder. */
static void rename_to_next_free(numbering *self, const char *folder, const char *stem)
{
    const uint32_t name = og_id_map_number(&self->names, og_hash_text(stem, false));
    if (name == self->last_numbers.count)
        OG_PUSH(self->last_numbers, 0);
    for (int error = EEXIST; error == EEXIST;) {
        const uint32_t number = ++self->last_numbers.items[name];
        char *path = number == 1 ? og_copy(stem) : og_format("%s.%u", stem, number);
        error = mkdir(path, 0777) == 0 ? 0 : errno;
        if (!error && rename(folder, path) != 0)
            rmdir(path);
        free(path);
    }
}

static void name_plain_process(numbering *self, const char *folder)
{
    og_strings properties = og_properties_of_recording(folder);
    const char *mark = og_mark_in_name(og_base_name(folder), OG_PID_MARK);
    const char *rank = og_launcher_rank();
    if (og_anchor_property(&properties, OG_RECORD_PLAIN_PROPERTY) && mark) {
        char *stem = og_format("%.*s%s%.15s", (int)(mark - folder), folder,
                               rank ? OG_RANK_MARK : "", og_text_or(rank, ""));
        rename_to_next_free(self, folder, stem);
        free(stem);
    }
    og_strings_free(&properties);
}

og_finished_run og_finish_run(const og_strings *journals, bool uses_mpi, og_losses losses)
{
    plan self = {0};
    OG_EACH (folder, *journals)
        add_to_plan(&self, *folder, uses_mpi);
    og_finished_run run = {self.to_finish.count + self.outliving, true, self.removed,
                           self.world_size, self.outside && !self.has_window};
    if (losses.count && self.to_finish.count)
        og_note_lost_processes(og_text_or(self.first_with_runtime, self.to_finish.items[0]),
                               losses.count, losses.beyond_limit);
    og_finish_together(&self.to_finish, OG_FINISH_IN_PLACE);
    numbering names = {0};
    OG_EACH (folder, self.to_finish) {
        if (!finish_process(*folder) || !tell_of_losses(*folder))
            run.is_whole = false;
        name_plain_process(&names, *folder);
    }
    tell_of_outliving(&self);
    og_id_map_free(&names.names);
    OG_FREE(names.last_numbers.items, self.to_finish.items);
    return run;
}
