#include "otter-graph/diagnostics.h"

#include "otter-graph/text.h"

void og_report_add(og_report *report, og_code code, const char *place, ...)
{
    og_finding *finding = &report->findings[code];
    finding->count++;
    if (finding->places.count == OG_PLACES_KEPT)
        return;
    va_list arguments;
    va_start(arguments, place);
    OG_PUSH(finding->places, og_vformat(place, arguments));
    va_end(arguments);
}

void og_report_headline(og_report *report, og_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(report->findings[code].headline);
    report->findings[code].headline = og_vformat(format, arguments);
    va_end(arguments);
}

void og_report_cause(og_report *report, og_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(report->findings[code].cause);
    report->findings[code].cause = og_vformat(format, arguments);
    va_end(arguments);
}

void og_report_advise(og_report *report, og_code code, const char *format, ...)
{
    og_strings *advice = &report->findings[code].advice;
    va_list arguments;
    va_start(arguments, format);
    char *text = og_vformat(format, arguments);
    va_end(arguments);
    bool is_wanted = advice->count < OG_PLACES_KEPT;
    OG_EACH (given, *advice)
        is_wanted = is_wanted && strcmp(*given, text) != 0;
    if (is_wanted)
        OG_PUSH(*advice, text);
    else
        free(text);
}

void og_report_merge(og_report *report, const og_report *later)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        og_finding *finding = &report->findings[code];
        finding->count += later->findings[code].count;
        OG_EACH (place, later->findings[code].places)
            if (finding->places.count < OG_PLACES_KEPT)
                OG_PUSH(finding->places, og_copy(*place));
        OG_EACH (advice, later->findings[code].advice)
            og_report_advise(report, code, "%s", *advice);
    }
    report->losses |= later->losses;
    report->events += later->events;
    report->events_lost += later->events_lost;
}

bool og_report_has(const og_report *report, og_code code)
{
    return report->findings[code].count && !(og_diagnostics[code].follows_from & report->losses);
}

bool og_report_has_errors(const og_report *report)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_diagnostics[code].severity == OG_ERROR && og_report_has(report, code))
            return true;
    return false;
}

void og_report_finish(og_report *report)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_diagnostic *diagnostic = &og_diagnostics[code];
        const og_finding *finding = &report->findings[code];
        if (finding->count && !finding->headline)
            og_report_headline(report, code, "%s %s", og_grouped(finding->count).text,
                               finding->count == 1 ? diagnostic->one : diagnostic->many);
        if (finding->count && !finding->advice.count)
            og_report_advise(report, code, "%s", diagnostic->advice);
    }
}

void og_report_free(og_report *report)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        og_finding *finding = &report->findings[code];
        free(finding->headline);
        free(finding->cause);
        og_strings_free(&finding->advice);
        og_strings_free(&finding->places);
    }
    free(report->producer);
    *report = (og_report){0};
}
