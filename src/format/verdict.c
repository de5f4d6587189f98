#include "format/verdict.h"

#include "format/json.h"

/* The first code that makes the trace fail, or OG_CODE_COUNT. */
static og_code first_failure(const og_diagnosis *diagnosis, const og_policy *policy)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_severity severity = og_diagnostics[code].severity;
        if (og_has_fault(diagnosis, code) && !policy->is_allowed[code] &&
            (severity == OG_ERROR || (severity == OG_WARNING && policy->is_strict)))
            return code;
    }
    return OG_CODE_COUNT;
}

bool og_passes(const og_diagnosis *diagnosis, const og_policy *policy)
{
    return first_failure(diagnosis, policy) == OG_CODE_COUNT;
}

static void put_line(og_writer *out, const char *lead, const char *text)
{
    if (!text || !*text)
        return;
    og_put_text_after(out, lead, text, OG_TEXT_TERMINAL);
    og_put(out, "\n");
}

static void put_fault(og_writer *out, const og_diagnosis *diagnosis, const og_policy *policy,
                      og_code code)
{
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[1;36m"};
    const og_diagnostic *diagnostic = &og_diagnostics[code];
    const og_fault *fault = &diagnosis->faults[code];
    if (policy->uses_colour)
        og_put(out, colours[diagnostic->severity]);
    og_put_format(out, "%s[%s]", og_severity_name(diagnostic->severity), diagnostic->name);
    if (policy->uses_colour)
        og_put(out, "\033[0m");
    if (policy->is_allowed[code])
        og_put(out, " (allowed)");
    put_line(out, ": ", fault->headline);
    const char *lead = fault->count > fault->places.count ? "  first: " : "  where: ";
    OG_EACH (place, fault->places) {
        put_line(out, lead, *place);
        lead = "         ";
    }
    put_line(out, "  ", fault->cause);
    OG_EACH (advice, fault->advice)
        put_line(out, "  help: ", *advice);
}

void og_write_faults(og_writer *out, const og_diagnosis *diagnosis, const og_policy *policy)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_has_fault(diagnosis, code) &&
            (policy->shows_notes ||
             (og_diagnostics[code].severity != OG_NOTE && !policy->is_allowed[code])))
            put_fault(out, diagnosis, policy, code);
}

bool og_write_if_no_trace(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                          const og_policy *policy)
{
    const og_fault *fault = &diagnosis->faults[OG_DAMAGED_FILE];
    if (!fault->count || fault->places.count)
        return false;
    og_put_text(out, name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    put_fault(out, diagnosis, policy, OG_DAMAGED_FILE);
    return true;
}

static void put_summary(og_writer *out, const og_diagnosis *diagnosis, const og_policy *policy)
{
    uint64_t counts[OG_NOTE + 1] = {0};
    uint64_t allowed = 0;
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_has_fault(diagnosis, code) && policy->is_allowed[code])
            allowed++;
        else if (og_has_fault(diagnosis, code))
            counts[og_diagnostics[code].severity]++;
    if (counts[OG_ERROR])
        og_put_counted(out, "invalid, ", counts[OG_ERROR], "error");
    else
        og_put(out, og_passes(diagnosis, policy) ? "valid" : "fails --strict");
    if (counts[OG_WARNING])
        og_put_counted(out, ", ", counts[OG_WARNING], "warning");
    if (allowed)
        og_put_counted(out, ", ", allowed, "allowed fault");
    if (!diagnosis->facts.producer)
        return;
    og_put(out, ": ");
    og_put_shortened(out, diagnosis->facts.producer, 60);
    og_put_counted(out, ", ", diagnosis->facts.processes, "process");
    og_put_counted(out, ", ", diagnosis->facts.threads, "thread");
    if (diagnosis->facts.streams)
        og_put_counted(out, ", ", diagnosis->facts.streams, "stream");
    og_put_counted(out, ", ", diagnosis->facts.events, "event");
    og_put_counted(out, ", ", diagnosis->facts.tasks, "task");
}

void og_write_verdict_text(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                           const og_policy *policy)
{
    if (og_write_if_no_trace(out, name, diagnosis, policy))
        return;
    og_put_text(out, name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    put_summary(out, diagnosis, policy);
    og_put(out, "\n");
    og_write_faults(out, diagnosis, policy);
}

static void put_json_fault(og_json *json, const og_diagnosis *diagnosis, const og_policy *policy,
                           og_code code)
{
    const og_fault *fault = &diagnosis->faults[code];
    og_json_open(json, NULL, '{');
    og_json_text(json, "code", og_diagnostics[code].name);
    og_json_text(json, "severity", og_severity_name(og_diagnostics[code].severity));
    og_json_flag(json, "allowed", policy->is_allowed[code]);
    og_json_number(json, "count", fault->count);
    og_json_text(json, "message", fault->headline);
    og_json_strings(json, "places", &fault->places);
    og_json_text(json, "cause", fault->cause);
    og_json_strings(json, "help", &fault->advice);
    og_json_close(json, '}');
}

void og_write_verdict_json(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                           const og_policy *policy)
{
    og_json json = {out, .depth = 2, .lines_to_depth = 5};
    og_json_open(&json, NULL, '{');
    og_json_text(&json, "path", name);
    og_json_flag(&json, "passed", og_passes(diagnosis, policy));
    og_json_text(&json, "producer", diagnosis->facts.producer);
    og_json_number(&json, "processes", diagnosis->facts.processes);
    og_json_number(&json, "threads", diagnosis->facts.threads);
    if (diagnosis->facts.streams)
        og_json_number(&json, "streams", diagnosis->facts.streams);
    og_json_number(&json, "events", diagnosis->facts.events);
    og_json_number(&json, "tasks", diagnosis->facts.tasks);
    og_json_open(&json, "diagnostics", '[');
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_has_fault(diagnosis, code) &&
            (og_diagnostics[code].severity != OG_NOTE || policy->shows_notes))
            put_json_fault(&json, diagnosis, policy, code);
    og_json_close(&json, ']');
    og_json_close(&json, '}');
}

void og_write_verdict_junit(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                            const og_policy *policy)
{
    og_put_text_after(out, "    <testcase classname=\"otter-graph.validate\" name=\"", name,
                      OG_TEXT_XML);
    const og_code failure = first_failure(diagnosis, policy);
    const bool passes = failure == OG_CODE_COUNT;
    if (passes) {
        og_put(out, "\">\n      <system-out>");
    } else {
        og_put_format(out, "\">\n      <failure type=\"%s\" message=\"",
                      og_diagnostics[failure].name);
        og_put_text(out, diagnosis->faults[failure].headline, OG_TEXT_XML);
        og_put(out, "\">");
    }
    og_writer text = {0};
    og_write_verdict_text(&text, name, diagnosis, policy);
    og_put_text(out, og_writer_text(&text), OG_TEXT_XML);
    og_writer_finish(&text);
    og_put(out, passes ? "</system-out>" : "</failure>");
    og_put(out, "\n    </testcase>\n");
}

void og_write_explanation(og_writer *out, og_code code)
{
    static const char *const effects[] = {"the graph would be wrong", "fails only --strict",
                                          "harmless; shown with -v"};
    const og_diagnostic *diagnostic = &og_diagnostics[code];
    og_put_format(out, "%s[%s]: %s\n", og_severity_name(diagnostic->severity), diagnostic->name,
                  effects[diagnostic->severity]);
    og_put_wrapped(out, " ", diagnostic->meaning);
    if (*diagnostic->advice)
        og_put_wrapped(out, "  help:", diagnostic->advice);
}
