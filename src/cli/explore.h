#pragma once

#include "cli/cli.h"

/* `argv` starts with the command's name. */
og_exit og_explore_command(int argc, char **argv);
