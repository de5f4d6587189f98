#include "cli/convert/convert.h"

#include "cli/input_files.h"

static og_exit convert(void *data, const og_input *input, og_writer *text)
{
    const og_convert_settings *settings = data;
    return og_convert_trace(settings, input, settings->output, text);
}

og_exit og_run_conversion(og_convert_settings *settings, og_operands operands)
{
    if (settings->folder)
        return og_convert_batch(settings, operands);
    if (operands.count > 1)
        return og_trouble("%zu traces are named; give one, or convert them all with -d DIR",
                          operands.count);
    og_input_files inputs = {.operands = operands};
    const bool is_input = settings->output && og_is_input_file(&inputs, settings->output);
    og_input_files_free(&inputs);
    if (is_input)
        return og_trouble("%s is a file of the input, and would be lost; give -o another name",
                          settings->output);
    return og_run_on_traces(operands, ", or convert them all with -d DIR", !settings->output,
                            settings->options.jobs, convert, settings);
}

og_exit og_convert_command(int argc, char **argv)
{
    og_convert_settings settings;
    og_operands operands;
    og_exit status = OG_EXIT_DONE;
    if (!og_parse_conversion(argc, argv, &settings, &operands, &status))
        return status;
    return og_run_conversion(&settings, operands);
}
