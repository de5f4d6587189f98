#include "cli/options.h"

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

static bool take_shared(og_options *shared, const char *name, const char *value)
{
    char *option = og_format("--%s", name);
    const bool is_taken = og_accept(og_set_option(shared, option, value));
    free(option);
    return is_taken;
}

/* Takes the option at argv[*at], and moves past its value. */
static bool take_option(const og_command *command, char **argv, int *at, og_options *shared,
                        void *settings, og_exit *status)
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
        else if (og_is_shared_option(option->name))
            return take_shared(shared, option->name, value);
        else
            return command->take(settings, i, value);
        return false;
    }
    og_trouble("unknown option %s; see %s --help", word, command->name);
    return false;
}

bool og_parse_options(const og_command *command, int argc, char **argv, og_options *shared,
                      void *settings, og_operands *operands, og_exit *status)
{
    *status = OG_EXIT_TROUBLE;
    *operands = (og_operands){argv + 1, 0};
    bool takes_options = true;
    for (int at = 1; at < argc; at++) {
        if (takes_options && strcmp(argv[at], "--") == 0)
            takes_options = false;
        else if (!takes_options || argv[at][0] != '-' || !argv[at][1])
            operands->items[operands->count++] = argv[at];
        else if (!take_option(command, argv, &at, shared, settings, status))
            return false;
    }
    return true;
}

bool og_accept(char *mistake)
{
    if (!mistake)
        return true;
    og_trouble("%s", mistake);
    free(mistake);
    return false;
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
