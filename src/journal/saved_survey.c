/* The survey of a journal that has given up some of its entries, and so cannot be surveyed again.
 * The names of functions and variables are saved too: events refer to them by number, and another
 * machine may have other libraries. */
#include "journal/checkpoint.h"
#include "journal/survey.h"

#include <errno.h>

#define NAME "survey"

/* The samples own a loaded text. */
static const char *carry_borrowed(og_checkpoint *io, og_journal_samples *samples, const char *text)
{
    char *carried = og_carry_text(io, text);
    if (io->is_loaded)
        OG_PUSH(samples->module_texts, carried);
    return carried;
}

static void carry_line(og_checkpoint *io, og_journal_samples *samples, og_source_line *line)
{
    line->file = carry_borrowed(io, samples, line->file);
    OG_CARRY(io, line->line);
}

/* The files of samples stay whole. So they are surveyed again, for all that rests on addresses. */
static void carry_samples(og_checkpoint *io, og_survey *self, og_journal *journal)
{
    og_journal_samples *samples = &self->samples;
    og_call_tree *tree = &samples->tree;
    if (io->is_loaded) {
        og_survey_samples(samples, journal, self->end_time);
        OG_EACH (function, tree->names.functions)
            free(function->name);
    }
    OG_CARRY(io, samples->count);
    OG_CARRY(io, samples->cpu_ns);
    OG_CARRY(io, samples->recorder_ns);
    OG_CARRY(io, samples->busiest_recorder_ns);
    og_carry_id_map(io, &tree->node_numbers);
    OG_CARRY_EACH (io, node, tree->nodes) {
        OG_CARRY(io, node->context);
        OG_CARRY(io, node->caller);
    }
    OG_CARRY_EACH (io, context, tree->contexts) {
        OG_CARRY(io, context->parent);
        OG_CARRY(io, context->function);
        OG_CARRY(io, context->line);
    }
    OG_CARRY_EACH (io, context, samples->fork_contexts)
        OG_CARRY(io, *context);
    OG_CARRY_EACH (io, line, tree->lines)
        carry_line(io, samples, line);
    OG_CARRY_EACH (io, function, tree->names.functions) {
        function->name = og_carry_text(io, function->name);
        function->module = carry_borrowed(io, samples, function->module);
        carry_line(io, samples, &function->declaration);
    }
}

static void carry_mpi(og_checkpoint *io, og_survey *self)
{
    OG_CARRY(io, self->has_sizes);
    OG_CARRY(io, self->has_epochs);
    og_carry_id_map(io, &self->comm_numbers);
    OG_CARRY_EACH (io, comm, self->comms) {
        OG_CARRY(io, comm->key);
        OG_CARRY(io, comm->kind);
        OG_CARRY(io, comm->rank);
        OG_CARRY(io, comm->size);
        OG_CARRY(io, comm->number);
    }
    if (!self->stop_cause)
        return;
    og_carry_id_map(io, &self->completed_requests);
    og_carry_id_map(io, &self->title_numbers);
    OG_CARRY_EACH (io, title, self->titles) {
        OG_CARRY(io, title->origin);
        for (size_t i = 0; i < OG_MAX_COMM_NAME_BYTES; i++)
            OG_CARRY(io, title->name[i]);
    }
}

static void carry_joins(og_checkpoint *io, og_survey *self)
{
    og_carry_id_map(io, &self->joined_teams);
    uint64_t time = 0;
    for (size_t i = 0; i < self->joined_teams.count; i++) {
        time = og_carry_number(io, io->is_loaded ? 0 : og_get(&self->join_times, i), time);
        if (io->is_loaded)
            og_append(&self->join_times, time);
    }
}

static void carry_windows(og_checkpoint *io, og_journal_windows *self)
{
    OG_CARRY(io, self->is_windowed);
    OG_CARRY(io, self->ends_in_window);
    OG_CARRY_EACH (io, window, self->windows) {
        OG_CARRY(io, window->from);
        OG_CARRY(io, window->to);
    }
    og_carry_id_map(io, &self->teams);
    OG_CARRY_EACH (io, barrier, self->barriers) {
        OG_CARRY(io, barrier->team);
        OG_CARRY(io, barrier->number);
        OG_CARRY(io, barrier->site);
    }
    og_carry_id_map(io, &self->earlier_tasks);
    OG_CARRY_EACH (io, run, self->first_runs) {
        OG_CARRY(io, run->time);
        OG_CARRY(io, run->thread);
    }
    OG_CARRY_EACH (io, bits, self->has_run)
        og_carry_bytes(io, bits);
    og_carry_id_map(io, &self->untied_tasks);
    OG_CARRY_EACH (io, groups, self->untied_groups) {
        groups->open = (int64_t)og_carry_number(io, (uint64_t)groups->open, 0);
        OG_CARRY(io, groups->first_time);
        OG_CARRY(io, groups->starts_with_end);
    }
}

static void carry_survey(og_checkpoint *io, og_survey *self, og_journal *journal)
{
    OG_CARRY(io, self->start_time);
    OG_CARRY(io, self->end_time);
    OG_CARRY(io, self->last_entry_time);
    self->stop_cause = og_carry_text(io, self->stop_cause);
    og_carry_id_map(io, &self->locks);
    carry_joins(io, self);
    carry_mpi(io, self);
    carry_windows(io, &self->windows);
    OG_CARRY_EACH (io, group, self->bindings.groups) {
        OG_CARRY(io, group->first_core);
        OG_CARRY(io, group->last_core);
        OG_CARRY(io, group->cores);
        OG_CARRY(io, group->available);
        OG_CARRY(io, group->threads);
        OG_CARRY(io, group->preempted_ns);
    }
    og_carry_id_map(io, &self->variables.numbers);
    OG_CARRY_EACH (io, address, self->variables.addresses)
        OG_CARRY(io, address->name);
    OG_CARRY_EACH (io, name, self->variables.names)
        *name = og_carry_text(io, *name);
    carry_samples(io, self, journal);
}

int og_save_survey(og_survey *survey, og_journal *journal)
{
    og_checkpoint io = {0};
    carry_survey(&io, survey, journal);
    const int error = og_store_checkpoint(&io, journal, NAME);
    free(io.bytes.items);
    return error;
}

int og_load_survey(og_survey *survey, og_journal *journal)
{
    *survey = (og_survey){0};
    og_checkpoint io = {0};
    int error = og_load_checkpoint(&io, journal, NAME);
    if (!error)
        error = og_read_sites(journal);
    og_check_counts(journal);
    if (!error && journal->damage)
        error = journal->is_file_missing ? ENOENT : EBADMSG;
    if (!error)
        carry_survey(&io, survey, journal);
    free(io.bytes.items);
    return error;
}
