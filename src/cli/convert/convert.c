#include "cli/convert/convert.h"

#include "cli/input_files.h"
#include "cli/jobs/fellows.h"

static og_exit convert(void *data, const og_input *input, og_writer *text)
{
    const og_convert_settings *settings = data;
    return og_convert_trace(settings, input, settings->output, text);
}

static bool is_for_analysers(const og_convert_settings *settings)
{
    const og_view_request *view = &settings->options.conversion.view;
    return view->kind == OG_VIEW_CONSTRUCTS && !og_selects_part(&view->selection) &&
           !settings->folder;
}

og_exit og_convert_command(int argc, char **argv)
{
    og_convert_settings settings;
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_conversion(argc, argv, &settings, &operands, &status))
        return status;
    if (og_fellows() && !is_for_analysers(&settings))
        return og_trouble("analysers draw only the constructs of one whole run; give --view "
                          "constructs, and no -d, --task, --phase, --process or --open");
    if (og_own_number(og_fellows()))
        settings.output = NULL;
    if (settings.folder)
        return og_convert_batch(&settings, operands);
    if (operands.count > 1)
        return og_trouble("%zu traces are named; give one, or convert them all with -d DIR",
                          operands.count);
    og_input_files inputs = {.operands = operands};
    const bool is_input = settings.output && og_is_input_file(&inputs, settings.output);
    og_input_files_free(&inputs);
    if (is_input)
        return og_trouble("%s is a file of the input, and would be lost; give -o another name",
                          settings.output);
    return og_run_on_traces(operands, ", or convert them all with -d DIR", !settings.output,
                            settings.options.jobs, convert, &settings);
}
