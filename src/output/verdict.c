#include "otter-graph/verdict.h"

#include "json.h"

bool og_fails(const og_report *report, const og_policy *policy, og_code code)
{
    const og_severity severity = og_diagnostics[code].severity;
    return og_report_has(report, code) && !policy->is_allowed[code] &&
           (severity == OG_ERROR || (severity == OG_WARNING && policy->is_strict));
}

bool og_passes(const og_report *report, const og_policy *policy)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_fails(report, policy, code))
            return false;
    return true;
}

static bool is_shown(const og_report *report, const og_policy *policy, og_code code)
{
    return og_report_has(report, code) &&
           (policy->shows_notes ||
            (og_diagnostics[code].severity != OG_NOTE && !policy->is_allowed[code]));
}

static void put_line(og_writer *out, const char *lead, const char *text)
{
    if (!text || !*text)
        return;
    og_put(out, lead);
    og_put_text(out, text, OG_TEXT_TERMINAL);
    og_put(out, "\n");
}

static void put_finding(og_writer *out, const og_report *report, const og_policy *policy,
                        og_code code)
{
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[1;36m"};
    const og_diagnostic *diagnostic = &og_diagnostics[code];
    const og_finding *finding = &report->findings[code];
    og_put_format(out, "%s%s[%s]%s", policy->uses_colour ? colours[diagnostic->severity] : "",
                  og_severity_name(diagnostic->severity), diagnostic->name,
                  policy->uses_colour ? "\033[0m" : "");
    put_line(out, policy->is_allowed[code] ? " (allowed): " : ": ", finding->headline);
    OG_EACH (place, finding->places) {
        const char *first_lead = finding->count > finding->places.count ? "  first: " : "  where: ";
        put_line(out, place == finding->places.items ? first_lead : "         ", *place);
    }
    put_line(out, "  ", finding->cause);
    OG_EACH (advice, finding->advice)
        put_line(out, "  help: ", *advice);
}

void og_write_findings(og_writer *out, const og_report *report, const og_policy *policy)
{
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (is_shown(report, policy, code))
            put_finding(out, report, policy, code);
}

bool og_write_if_no_trace(og_writer *out, const char *name, const og_report *report,
                          const og_policy *policy)
{
    const og_finding *finding = &report->findings[OG_DAMAGED_FILE];
    if (!finding->count || finding->places.count)
        return false;
    og_put_text(out, name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    put_finding(out, report, policy, OG_DAMAGED_FILE);
    return true;
}

static void put_count(og_writer *out, const char *lead, uint64_t count, const char *noun)
{
    const char *plural = og_ends_with(noun, "s") && count != 1 ? "es" : og_plural(count);
    og_put_format(out, "%s%s %s%s", lead, og_grouped(count).text, noun, plural);
}

static void put_summary(og_writer *out, const og_report *report, const og_policy *policy)
{
    uint64_t counts[OG_NOTE + 1] = {0};
    uint64_t allowed = 0;
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        if (og_report_has(report, code) && policy->is_allowed[code])
            allowed++;
        else if (og_report_has(report, code))
            counts[og_diagnostics[code].severity]++;
    }
    if (counts[OG_ERROR])
        put_count(out, "invalid, ", counts[OG_ERROR], "error");
    else
        og_put(out, og_passes(report, policy) ? "valid" : "fails --strict");
    if (counts[OG_WARNING])
        put_count(out, ", ", counts[OG_WARNING], "warning");
    if (allowed)
        put_count(out, ", ", allowed, "allowed fault");
    if (!report->producer)
        return;
    og_put(out, ": ");
    og_put_shortened(out, report->producer, 60);
    put_count(out, ", ", report->processes, "process");
    put_count(out, ", ", report->threads, "thread");
    put_count(out, ", ", report->events, "event");
    put_count(out, ", ", report->tasks, "task");
}

void og_write_verdict_text(og_writer *out, const char *name, const og_report *report,
                           const og_policy *policy)
{
    if (og_write_if_no_trace(out, name, report, policy))
        return;
    og_put_text(out, name, OG_TEXT_TERMINAL);
    og_put(out, ": ");
    put_summary(out, report, policy);
    og_put(out, "\n");
    og_write_findings(out, report, policy);
}

static void put_json_finding(og_json *json, const og_report *report, const og_policy *policy,
                             og_code code)
{
    const og_finding *finding = &report->findings[code];
    og_json_open(json, NULL, '{');
    og_json_text(json, "code", og_diagnostics[code].name);
    og_json_text(json, "severity", og_severity_name(og_diagnostics[code].severity));
    og_json_flag(json, "allowed", policy->is_allowed[code]);
    og_json_number(json, "count", finding->count);
    og_json_text(json, "message", finding->headline);
    og_json_strings(json, "places", &finding->places);
    og_json_text(json, "cause", finding->cause);
    og_json_strings(json, "help", &finding->advice);
    og_json_close(json, '}');
}

void og_write_verdict_json(og_writer *out, const char *name, const og_report *report,
                           const og_policy *policy)
{
    og_json json = {out, .depth = 2, .lines_to_depth = 5};
    og_json_open(&json, NULL, '{');
    og_json_text(&json, "path", name);
    og_json_flag(&json, "passed", og_passes(report, policy));
    og_json_text(&json, "producer", report->producer);
    og_json_number(&json, "processes", report->processes);
    og_json_number(&json, "threads", report->threads);
    og_json_number(&json, "events", report->events);
    og_json_number(&json, "tasks", report->tasks);
    og_json_open(&json, "diagnostics", '[');
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_report_has(report, code) &&
            (og_diagnostics[code].severity != OG_NOTE || policy->shows_notes))
            put_json_finding(&json, report, policy, code);
    og_json_close(&json, ']');
    og_json_close(&json, '}');
}

void og_write_verdict_junit(og_writer *out, const char *name, const og_report *report,
                            const og_policy *policy)
{
    og_put(out, "    <testcase classname=\"otter-graph.validate\" name=\"");
    og_put_text(out, name, OG_TEXT_XML);
    og_code first_failure = 0;
    while (first_failure < OG_CODE_COUNT && !og_fails(report, policy, first_failure))
        first_failure++;
    const bool passes = first_failure == OG_CODE_COUNT;
    if (passes) {
        og_put(out, "\">\n      <system-out>");
    } else {
        og_put_format(out, "\">\n      <failure type=\"%s\" message=\"",
                      og_diagnostics[first_failure].name);
        og_put_text(out, report->findings[first_failure].headline, OG_TEXT_XML);
        og_put(out, "\">");
    }
    og_writer text = {0};
    og_write_verdict_text(&text, name, report, policy);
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
