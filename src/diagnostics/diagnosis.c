#include "diagnostics/diagnosis.h"

#include "base/text.h"

void og_diagnose(og_diagnosis *diagnosis, og_code code, const char *place, ...)
{
    og_fault *fault = &diagnosis->faults[code];
    fault->count++;
    if (fault->places.count == OG_PLACES_KEPT)
        return;
    va_list arguments;
    va_start(arguments, place);
    OG_PUSH(fault->places, og_vformat(place, arguments));
    va_end(arguments);
}

void og_set_headline(og_diagnosis *diagnosis, og_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(diagnosis->faults[code].headline);
    diagnosis->faults[code].headline = og_vformat(format, arguments);
    va_end(arguments);
}

void og_set_cause(og_diagnosis *diagnosis, og_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(diagnosis->faults[code].cause);
    diagnosis->faults[code].cause = og_vformat(format, arguments);
    va_end(arguments);
}

/* Uses up `text`. */
static void add_if_new(og_strings *texts, char *text, size_t max)
{
    bool is_wanted = texts->count < max;
    OG_EACH (given, *texts)
        is_wanted = is_wanted && strcmp(*given, text) != 0;
    if (is_wanted)
        OG_PUSH(*texts, text);
    else
        free(text);
}

void og_add_advice(og_diagnosis *diagnosis, og_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_if_new(&diagnosis->faults[code].advice, og_vformat(format, arguments), OG_PLACES_KEPT);
    va_end(arguments);
}

void og_add_caveat(og_diagnosis *diagnosis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_if_new(&diagnosis->caveats, og_vformat(format, arguments), SIZE_MAX);
    va_end(arguments);
}

void og_diagnosis_merge(og_diagnosis *diagnosis, const og_diagnosis *later)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        og_fault *fault = &diagnosis->faults[code];
        /* A headline counts the faults of its own part. */
        if (fault->count && later->faults[code].count) {
            free(fault->headline);
            fault->headline = NULL;
        } else if (later->faults[code].headline) {
            og_set_headline(diagnosis, code, "%s", later->faults[code].headline);
        }
        fault->count += later->faults[code].count;
        OG_EACH (place, later->faults[code].places)
            if (fault->places.count < OG_PLACES_KEPT)
                OG_PUSH(fault->places, og_copy(*place));
        if (later->faults[code].cause)
            og_set_cause(diagnosis, code, "%s", later->faults[code].cause);
        OG_EACH (advice, later->faults[code].advice)
            og_add_advice(diagnosis, code, "%s", *advice);
    }
    OG_EACH (caveat, later->caveats)
        og_add_caveat(diagnosis, "%s", *caveat);
    diagnosis->losses |= later->losses;
    diagnosis->events_lost += later->events_lost;
    diagnosis->has_unreadable_events |= later->has_unreadable_events;
    og_add_facts(&diagnosis->facts, &later->facts);
}

bool og_has_fault(const og_diagnosis *diagnosis, og_code code)
{
    return diagnosis->faults[code].count &&
           !(og_diagnostics[code].follows_from & diagnosis->losses);
}

bool og_has_errors(const og_diagnosis *diagnosis)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_diagnostics[code].severity == OG_ERROR && og_has_fault(diagnosis, code))
            return true;
    return false;
}

void og_diagnosis_finish(og_diagnosis *diagnosis)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_diagnostic *diagnostic = &og_diagnostics[code];
        const og_fault *fault = &diagnosis->faults[code];
        if (fault->count && !fault->headline)
            og_set_headline(diagnosis, code, "%s %s", og_grouped(fault->count).text,
                            og_one_or_many(fault->count, diagnostic->one, diagnostic->many));
        if (fault->count && !fault->advice.count)
            og_add_advice(diagnosis, code, "%s", diagnostic->advice);
    }
}

void og_forget_fault(og_diagnosis *diagnosis, og_code code)
{
    og_fault *fault = &diagnosis->faults[code];
    OG_FREE(fault->headline, fault->cause);
    og_strings_free(&fault->advice);
    og_strings_free(&fault->places);
    *fault = (og_fault){0};
}

void og_diagnosis_free(og_diagnosis *diagnosis)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        og_forget_fault(diagnosis, code);
    og_strings_free(&diagnosis->caveats);
    og_facts_free(&diagnosis->facts);
    *diagnosis = (og_diagnosis){0};
}
