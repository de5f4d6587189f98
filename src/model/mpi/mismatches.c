#include "model/mpi/mismatches.h"

#include <stdio.h>

static int compare_points(og_global_point a, og_global_point b)
{
    return a.process != b.process ? OG_COMPARE(a.process, b.process) : OG_COMPARE(a.point, b.point);
}

OG_COMPARATOR(compare_mismatches, og_mismatch, compare_points(a->at, b->at),
              strcmp(a->what, b->what))

static size_t count_kept(const og_mismatches *self)
{
    return OG_MIN(self->count, (uint64_t)OG_PLACES_KEPT);
}

void og_note_mismatch(og_mismatches *self, og_global_point at, uint32_t site, const char *format,
                      ...)
{
    const bool is_full = self->count++ >= OG_PLACES_KEPT;
    og_mismatch *last = &self->first[count_kept(self) - 1];
    if (is_full && compare_points(at, last->at) > 0)
        return;
    og_mismatch added = {at, site, ""};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(added.what, sizeof added.what, format, arguments);
    va_end(arguments);
    if (!is_full || compare_mismatches(&added, last) < 0)
        *last = added;
    og_sort(self->first, count_kept(self), sizeof added, compare_mismatches);
}

/* NULL if the call is in another shard, which alone knows its site. */
static char *describe(const og_mismatch *mismatch, const og_model *model)
{
    const og_model_process *process = &model->processes.items[mismatch->at.process];
    if (process->shard != og_own_number(model->analysers))
        return NULL;
    const og_site call = og_site_at(&model->names, mismatch->site);
    og_writer text = {0};
    og_put_process(&text, mismatch->at.process, process->rank);
    if (call.label != OG_NONE)
        og_put_format(&text, ", %.60s", og_string_at(&model->names.strings, call.label));
    if (call.file != OG_NONE) {
        og_put(&text, " at ");
        og_put_construct(&text, &model->names, mismatch->site);
    }
    char *place = og_format("%s: %s", og_writer_text(&text), mismatch->what);
    og_writer_finish(&text);
    return place;
}

uint64_t og_report_mismatches(const og_mismatches *self, const og_model *model,
                              og_diagnosis *diagnosis)
{
    OG_ARRAY(og_mismatch) first = {0};
    for (size_t i = 0; i < count_kept(self); i++)
        OG_PUSH(first, self->first[i]);
    OG_GATHER(model->analysers, first);
    OG_SORT(first, compare_mismatches);
    first.count = OG_MIN(first.count, (size_t)OG_PLACES_KEPT);
    OG_EACH (mismatch, first) {
        char *place = og_first_text(model->analysers, describe(mismatch, model));
        og_diagnose(diagnosis, OG_UNMATCHED_MESSAGE, "%s", place);
        free(place);
    }
    const uint64_t count = og_sum(model->analysers, self->count);
    diagnosis->faults[OG_UNMATCHED_MESSAGE].count += count - first.count;
    free(first.items);
    return count;
}
