#include "journal/survey.h"

#include "base/text.h"
#include "base/threads.h"

#include <errno.h>
#include <stdatomic.h>

/* What the pass over one thread finds. */
typedef struct {
    uint64_t made;        /* its last generation of tasks */
    _Atomic uint64_t run; /* the greatest of those that any thread has switched to */
    uint64_t time;        /* of its last entry */
    bool is_inside, is_damaged;
    uint32_t entered;
    int error;
    /* The survey takes the threads in order, so all but the first keep their entries for it. */
    OG_ARRAY(og_entry) notes;
} thread_pass;

/* Where the threads are after their last entries. */
typedef struct {
    bool is_inside;          /* some thread is in a team that it started, or in a task */
    og_indices entered_last; /* the sites of the waits that they have just begun */
    uint64_t whole_until;    /* the time from which a damaged file lacks entries, or UINT64_MAX */
    thread_pass *by_thread;
    bool may_grow;
} final_state;

static void add_comm(og_survey *self, const uint64_t *fields)
{
    if (fields[2] < OG_COMM_KIND_COUNT && og_id_map_add(&self->comm_numbers, fields[0]))
        OG_PUSH(self->comms,
                (og_journal_comm){fields[1], (og_comm_kind)fields[2], (uint32_t)fields[3],
                                  (uint32_t)fields[4], fields[0]});
}

/* The entry that defines the comm may be in a later thread's file. */
static void add_to_title(og_survey *self, const og_entry *entry)
{
    const uint32_t number = og_id_map_number(&self->title_numbers, entry->fields[0]);
    if (number == self->titles.count)
        OG_PUSH(self->titles, (og_comm_title){OG_NONE, ""});
    og_comm_title *title = &self->titles.items[number];
    if (entry->kind == OG_ENTRY_COMM_ORIGIN) {
        title->origin = (uint32_t)entry->fields[1];
        return;
    }
    uint64_t at = entry->fields[1];
    for (size_t word = 2; word < OG_MAX_ENTRY_FIELDS; word++)
        for (size_t i = 0; i < OG_BYTES_IN_NAME_WORD && at < OG_MAX_COMM_NAME_BYTES; i++)
            title->name[at++] = (char)(entry->fields[word] >> 8 * i);
}

static void count_generations(thread_pass *by_thread, const og_journal *journal, uint64_t *made,
                              uint32_t thread, const og_entry *entry)
{
    if (entry->kind == OG_ENTRY_CREATE || entry->kind == OG_ENTRY_CREATE_FOR ||
        entry->kind == OG_ENTRY_MASTER_BEGIN || entry->kind == OG_ENTRY_WORKER_BEGIN)
        ++*made;
    if (entry->kind != OG_ENTRY_SWITCH || entry->fields[0] >= journal->thread_count ||
        entry->fields[1] & OG_UNRECORDED_TASK ||
        (entry->fields[0] == thread && entry->fields[1] <= *made))
        return;
    _Atomic uint64_t *run = &by_thread[entry->fields[0]].run;
    for (uint64_t known = *run; known < entry->fields[1];)
        atomic_compare_exchange_weak(run, &known, entry->fields[1]);
}

/* The earliest end of a file that lacks the creation of a task which has run, or UINT64_MAX. */
static uint64_t find_early_end(const og_journal *journal, const thread_pass *by_thread)
{
    uint64_t time = UINT64_MAX;
    for (const thread_pass *each = by_thread; each < by_thread + journal->thread_count; each++)
        if (each->run > each->made && each->time)
            time = OG_MIN(time, each->time);
    return time;
}

static void take_note(og_survey *self, const og_journal *journal, uint32_t thread,
                      const og_entry *entry)
{
    if (entry->kind == OG_ENTRY_LOCK_WAIT || entry->kind == OG_ENTRY_WAIT) {
        og_id_map_number(&self->locks, entry->fields[1]);
    } else if (entry->kind == OG_ENTRY_RELEASE) {
        og_id_map_number(&self->locks, entry->fields[0]);
    } else if (entry->kind == OG_ENTRY_CLAUSE) {
        og_note_clause(&self->variables, journal, entry->fields[1]);
    } else if (entry->kind == OG_ENTRY_COMM) {
        add_comm(self, entry->fields);
    } else if (entry->kind == OG_ENTRY_COMM_ORIGIN || entry->kind == OG_ENTRY_COMM_NAME) {
        add_to_title(self, entry);
    } else if (entry->kind == OG_ENTRY_RECEIVE || entry->kind == OG_ENTRY_COLLECTIVE) {
        og_id_map_intern(&self->completed_requests, entry->fields[1], 0);
    } else if (entry->kind == OG_ENTRY_EPOCH) {
        self->has_epochs = true;
    } else if (entry->kind == OG_ENTRY_SIZES) {
        self->has_sizes = true;
    } else if (entry->kind == OG_ENTRY_CANCEL) {
        og_id_map_intern(&self->completed_requests, entry->fields[0], 0);
    } else if (entry->kind == OG_ENTRY_BINDING || entry->kind == OG_ENTRY_PREEMPTED) {
        og_note_binding(&self->bindings, thread, entry);
    } else if (entry->kind == OG_ENTRY_JOIN &&
               og_id_map_add(&self->joined_teams, entry->fields[0])) {
        og_append(&self->join_times, entry->time);
    }
}

/* Whether take_note may learn something from the entry. `seen` is the thread's. */
static OG_INLINE bool is_notable(og_id_map *seen, const og_journal *journal, const og_entry *entry)
{
    switch (entry->kind) {
    case OG_ENTRY_LOCK_WAIT:
    case OG_ENTRY_WAIT:
        return og_id_map_add(seen, entry->fields[1]);
    case OG_ENTRY_RELEASE:
        return og_id_map_add(seen, entry->fields[0]);
    case OG_ENTRY_CLAUSE:
        return og_module_with_variable(journal, entry->fields[1]) &&
               og_id_map_add(seen, ~entry->fields[1]);
    case OG_ENTRY_EPOCH:
    case OG_ENTRY_SIZES:
        return og_id_map_add(seen, og_hash(0, entry->kind));
    case OG_ENTRY_RECEIVE:
    case OG_ENTRY_COLLECTIVE:
        return entry->fields[1];
    case OG_ENTRY_COMM:
    case OG_ENTRY_COMM_ORIGIN:
    case OG_ENTRY_COMM_NAME:
    case OG_ENTRY_CANCEL:
    case OG_ENTRY_BINDING:
    case OG_ENTRY_PREEMPTED:
    case OG_ENTRY_JOIN:
        return true;
    default:
        return false;
    }
}

static void keep_note(thread_pass *pass, const og_entry *entry)
{
    if (entry->kind == OG_ENTRY_PREEMPTED && pass->notes.count &&
        OG_LAST(pass->notes).kind == OG_ENTRY_PREEMPTED)
        OG_LAST(pass->notes).fields[0] += entry->fields[0];
    else
        OG_PUSH(pass->notes, *entry);
}

typedef struct {
    og_survey *survey;
    const og_journal *journal;
    uint64_t max_time;
    const final_state *final;
} shared_work;

static void survey_thread(void *data, size_t index)
{
    const shared_work *work = data;
    const og_journal *journal = work->journal;
    const uint32_t thread = (uint32_t)index;
    thread_pass *pass = &work->final->by_thread[thread];
    og_entry_reader in = og_read_entries(journal, thread, work->max_time);
    og_id_map seen = {0};
    uint64_t open_teams = 0;
    uint64_t made = 0;
    bool is_in_task = false;
    uint32_t entered = OG_NONE;
    for (og_entry entry = {0}; og_next_entry(&in, &entry);) {
        count_generations(work->final->by_thread, journal, &made, thread, &entry);
        if (entry.kind == OG_ENTRY_ENTER)
            entered = (uint32_t)entry.fields[0];
        else if (entry.kind == OG_ENTRY_LEAVE)
            entered = OG_NONE;
        else if (entry.kind == OG_ENTRY_SWITCH && !open_teams)
            is_in_task = entry.fields[1] != 0;
        else if (entry.kind == OG_ENTRY_FORK)
            open_teams++;
        if ((entry.kind == OG_ENTRY_JOIN && !open_teams) || !is_notable(&seen, journal, &entry))
            continue;
        open_teams -= entry.kind == OG_ENTRY_JOIN;
        if (thread)
            keep_note(pass, &entry);
        else
            take_note(work->survey, journal, thread, &entry);
    }
    og_id_map_free(&seen);
    pass->made = made;
    pass->time = in.time;
    pass->is_inside = open_teams || is_in_task;
    pass->entered = entered;
    pass->is_damaged = !og_ends_properly(journal, &in, work->final->may_grow);
    pass->error = og_close_entries(&in);
}

static void take_pass(og_survey *self, og_journal *journal, uint32_t thread, final_state *final)
{
    const thread_pass *pass = &final->by_thread[thread];
    OG_EACH (entry, pass->notes)
        take_note(self, journal, thread, entry);
    free(pass->notes.items);
    self->end_time = OG_MAX(self->end_time, pass->time);
    final->is_inside |= pass->is_inside;
    if (pass->entered != OG_NONE)
        OG_PUSH(final->entered_last, pass->entered);
    if (!pass->is_damaged)
        return;
    og_note_damage(journal, false, OG_JOURNAL_FOLDER "/%u is cut short, or has a hole", thread);
    /* A file with no entry at all would leave nothing of the others. */
    if (pass->time)
        final->whole_until = OG_MIN(final->whole_until, pass->time);
}

static int survey_threads(og_survey *self, og_journal *journal, uint64_t max_time,
                          final_state *final)
{
    int error = 0;
    *self = (og_survey){
        .end_time = OG_MAX(journal->head.start_time, OG_MIN(journal->head.end_time, max_time))};
    final->is_inside = false;
    memset(final->by_thread, 0, journal->thread_count * sizeof *final->by_thread);
    final->entered_last.count = 0;
    og_parallel_for(journal->thread_count, OG_MAX_JOURNAL_READERS, survey_thread,
                    &(shared_work){self, journal, max_time, final});
    for (uint32_t thread = 0; thread < journal->thread_count; thread++) {
        take_pass(self, journal, thread, final);
        error = error ? error : final->by_thread[thread].error;
    }
    return error;
}

/* NULL if a process may properly end where it is. */
static const char *name_what_is_open(const og_journal *journal, const final_state *final)
{
    OG_EACH (site, final->entered_last)
        if (*site < journal->sites.count && journal->sites.items[*site].kind == OG_SITE_MPI)
            return "an MPI call";
    if (final->is_inside)
        return "a parallel region or a task";
    return NULL;
}

static char *describe_stop(const og_journal *journal, bool is_running, const char *open)
{
    const og_journal_head *head = &journal->head;
    const int cause = (int)head->cause;
    if (journal->damage)
        return og_copy("is known only as far as its journal is whole");
    if (head->ending == OG_LIMIT_REACHED)
        return og_copy("ran on after its recording had reached its limit");
    if (head->ending == OG_WRITING_FAILED)
        return og_format("ran on after its recording had ended (%s)", strerror(cause));
    if (head->ending == OG_RUNTIME_PAUSED)
        return og_copy(
            "ran on after a hard pause, which ends OMPT unless record starts the program");
    if (head->ending == OG_SIGNALLED || (head->ending == OG_DISMISSED && open))
        return og_format(OG_CAUSE_SIGNAL "%d (%s)", cause, strsignal(cause));
    if (head->ending == OG_NO_ENDING && is_running)
        return og_copy(OG_CAUSE_RUNNING);
    if (head->ending == OG_NO_ENDING)
        return og_copy(OG_CAUSE_UNSEEN ", some time after its last event");
    if (!open)
        return NULL;
    if (head->ending == OG_REPLACED)
        return og_format("called exec inside %s", open);
    return og_format(OG_CAUSE_EXIT "%s", open);
}

/* The head's counts are lower bounds on what the recorder has written. */
void og_check_counts(og_journal *journal)
{
    const og_journal_head *head = &journal->head;
    if (journal->thread_bytes < head->thread_bytes)
        og_note_damage(journal, false,
                       OG_JOURNAL_FOLDER "/ has %s of the %s bytes that its threads wrote",
                       og_grouped(journal->thread_bytes).text, og_grouped(head->thread_bytes).text);
    if (journal->sites.count < head->site_count)
        og_note_damage(journal, false, OG_JOURNAL_FOLDER "/" OG_JOURNAL_SITES_FILE " is cut short");
    if (journal->lacks_extents)
        og_note_damage(journal, false,
                       OG_JOURNAL_FOLDER "/" OG_JOURNAL_EXTENTS_FILE " is missing or cut short");
    if (journal->lacks_thread && !og_has_counts(head) && head->ending == OG_EXITED)
        og_note_damage(journal, true, OG_JOURNAL_FOLDER "/ lacks the file of a thread");
}

/* A process that stops in a pause has its windows whole. */
static int narrow_to_windows(og_survey *self, const og_journal *journal)
{
    const og_journal_windows *all = &self->windows;
    const int error = og_find_windows(&self->windows, journal, self->end_time);
    if (!all->is_windowed)
        return error;
    self->end_time = self->start_time;
    if (all->windows.count) {
        self->start_time = all->windows.items[0].from;
        self->end_time = OG_LAST(all->windows).to - all->ends_in_window;
    }
    for (size_t i = 0; i < self->join_times.count; i++) {
        const uint64_t time = og_get(&self->join_times, i);
        const size_t next = og_window_from(all, time);
        og_set(&self->join_times, i,
               next < all->windows.count ? OG_MAX(time, all->windows.items[next].from)
                                         : self->end_time);
    }
    return error;
}

/* Whether the journal has all that was to be recorded, however the process has gone on. */
static bool has_all_windows(const og_survey *self, const og_journal *journal, og_liveness state)
{
    const og_journal_head *head = &journal->head;
    const bool has_run_on = state != OG_HAS_ENDED || head->ending == OG_LIMIT_REACHED ||
                            head->ending == OG_WRITING_FAILED || head->ending == OG_RUNTIME_PAUSED;
    return self->windows.is_windowed && !self->windows.ends_in_window && !journal->damage &&
           (!has_run_on || (head->window_to && head->window_to <= self->last_entry_time));
}

/* All threads are cut at one time, so that no task runs whose creation is lost. */
int og_survey_journal(og_survey *survey, og_journal *journal, og_liveness state)
{
    const og_journal_head *head = &journal->head;
    uint64_t max_time = UINT64_MAX;
    if (head->ending == OG_WRITING_FAILED || head->ending == OG_RUNTIME_PAUSED ||
        head->ending == OG_LIMIT_REACHED || head->ending == OG_OUTLIVED)
        max_time = head->end_time;
    final_state final = {.whole_until = UINT64_MAX,
                         .by_thread = og_alloc(journal->thread_count, sizeof *final.by_thread),
                         .may_grow = state != OG_HAS_ENDED};
    int error = survey_threads(survey, journal, max_time, &final);
    /* The files of a running process have grown while they were read. */
    if (!error && (state == OG_RUNS || (state == OG_MAY_RUN &&
                                        find_early_end(journal, final.by_thread) != UINT64_MAX))) {
        max_time = survey->end_time;
        og_survey_free(survey);
        error = survey_threads(survey, journal, max_time, &final);
    }
    const uint64_t early_end = find_early_end(journal, final.by_thread);
    if (early_end != UINT64_MAX && head->ending == OG_NO_ENDING && state != OG_RUNS) {
        og_note_damage(journal, false,
                       "the files in " OG_JOURNAL_FOLDER "/ end at different times, as in a copy "
                       "that was made while the job ran");
        final.whole_until = OG_MIN(final.whole_until, early_end);
    }
    if (!error && final.whole_until != UINT64_MAX) {
        og_survey_free(survey);
        error = survey_threads(survey, journal, final.whole_until, &final);
    }
    free(final.by_thread);
    if (!error)
        error = og_read_sites(journal);
    og_check_counts(journal);
    if (head->ending == OG_NO_ENDING && !journal->damage && head->entry_time <= survey->end_time)
        survey->end_time = OG_MAX(survey->end_time, head->alive_time);
    survey->start_time = head->start_time;
    survey->last_entry_time = survey->end_time;
    if (!error)
        error = narrow_to_windows(survey, journal);
    og_name_variables(&survey->variables, journal);
    if (!error)
        og_survey_samples(&survey->samples, journal, survey->end_time);
    char *stop = describe_stop(journal, state == OG_RUNS, name_what_is_open(journal, &final));
    free(final.entered_last.items);
    if (stop && !has_all_windows(survey, journal, state))
        survey->stop_cause = og_format("%s %s", head->program, stop);
    free(stop);
    return error;
}

uint64_t og_join_time_of(const og_survey *survey, uint64_t team)
{
    const uint32_t number = og_id_map_get(&survey->joined_teams, team);
    return number == OG_NONE ? UINT64_MAX : og_get(&survey->join_times, number);
}

void og_survey_free(og_survey *survey)
{
    free(survey->stop_cause);
    og_id_map_free(&survey->locks);
    og_id_map_free(&survey->joined_teams);
    og_column_free(&survey->join_times);
    og_id_map_free(&survey->comm_numbers);
    og_id_map_free(&survey->completed_requests);
    og_id_map_free(&survey->title_numbers);
    OG_FREE(survey->comms.items, survey->titles.items);
    og_journal_windows_free(&survey->windows);
    og_bindings_free(&survey->bindings);
    og_variables_free(&survey->variables);
    og_journal_samples_free(&survey->samples);
    *survey = (og_survey){0};
}
