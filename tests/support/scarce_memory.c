#include "scarce_memory.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer) ||                           \
    __has_feature(thread_sanitizer)
const bool is_malloc_sanitized = true;
#define NEXT(name) __typeof__(name) next_##name __asm__("__interceptor_" #name)
#else
const bool is_malloc_sanitized = false;
#define NEXT(name) __typeof__(name) next_##name __asm__("__libc_" #name)
#endif
NEXT(malloc);
NEXT(calloc);
NEXT(realloc);
NEXT(free);

/* These run before the sanitizers are ready. */
#if __has_feature(thread_sanitizer)
#define EARLY __attribute__((disable_sanitizer_instrumentation))
#else
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#endif
#define CALLER ((uintptr_t)__builtin_return_address(0))

enum {
    MAX_BLOCKS = 1 << 16
};

typedef struct {
    const char *name;
    uintptr_t first, end;
} code_range;

static shortage plan;
static code_range culprit, owner, loader;
static atomic_bool is_short, is_noting;
static atomic_size_t counted;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MAX_BLOCKS];
static size_t block_count;

static bool is_in(const code_range *range, uintptr_t address)
{
    return address >= range->first && address < range->end;
}

static bool is_refused(uintptr_t caller)
{
    if (!is_in(&culprit, caller))
        return false;
    const size_t number = ++counted;
    if (!plan.failing || number < plan.failing || (number > plan.failing && !plan.is_lasting))
        return false;
    errno = ENOMEM;
    return true;
}

static void note(void *block, uintptr_t caller)
{
    /* The loader keeps the tables of ended threads for the next ones. */
    if (!block || is_in(&loader, caller) || (plan.owner && !is_in(&owner, caller)))
        return;
    pthread_mutex_lock(&lock);
    if (block_count == MAX_BLOCKS)
        abort();
    blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
}

static void forget(const void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

EARLY void *malloc(size_t size)
{
    if (is_short && is_refused(CALLER))
        return NULL;
    void *block = next_malloc(size);
    if (is_noting)
        note(block, CALLER);
    return block;
}

EARLY void *calloc(size_t nmemb, size_t size)
{
    if (is_short && is_refused(CALLER))
        return NULL;
    void *block = next_calloc(nmemb, size);
    if (is_noting)
        note(block, CALLER);
    return block;
}

EARLY void *realloc(void *ptr, size_t size)
{
    if (is_short && is_refused(CALLER))
        return NULL;
    if (is_noting && ptr)
        forget(ptr);
    void *block = next_realloc(ptr, size);
    if (is_noting)
        note(block, CALLER);
    return block;
}

EARLY void free(void *ptr)
{
    if (is_noting && ptr)
        forget(ptr);
    next_free(ptr);
}

/* By its name or, without one, by its address. */
static int find_code(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    code_range *range = data;
    if (range->name ? !strstr(library->dlpi_name, range->name) : library->dlpi_addr != range->first)
        return 0;
    range->first = library->dlpi_addr;
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_LOAD)
            range->end =
                range->first + library->dlpi_phdr[i].p_vaddr + library->dlpi_phdr[i].p_memsz;
    return 1;
}

static void spare_child(void)
{
    is_short = is_noting = false;
}

void begin_shortage(shortage planned)
{
    if (!loader.first) {
        loader.first = getauxval(AT_BASE);
        dl_iterate_phdr(find_code, &loader);
        pthread_atfork(NULL, NULL, spare_child);
    }
    plan = planned;
    culprit = (code_range){.name = plan.library};
    dl_iterate_phdr(find_code, &culprit);
    owner = (code_range){.name = plan.owner};
    if (plan.owner)
        dl_iterate_phdr(find_code, &owner);
    counted = block_count = 0;
    is_short = is_noting = true;
}

size_t end_shortage(void)
{
    is_short = false;
    return counted;
}

size_t count_leaked_blocks(void)
{
    is_noting = false;
    return block_count;
}
