#include "cli.h"
#include "workers.h"

int main(int argc, char **argv)
{
    og_guard_process();
    if (argc > 1 && strcmp(argv[1], "validate") == 0)
        return (int)og_validate_command(argc - 1, argv + 1);
    return (int)og_convert_command(argc, argv);
}
