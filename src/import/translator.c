#include "import/translator.h"

void og_translator_init(og_translator *out, const og_archive *archive, const og_location *location,
                        og_bytes *output, og_diagnosis *diagnosis)
{
    *out = (og_translator){
        .archive = archive,
        .location = location,
        .diagnosis = diagnosis,
        .state = og_alloc(archive->producer->state_bytes, 1),
        .current = OG_NO_TASK,
        .thread = {.initial_task = OG_NO_TASK},
        .packer = {.output = output},
    };
}

static void pack_switch(og_translator *out, uint64_t time, uint64_t from, uint64_t to)
{
    og_pack_record(&out->packer, (og_record){time, from, to, .kind = OG_SWITCH}, NULL);
}

/* The event that triggers a buffer flush still has the time from before the flush. So the pause is
 * written only once a later time is seen. */
__attribute__((noinline)) void og_catch_up(og_translator *out)
{
    if (out->held.is_held)
        og_pack_held(out, out->held.kind, OG_NO_TASK);
    if (!out->flush_end || out->time < out->flush_end)
        return;
    if (out->current != OG_NO_TASK) {
        pack_switch(out, out->flush_begin, out->current, OG_NO_TASK);
        pack_switch(out, out->flush_end, OG_NO_TASK, out->current);
    }
    out->flush_end = 0;
}

void og_note_flush(og_translator *out, const og_event *flush)
{
    const uint64_t end = flush->fields[0];
    og_catch_up(out);
    out->flush_begin = flush->time;
    out->flush_end = 0;
    if (end > flush->time)
        out->flush_end = end;
}

void og_emit_at(og_translator *out, const og_site *site, og_record_kind kind, uint64_t task,
                uint64_t other, uint8_t detail)
{
    if (out->flush_end || out->held.is_held)
        og_catch_up(out);
    og_pack_record(&out->packer,
                   (og_record){out->time, task, other, .kind = kind, .detail = detail}, site);
}

void og_emit_payload(og_translator *out, og_record_kind kind, const void *payload, size_t size)
{
    og_pack_record(&out->packer, (og_record){0, out->current, size, payload, .kind = kind}, NULL);
}

void og_emit(og_translator *out, og_record_kind kind, uint64_t task, uint64_t other)
{
    og_emit_at(out, NULL, kind, task, other, 0);
}

void og_emit_mark(og_translator *out, const og_site *site, og_mark mark, uint64_t other)
{
    if (out->current != OG_NO_TASK)
        og_emit_at(out, site, OG_MARK, out->current, other, mark);
}

void og_switch_to(og_translator *out, uint64_t next)
{
    if (next != out->current)
        og_emit(out, OG_SWITCH, out->current, next);
    out->current = next;
}

void og_end_task(og_translator *out, uint64_t task, uint64_t next, bool is_cancelled)
{
    const uint8_t detail = is_cancelled * OG_IS_CANCELLED;
    if (task == out->current && next != task) {
        og_emit_at(out, NULL, OG_END, task, next, detail);
        out->current = next;
        return;
    }
    og_emit_at(out, NULL, OG_END, task, OG_NO_TASK, detail);
    if (next == task)
        next = OG_NO_TASK;
    og_switch_to(out, next);
}

void og_translator_finish(og_translator *out)
{
    og_catch_up(out);
    if (out->current != OG_NO_TASK)
        og_emit_at(out, NULL, OG_SWITCH, out->current, OG_NO_TASK,
                   out->archive->traits.lacks_teams * OG_MAY_MIGRATE_UNSEEN);
    if (out->archive->producer->free_state)
        out->archive->producer->free_state(out->state);
    free(out->state);
}
