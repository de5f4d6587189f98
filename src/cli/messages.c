#include "base/text.h"
#include "cli/cli.h"

#include <unistd.h>

OG_PRINTF(2, 0) static void put_message(og_writer *out, const char *format, va_list arguments)
{
    char *text = og_vformat(format, arguments);
    og_put(out, "otter-graph: ");
    og_put_text(out, text, OG_TEXT_TERMINAL);
    og_put(out, "\n");
    free(text);
}

void og_put_message(og_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_message(out, format, arguments);
    va_end(arguments);
}

og_exit og_trouble(const char *format, ...)
{
    og_writer out = og_writer_to(STDERR_FILENO);
    va_list arguments;
    va_start(arguments, format);
    put_message(&out, format, arguments);
    va_end(arguments);
    og_writer_finish(&out);
    return OG_EXIT_TROUBLE;
}

static int print_to(int descriptor, const char *text)
{
    og_writer out = og_writer_to(descriptor);
    og_put(&out, text);
    return og_writer_finish(&out);
}

void og_print_to_stderr(const char *text)
{
    print_to(STDERR_FILENO, text);
}

og_exit og_print(const char *text)
{
    const int error = print_to(STDOUT_FILENO, text);
    if (error)
        return og_trouble("cannot write to standard output: %s", strerror(error));
    return OG_EXIT_DONE;
}

og_exit og_print_collected(og_writer *text)
{
    const og_exit status = og_print(og_writer_text(text));
    og_writer_finish(text);
    return status;
}

bool og_wants_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
