#include "cli/options.h"

#include "base/io/files.h"
#include "base/text.h"

enum {
    HELP_COLUMN = 26
};

static const og_option help_option = {"help", 'h', NULL, "show this text"};
static const og_option version_option = {"version", 0, NULL, "show the version"};

static bool is_optional(const og_option *option)
{
    return option->argument && option->argument[0] == '[';
}

static void put_option(og_writer *out, const og_option *option)
{
    const size_t start = out->count;
    if (option->letter)
        og_put_format(out, "  -%c, --%s", option->letter, option->name);
    else
        og_put_format(out, "      --%s", option->name);
    if (option->argument && !is_optional(option))
        og_put(out, " ");
    og_put(out, og_text_or(option->argument, ""));
    const int used = (int)(out->count - start);
    og_put_format(out, "%*s%s\n", OG_MAX(HELP_COLUMN - used, 2), "", option->help);
}

static og_exit print_help(const og_command *command)
{
    og_writer text = {0};
    og_put_format(&text, "%s\nOptions:\n", command->introduction);
    for (size_t i = 0; i < command->option_count; i++)
        put_option(&text, &command->options[i]);
    put_option(&text, &help_option);
    put_option(&text, &version_option);
    og_put_format(&text, "\n%s", command->epilogue);
    const og_exit status = og_print(og_writer_text(&text));
    og_writer_finish(&text);
    return status;
}

/* Abbreviations are not accepted, as getopt_long would: a new option could break a script's. */
static bool matches(const og_option *option, const char *word, const char **value)
{
    *value = NULL;
    if (word[1] != '-') {
        if (word[2])
            *value = word + 2;
        return word[1] == option->letter;
    }
    const size_t length = strcspn(word + 2, "=");
    if (word[2 + length])
        *value = word + 3 + length;
    return length == strlen(option->name) && strncmp(word + 2, option->name, length) == 0;
}

/* Takes the option at argv[*at], and moves past its value. */
static bool take_option(const og_command *command, char **argv, int *at, void *settings,
                        og_exit *status)
{
    const char *word = argv[*at];
    const char *value = NULL;
    if (matches(&help_option, word, &value)) {
        *status = print_help(command);
        return false;
    }
    if (matches(&version_option, word, &value)) {
        *status = og_print("otter-graph " OG_VERSION "\n");
        return false;
    }
    for (size_t i = 0; i < command->option_count; i++) {
        const og_option *option = &command->options[i];
        if (!matches(option, word, &value))
            continue;
        const bool needs_value = option->argument && !is_optional(option);
        if (needs_value && !value)
            value = argv[++*at];
        if (needs_value && (!value || !*value))
            og_trouble("%s needs a value: %s", word, option->argument);
        else if (value && !option->argument)
            og_trouble("--%s takes no value", option->name);
        else
            return command->take(settings, i, value);
        return false;
    }
    og_trouble("unknown option %s; see %s --help", word, command->name);
    return false;
}

bool og_parse_options(const og_command *command, int argc, char **argv, void *settings,
                      og_operands *operands, og_exit *status)
{
    *status = OG_EXIT_TROUBLE;
    *operands = (og_operands){argv + 1, 0};
    bool takes_options = true;
    for (int at = 1; at < argc; at++) {
        if (takes_options && strcmp(argv[at], "--") == 0)
            takes_options = false;
        else if (!takes_options || argv[at][0] != '-' || !argv[at][1])
            operands->items[operands->count++] = argv[at];
        else if (!take_option(command, argv, &at, settings, status))
            return false;
    }
    return true;
}

bool og_take_number(const char *option, const char *value, uint64_t min, uint64_t max,
                    uint64_t *number)
{
    if (og_parse_number(value, number) && *number >= min && *number <= max)
        return true;
    if (max >= UINT32_MAX - 1)
        og_trouble("--%s takes a whole number from %s up, not \"%s\"", option, og_grouped(min).text,
                   value);
    else
        og_trouble("--%s takes a whole number from %s to %s, not \"%s\"", option,
                   og_grouped(min).text, og_grouped(max).text, value);
    return false;
}

bool og_take_jobs(const char *value, uint64_t *cores)
{
    return og_take_number("jobs", value, 1, 1024, cores);
}

bool og_take_real(const char *option, const char *value, const char *unit, double *real)
{
    char *end = NULL;
    *real = strtod(value, &end);
    if (end != value && (!*end || strcmp(end, unit) == 0) && *real >= 0)
        return true;
    og_trouble("--%s takes a number from 0 up, such as 2.5, not \"%s\"", option, value);
    return false;
}

size_t og_take_choice(const char *option, const char *value, const char *const *choices,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(value, choices[i]) == 0)
            return i;
    og_writer list = {0};
    og_put(&list, choices[0]);
    for (size_t i = 1; i + 1 < count; i++)
        og_put_format(&list, ", %s", choices[i]);
    og_put_format(&list, " or %s", choices[count - 1]);
    og_trouble("--%s takes %s, not \"%s\"", option, og_writer_text(&list), value);
    og_writer_finish(&list);
    return count;
}

bool og_take_source(const char *value, const char **folder)
{
    *folder = value;
    if (og_is_folder(value))
        return true;
    og_trouble("--source takes the folder of the program's code, and \"%s\" is no folder", value);
    return false;
}

bool og_take_selection(const char *option, const char *value, og_selection *selection)
{
    if (strcmp(option, "phase") == 0) {
        selection->phase = value;
        return true;
    }
    if (strcmp(option, "task") == 0) {
        selection->has_task = true;
        return og_take_number(option, value, 0, UINT64_MAX, &selection->task);
    }
    selection->has_process = true;
    return og_take_number(option, value, 0, UINT64_MAX, &selection->process);
}
