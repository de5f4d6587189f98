#include "journal/thread_writer.h"

void og_open_thread_writer(og_thread_writer *self, const og_journal *journal,
                           const og_survey *survey, uint32_t thread)
{
    *self = (og_thread_writer){
        .journal = journal,
        .survey = survey,
        .thread = thread,
        .in = og_read_entries(journal, thread, survey->last_entry_time),
        .cutter = og_open_cutter(journal, &survey->windows, thread),
        .entry_time = survey->start_time,
        .time = survey->start_time,
        .max_time = UINT64_MAX,
        .returns_to = OG_NO_TASK,
    };
    if (self->in.error || !og_next_cut_entry(&self->cutter, &self->in, &self->next))
        self->next.kind = OG_ENTRY_NONE;
    og_open_samples(&self->samples, &survey->samples, thread);
}

void og_close_thread_writer(og_thread_writer *self)
{
    og_close_samples(&self->samples);
    og_close_cutter(&self->cutter);
    og_close_entries(&self->in);
    OG_FREE(self->events.bytes.items, self->frames.items, self->acquisitions.items,
            self->awaited.items);
    og_id_map_free(&self->held_locks);
}

static void carry_entry(og_checkpoint *io, og_entry *entry)
{
    OG_CARRY(io, entry->kind);
    OG_CARRY(io, entry->time);
    OG_CARRY(io, entry->is_outside);
    for (size_t i = 0; i < OG_MAX_ENTRY_FIELDS; i++)
        OG_CARRY(io, entry->fields[i]);
}

static void carry_cutter(og_checkpoint *io, og_cutter *self)
{
    OG_CARRY_EACH (io, entry, self->ready)
        carry_entry(io, entry);
    OG_CARRY(io, self->next_ready);
    OG_CARRY(io, self->generation);
    OG_CARRY(io, self->window);
    OG_CARRY(io, self->time);
    OG_CARRY(io, self->is_outside);
    OG_CARRY(io, self->is_unwound);
    OG_CARRY(io, self->is_exhausted);
    OG_CARRY(io, self->has_begun);
    OG_CARRY(io, self->skips_team);
    OG_CARRY(io, self->skips_clauses);
    OG_CARRY(io, self->current);
    OG_CARRY(io, self->skipped_operations);
    OG_CARRY_EACH (io, frame, self->frames) {
        OG_CARRY(io, frame->task);
        OG_CARRY(io, frame->team);
        OG_CARRY(io, frame->barriers);
        OG_CARRY(io, frame->suspended);
        OG_CARRY(io, frame->window);
        OG_CARRY(io, frame->site);
        OG_CARRY(io, frame->is_team);
        OG_CARRY(io, frame->is_master);
    }
    OG_CARRY_EACH (io, task, self->suspended)
        OG_CARRY(io, *task);
    OG_CARRY_EACH (io, lock, self->held_locks)
        OG_CARRY(io, *lock);
    og_carry_id_map(io, &self->created);
}

static void carry_position(og_checkpoint *io, og_thread_writer *self)
{
    const uint64_t offset = og_carry_number(io, og_offset_of_next_entry(&self->in), 0);
    OG_CARRY(io, self->in.time);
    carry_cutter(io, &self->cutter);
    carry_entry(io, &self->next);
    OG_CARRY(io, self->entry_time);
    OG_CARRY(io, self->events.time);
    og_carry_bytes(io, &self->events.bytes);
    if (!io->is_loaded)
        return;
    self->in.offset = offset;
    self->in.at = self->in.end = self->in.buffer;
    while (self->samples.has_sample && self->samples.time <= self->entry_time)
        og_next_sample(&self->samples);
}

void og_carry_thread_writer(og_checkpoint *io, og_thread_writer *self)
{
    carry_position(io, self);
    OG_CARRY(io, self->generation);
    OG_CARRY(io, self->time);
    OG_CARRY_EACH (io, frame, self->frames) {
        OG_CARRY(io, frame->site);
        OG_CARRY(io, frame->is_team);
        OG_CARRY(io, frame->is_hidden);
        OG_CARRY(io, frame->interrupted);
        OG_CARRY(io, frame->object);
    }
    OG_CARRY(io, self->max_time);
    OG_CARRY(io, self->current);
    OG_CARRY(io, self->returns_to);
    OG_CARRY(io, self->has_just_completed);
    OG_CARRY(io, self->has_begun);
    OG_CARRY(io, self->has_ended);
    OG_CARRY(io, self->is_paused);
    OG_CARRY(io, self->pthread);
    carry_entry(io, &self->fork);
    for (size_t i = 0; i < OG_METRIC_COUNT; i++)
        OG_CARRY(io, self->metrics[i]);
    OG_CARRY(io, self->idle_ns);
    OG_CARRY(io, self->handing_out_ns);
    og_carry_id_map(io, &self->held_locks);
    OG_CARRY_EACH (io, acquisition, self->acquisitions) {
        OG_CARRY(io, acquisition->number);
        OG_CARRY(io, acquisition->is_of_pthreads);
    }
    OG_CARRY_EACH (io, entry, self->awaited)
        carry_entry(io, entry);
    OG_CARRY(io, self->sent);
    OG_CARRY(io, self->received);
    OG_CARRY(io, self->skipped);
}
