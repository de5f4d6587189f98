/* unknown-calls RECORDER: copies those names from standard input that the recorder does not know.
 */
#include "record/core/known_calls.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *recorder = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    if (!recorder) {
        (void)fprintf(stderr, "usage: unknown-calls RECORDER < NAMES\n");
        return 2;
    }
    const og_module module = og_module_at(dlsym(recorder, "GOMP_parallel"));
    const og_symbol_table wrappers = og_symbols_of(&module);
    for (char name[1024]; scanf("%1023s", name) == 1;)
        if (og_is_unknown_call(&wrappers, name))
            puts(name);
    return 0;
}
