#include "journal/samples.h"

#include "base/io/files.h"
#include "base/text.h"

#include <limits.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 64 * 1024,
    MAX_RECORD_BYTES = 2 * PATH_MAX,
    MOMENT_BITS = 16, /* 65 microseconds */
    MAX_SEARCHED_MOMENTS = 64
};

_Static_assert((5 + 2 * OG_MAX_SAMPLED_FRAMES) * OG_MAX_VARINT_BYTES < MAX_RECORD_BYTES, "it fits");

static void open_file(og_sample_cursor *in, const og_journal_samples *samples, uint32_t thread)
{
    char *name = og_format(OG_JOURNAL_SAMPLES_FILE "%u", thread);
    *in = (og_sample_cursor){samples,
                             .file = og_open_journal_part(samples->tree.names.modules.journal, name,
                                                          &(uint64_t){0}, &(int){0})};
    free(name);
    if (in->file >= 0)
        in->at = in->end = in->buffer = og_resize(NULL, BUFFER_BYTES + MAX_RECORD_BYTES, 1);
}

/* Zeros follow the bytes in the buffer, so that no record leads out of it. */
static og_sample_record next_record(og_sample_cursor *in)
{
    if (in->file < 0)
        return OG_SAMPLES_END;
    if (in->end - in->at < MAX_RECORD_BYTES) {
        in->offset += (uint64_t)(in->at - in->buffer);
        const ssize_t count = og_read_at(in->file, in->buffer, BUFFER_BYTES, in->offset);
        in->at = in->buffer;
        in->end = memset(in->buffer + OG_MAX(count, 0), 0, MAX_RECORD_BYTES);
    }
    return *in->at++;
}

static const char *take_text(og_sample_cursor *in)
{
    const char *text = (const char *)in->at;
    in->at += strlen(text) + 1;
    return text;
}

static uint64_t hash_module(const og_journal_module *module)
{
    return og_hash(og_hash_text(module->path, false), og_hash_text(module->build_id, false));
}

static bool take_module(og_sample_cursor *in, og_journal_module *module)
{
    *module = (og_journal_module){.path = take_text(in)};
    module->build_id = take_text(in);
    return in->at <= in->end;
}

static bool take_frame(og_sample_cursor *in, og_stack_frame *frame)
{
    const uint64_t module = og_take_varint(&in->at);
    *frame = (og_stack_frame){module == OG_NO_MODULE ? 0 : OG_IN_RECORDER, og_take_varint(&in->at)};
    if (module < OG_FIRST_SAMPLED_MODULE)
        return true;
    if (module - OG_FIRST_SAMPLED_MODULE >= in->modules.count)
        return false;
    frame->module = in->modules.items[module - OG_FIRST_SAMPLED_MODULE];
    return true;
}

static bool take_stack(og_sample_cursor *in)
{
    const uint64_t passed = og_take_varint(&in->at);
    in->cpu_ns = og_take_varint(&in->at);
    const uint64_t shared = og_take_varint(&in->at);
    const uint64_t added = og_take_varint(&in->at);
    /* No thread runs faster than the clock, and a signal is never seconds late. */
    if (passed > UINT64_MAX - in->time || !in->cpu_ns ||
        og_saturating_sub(in->cpu_ns, passed) > UINT32_MAX || shared > in->depth ||
        added > OG_MAX_SAMPLED_FRAMES - shared)
        return false;
    in->time += passed;
    for (in->depth = shared; in->depth < shared + added; in->depth++)
        if (!take_frame(in, &in->stack[in->depth]))
            return false;
    return in->at <= in->end;
}

static bool is_stack(og_sample_record kind)
{
    return kind == OG_SAMPLES_STACK || kind == OG_SAMPLES_POLLING_STACK;
}

/* Time inside the recorder is no function's. */
static bool is_of_program(og_stack_node node)
{
    return node.context != OG_NONE && node.caller != OG_CODE_OF_RECORDER;
}

static uint32_t add_module(og_journal_samples *self, og_journal *journal, og_journal_module module)
{
    const uint32_t number = og_id_map_intern(&self->module_numbers, hash_module(&module),
                                             (uint32_t)journal->modules.count);
    if (number < journal->modules.count)
        return number;
    OG_PUSH(self->module_texts, og_copy(module.path));
    module.path = OG_LAST(self->module_texts);
    OG_PUSH(self->module_texts, og_copy(module.build_id));
    module.build_id = OG_LAST(self->module_texts);
    OG_PUSH(journal->modules, module);
    return number;
}

static void survey_thread(og_journal_samples *self, og_journal *journal, uint32_t thread,
                          uint64_t end_time)
{
    og_sample_cursor in;
    open_file(&in, self, thread);
    uint64_t recorder_ns = 0;
    for (og_journal_module module;;) {
        const og_sample_record kind = next_record(&in);
        if (kind == OG_SAMPLES_MODULE && take_module(&in, &module)) {
            OG_PUSH(in.modules, add_module(self, journal, module));
            continue;
        }
        if (kind == OG_SAMPLES_RECORDER) {
            recorder_ns += og_take_varint(&in.at);
            continue;
        }
        if (!is_stack(kind) || !take_stack(&in) || in.time > end_time)
            break;
        const og_stack_node node = og_add_stack(&self->tree, in.stack, in.depth);
        /* A thread that polls only waits, in the recorder as anywhere else. */
        if (node.caller == OG_CODE_OF_RECORDER && kind != OG_SAMPLES_POLLING_STACK)
            recorder_ns += in.cpu_ns;
        if (!is_of_program(node))
            continue;
        self->count++;
        self->cpu_ns += in.cpu_ns;
        og_id_map_intern(&self->sampled_moments, in.time >> MOMENT_BITS, 0);
    }
    self->recorder_ns += recorder_ns;
    self->busiest_recorder_ns = OG_MAX(self->busiest_recorder_ns, recorder_ns);
    og_close_samples(&in);
}

static uint32_t add_stack_of_site(og_call_tree *tree, const og_journal *journal,
                                  const og_journal_site *site)
{
    og_stack_frame frames[OG_MAX_SAMPLED_FRAMES];
    size_t first = OG_COUNT(frames);
    const og_journal_frame *all = journal->frames.items;
    if (!site->stack && site->module && site->return_address)
        frames[--first] = (og_stack_frame){site->module, site->return_address};
    for (uint32_t at = site->stack; at && first; at = all[at].caller)
        frames[--first] = (og_stack_frame){all[at].module, all[at].return_address};
    return og_add_stack(tree, frames + first, OG_COUNT(frames) - first).context;
}

static bool has_file_of_samples(const og_journal *journal)
{
    og_strings names = {0};
    og_list_folder(journal->folder, &names);
    bool is_there = false;
    OG_EACH (name, names)
        is_there |= og_starts_with(*name, OG_JOURNAL_SAMPLES_FILE);
    og_strings_free(&names);
    return is_there;
}

void og_survey_samples(og_journal_samples *samples, og_journal *journal, uint64_t end_time)
{
    *samples = (og_journal_samples){.tree.names.modules.journal = journal};
    if (!has_file_of_samples(journal))
        return;
    og_name_bodies(&samples->tree.names);
    for (uint32_t thread = 0; thread < journal->thread_count; thread++)
        survey_thread(samples, journal, thread, end_time);
    OG_EACH (site, journal->sites)
        OG_PUSH(samples->fork_contexts, samples->count && site->kind == OG_SITE_PARALLEL
                                            ? add_stack_of_site(&samples->tree, journal, site)
                                            : OG_NONE);
}

uint32_t og_context_of_fork(const og_journal_samples *samples, uint32_t site, uint64_t fork_time,
                            uint64_t join_time)
{
    const uint64_t first = fork_time >> MOMENT_BITS;
    const uint64_t last = join_time >> MOMENT_BITS;
    bool may_have_sample = last - first > MAX_SEARCHED_MOMENTS;
    for (uint64_t moment = first; !may_have_sample && moment <= last; moment++)
        may_have_sample = og_id_map_get(&samples->sampled_moments, moment) != OG_NONE;
    return may_have_sample ? samples->fork_contexts.items[site] : OG_NONE;
}

void og_journal_samples_free(og_journal_samples *samples)
{
    og_call_tree_free(&samples->tree);
    free(samples->fork_contexts.items);
    og_id_map_free(&samples->sampled_moments);
    og_id_map_free(&samples->module_numbers);
    og_strings_free(&samples->module_texts);
}

void og_open_samples(og_sample_cursor *in, const og_journal_samples *samples, uint32_t thread)
{
    open_file(in, samples, thread);
    if (samples->count)
        og_next_sample(in);
}

void og_next_sample(og_sample_cursor *in)
{
    in->has_sample = false;
    for (og_journal_module module; !in->has_sample;) {
        const og_sample_record kind = next_record(in);
        if (kind == OG_SAMPLES_MODULE && take_module(in, &module)) {
            OG_PUSH(in->modules, og_id_map_get(&in->all->module_numbers, hash_module(&module)));
            continue;
        }
        if (kind == OG_SAMPLES_RECORDER) {
            og_take_varint(&in->at);
            continue;
        }
        if (!is_stack(kind) || !take_stack(in))
            return;
        const og_stack_node node = og_find_stack(&in->all->tree, in->stack, in->depth);
        in->context = node.context;
        in->is_in_openmp = node.caller == OG_CODE_OF_OPENMP;
        in->has_sample = is_of_program(node);
    }
}

void og_close_samples(og_sample_cursor *in)
{
    if (in->file >= 0)
        close(in->file);
    OG_FREE(in->buffer, in->modules.items);
}
