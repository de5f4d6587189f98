#include "record/core/own_memory.h"

#include <errno.h>
#include <sys/mman.h>

void *og_own_alloc(size_t bytes)
{
    const int error = errno;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = error;
    return memory == MAP_FAILED ? NULL : memory;
}

void og_own_free(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}
