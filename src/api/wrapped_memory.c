/* Memory. Once an attempt has failed there is no more of it, which stops its other threads. */
#include "api/attempt.h"
#include "api/wrap.h"

#include <errno.h>

static void *held(void *block)
{
    if (block && !og_try_to_acquire(block, og_release_block))
        return NULL;
    return block;
}

/* Compilers turn other calls into this one. */
WRAP(malloc, void *, size_t size)
{
    if (og_has_failed())
        return NULL;
    return held(real_malloc(size));
}

WRAP(calloc, void *, size_t count, size_t size)
{
    if (og_has_failed())
        return NULL;
    return held(real_calloc(count, size));
}

WRAP(realloc, void *, void *block, size_t size)
{
    if (og_has_failed())
        return NULL;
    const bool is_ours = !block || og_let_go(block, og_release_block);
    void *moved = real_realloc(block, OG_MAX(size, 1U));
    if (!is_ours)
        return moved;
    if (!moved)
        held(block);
    return held(moved);
}

WRAP(reallocarray, void *, void *block, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    return wrapped_realloc(block, bytes);
}

WRAP(free, void, void *block)
{
    if (block)
        og_let_go(block, og_release_block);
    real_free(block);
}

/* Its callers would take a lack of memory for a missing file. */
WRAP(realpath, char *, const char *path, char *room)
{
    char *real = real_realpath(path, room);
    if (!real && errno == ENOMEM)
        og_note_failure(OG_LACK_OF_MEMORY);
    if (room)
        return real;
    return held(real);
}
