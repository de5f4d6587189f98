#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    OWN_MAPPING_BYTES = 2 << 20, /* more than libotf2 takes and frees for each location */
    HUGE_PAGES_BYTES = 4 << 20,
    USUAL_TEXT_BYTES = 512 /* a longer text is formatted twice */
};

static void (*out_of_memory_handler)(void);

void og_on_out_of_memory(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

_Noreturn void og_out_of_memory(void)
{
    if (out_of_memory_handler)
        out_of_memory_handler();
    abort();
}

void og_check_for_lack_of_memory(void)
{
    if (errno == ENOMEM)
        og_out_of_memory();
}

void og_tune_allocator(void)
{
#ifdef __GLIBC__
    /* An arena for each thread would take 64 MB of "ulimit -v", and allocations are few. */
    mallopt(M_ARENA_MAX, 1);
    /* A large array then grows without a copy, and goes back to the system when it is freed. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * OWN_MAPPING_BYTES);
#endif
}

void og_return_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* With small pages, faults and misses of the TLB slow every pass over a large graph. The
 * advice covers the whole mapping, since one that is split cannot grow in place. */
static void *checked(void *items, size_t bytes)
{
    if (!items)
        og_out_of_memory();
    if (bytes >= HUGE_PAGES_BYTES) {
        const size_t into_page = (uintptr_t)items % (size_t)getpagesize();
        madvise((char *)items - into_page, into_page + malloc_usable_size(items), MADV_HUGEPAGE);
    }
    return items;
}

void *og_alloc(size_t count, size_t size)
{
    return checked(calloc(OG_MAX(count, 1U), size), count * size);
}

void *og_resize(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, OG_MAX(count, 1U), size), count * size);
}

uint32_t *og_alloc_none(size_t count)
{
    uint32_t *numbers = og_resize(NULL, count, sizeof *numbers);
    memset(numbers, 0xFF, count * sizeof *numbers);
    return numbers;
}

char *og_copy(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(og_alloc(size, 1), text, size);
}

char *og_vformat(const char *format, va_list arguments)
{
    char usual[USUAL_TEXT_BYTES];
    va_list copy;
    va_copy(copy, arguments);
    const int length = vsnprintf(usual, sizeof usual, format, copy);
    va_end(copy);
    if (length < 0)
        og_out_of_memory();
    const size_t size = (size_t)length + 1;
    char *text = og_resize(NULL, size, 1);
    if (size <= sizeof usual)
        memcpy(text, usual, size);
    else if (vsnprintf(text, size, format, arguments) != length)
        og_out_of_memory();
    return text;
}

char *og_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = og_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void og_free_each(void *const *pointers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(pointers[i]);
}

void *og_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = OG_MAX(wanted, *capacity + *capacity / 2 + 8);
    return og_resize(items, *capacity, size);
}

void og_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

static int compare_strings(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void og_strings_add(og_strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    OG_PUSH(*strings, og_vformat(format, arguments));
    va_end(arguments);
}

void og_strings_sort(og_strings *strings)
{
    OG_SORT(*strings, compare_strings);
}

void og_strings_free(og_strings *strings)
{
    OG_EACH (string, *strings)
        free(*string);
    free(strings->items);
    *strings = (og_strings){0};
}
