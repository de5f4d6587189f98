#include "paradigm/matching.h"

void og_report_unmatched(const og_draft *draft, og_diagnosis *diagnosis, uint32_t process,
                         uint32_t site, const char *format, ...)
{
    og_fault *fault = &diagnosis->faults[OG_UNMATCHED_MESSAGE];
    if (fault->places.count == OG_PLACES_KEPT) {
        fault->count++;
        return;
    }
    const og_names *names = &draft->names;
    const og_site call = og_site_at(names, site);
    og_writer text = {0};
    og_put_process(&text, process, draft->processes.items[process].rank);
    if (call.label != OG_NONE)
        og_put_format(&text, ", %.60s", og_string_at(&names->strings, call.label));
    if (call.file != OG_NONE) {
        og_put(&text, " at ");
        og_put_construct(&text, names, site);
    }
    va_list arguments;
    va_start(arguments, format);
    char *what = og_vformat(format, arguments);
    va_end(arguments);
    og_diagnose(diagnosis, OG_UNMATCHED_MESSAGE, "%s: %s", og_writer_text(&text), what);
    free(what);
    og_writer_finish(&text);
}
