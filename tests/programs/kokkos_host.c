/* Loads and calls a tool as Kokkos does, around a region that all its kernels share. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *tool;

static void run_kernel(const char *label)
{
    uint64_t id = 0;
    if (tool)
        ((void (*)(const char *, uint32_t, uint64_t *))dlsym(tool, "kokkosp_begin_parallel_for"))(
            label, 0, &id);
#pragma omp parallel
    usleep(20000);
    if (tool)
        ((void (*)(uint64_t))dlsym(tool, "kokkosp_end_parallel_for"))(id);
}

bool has_tool(void) __asm__("_ZN6Kokkos5Tools20profileLibraryLoadedEv");

bool has_tool(void)
{
    return getenv("HAS_OWN_CALLBACKS");
}

int main(int argc, char **argv)
{
    const char *path = getenv("KOKKOS_TOOLS_LIBS");
    puts(path ? path : "none");
    if (path && *path)
        tool = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (tool)
        ((void (*)(const char *))dlsym(tool, "kokkosp_push_profile_region"))("step");
    for (int i = 1; i < argc; i++) {
        if (tool && i == argc - 1)
            ((void (*)(void))dlsym(tool, "kokkosp_pop_profile_region"))();
        run_kernel(argv[i]);
    }
    return 0;
}
