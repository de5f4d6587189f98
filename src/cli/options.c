#include "cli/options.h"

#include "base/text.h"

#include <stdio.h>

enum {
    HELP_COLUMN = 26
};

static const og_option help_option = {"help", 'h', NULL, .help = "show this text"};
static const og_option version_option = {"version", 0, NULL, .help = "show the version"};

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

static og_exit print_help(const og_command *command, const og_option *options)
{
    og_writer text = {0};
    og_put_format(&text, "%s\nOptions:\n", command->introduction);
    for (const og_option *option = options; option->name; option++)
        put_option(&text, option);
    put_option(&text, &help_option);
    put_option(&text, &version_option);
    og_put_format(&text, "\n%s", command->epilogue);
    return og_print_collected(&text);
}

/* Abbreviations are not accepted, as getopt_long would: a new option could break a script's. */
static bool matches(const og_option *option, const char *word)
{
    if (word[1] != '-')
        return word[1] == option->letter;
    const size_t length = strcspn(word + 2, "=");
    return length == strlen(option->name) && strncmp(word + 2, option->name, length) == 0;
}

/* The VALUE of -oVALUE or --output=VALUE; NULL if the word has none. */
static const char *attached_value(const char *word)
{
    if (word[1] != '-')
        return word[2] ? word + 2 : NULL;
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

/* Takes the option at argv[*at], and moves past its value. Returns NULL, or what is wrong. */
static char *take_option(const og_option *option, og_options *shared, char **argv, int *at)
{
    const char *word = argv[*at];
    const char *value = attached_value(word);
    const bool needs_value = option->argument && !is_optional(option);
    if (needs_value && !value)
        value = argv[++*at];
    if (needs_value && (!value || !*value))
        return og_format("%s needs a value: %s", word, option->argument);
    if (value && !option->argument)
        return og_format("--%s takes no value", option->name);
    char name[32];
    (void)snprintf(name, sizeof name, "--%s", option->name);
    if (option->is_given)
        *option->is_given = true;
    if (option->read)
        return option->read(option->to, name, value);
    return option->is_given ? NULL : og_set_option(shared, name, value);
}

/* For an option that is not in the command's table. */
static og_exit answer_other_option(const og_command *command, const og_option *options,
                                   const char *word)
{
    if (matches(&help_option, word))
        return print_help(command, options);
    if (matches(&version_option, word))
        return og_print("otter-graph " OG_VERSION "\n");
    return og_trouble("unknown option %s; see %s --help", word, command->name);
}

bool og_parse_options(const og_command *command, const og_option *options, og_options *shared,
                      int argc, char **argv, og_operands *operands, og_exit *status)
{
    *status = OG_EXIT_TROUBLE;
    *operands = (og_operands){argv + 1, 0};
    bool takes_options = true;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        if (takes_options && strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (!takes_options || word[0] != '-' || !word[1]) {
            operands->items[operands->count++] = argv[at];
        } else {
            const og_option *option = options;
            while (option->name && !matches(option, word))
                option++;
            if (!option->name)
                *status = answer_other_option(command, options, word);
            if (!option->name || !og_accept(take_option(option, shared, argv, &at)))
                return false;
        }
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

char *og_read_text(void *to, const char *option, const char *value)
{
    (void)option;
    *(const char **)to = value;
    return NULL;
}

char *og_read_real(const char *option, const char *value, const char *unit, double *real)
{
    char *end = NULL;
    *real = strtod(value, &end);
    if (end != value && (!*end || strcmp(end, unit) == 0) && *real >= 0)
        return NULL;
    return og_format("%s takes a number from 0 up, such as 2.5, not \"%s\"", option, value);
}
