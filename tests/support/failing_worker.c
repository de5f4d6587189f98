#include "failing_worker.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define NEXT(name) __typeof__(name) next_##name __asm__("__libc_" #name)
NEXT(malloc);
NEXT(calloc);
NEXT(realloc);

static worker_plan *plan;

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv(WORKER_PLAN_VARIABLE);
    const int file = path ? open(path, O_RDWR) : -1;
    if (file < 0)
        return;
    void *mapped = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED)
        plan = mapped;
    close(file);
}

/* Only a worker leads a process group and has either further threads or a signal for its parent's
 * death. The helper has neither, and the children that run Graphviz lead no group. */
static bool is_worker(void)
{
    int death_signal = 0;
    prctl(PR_GET_PDEATHSIG, &death_signal);
    return getpgrp() == getpid() && (death_signal || gettid() != getpid());
}

static bool is_refused(const void *caller)
{
    Dl_info found;
    if (!plan || !*plan->library || !is_worker() || !dladdr(caller, &found) ||
        !strstr(found.dli_fname, plan->library))
        return false;
    const size_t number = ++plan->counted;
    if (!plan->failing || number < plan->failing || (number > plan->failing && !plan->is_lasting))
        return false;
    if (plan->is_bug) {
        (void)!write(STDERR_FILENO, PLANTED_BUG "\n", sizeof PLANTED_BUG);
        abort();
    }
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : next_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : next_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return is_refused(__builtin_return_address(0)) ? NULL : next_realloc(ptr, size);
}
