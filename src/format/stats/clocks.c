/* What the time axis rests on, and how sure it is. */
#include "format/stats/sections.h"

char *og_describe_clocks(const og_axis *axis)
{
    if (axis->basis == OG_ONE_CLOCK)
        return NULL;
    og_writer text = {0};
    if (axis->contradiction_ns)
        og_put_format(&text, "By the trace's own times, a message arrives %s before it is sent. ",
                      og_duration(axis->contradiction_ns).text);
    const og_short_text uncertainty = og_duration(axis->uncertainty_ns);
    if (axis->basis == OG_FITTED_CLOCKS) {
        og_put_format(&text,
                      "The processes' clocks are fitted to their messages, with an uncertainty of "
                      "at most %s.",
                      uncertainty.text);
        return og_take_text(&text);
    }
    og_put(&text, axis->basis == OG_HALF_FITTED_CLOCKS
                      ? "Some clocks cannot be fitted exactly, as messages between them go in only "
                        "one direction"
                      : "Nothing connects the clocks of some processes, which are taken to run at "
                        "the same time");
    og_put(&text, ", so the elapsed time and the timelines are estimates.");
    if (axis->uncertainty_ns)
        og_put_format(&text, " The other clocks are fitted with an uncertainty of at most %s.",
                      uncertainty.text);
    return og_take_text(&text);
}

void og_put_clocks_json(og_json *json, const og_axis *axis)
{
    static const char *const bases[] = {[OG_ONE_CLOCK] = "shared",
                                        [OG_FITTED_CLOCKS] = "fitted",
                                        [OG_HALF_FITTED_CLOCKS] = "one-way",
                                        [OG_UNRELATED_CLOCKS] = "unconnected"};
    og_json_open(json, "clocks", '{');
    og_json_text(json, "basis", bases[axis->basis]);
    if (axis->basis <= OG_FITTED_CLOCKS || axis->uncertainty_ns)
        og_json_number(json, "uncertainty_ns", axis->uncertainty_ns);
    if (axis->contradiction_ns)
        og_json_number(json, "contradiction_ns", axis->contradiction_ns);
    og_json_close(json, '}');
}
