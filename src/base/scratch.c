#include "base/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* A list, newest first, because a signal handler must find it whole at any moment. */
typedef struct noted_path {
    struct noted_path *older;
    char *path;
} noted_path;

static noted_path *_Atomic newest;
static const noted_path *newest_inherited;
static size_t noted_count;

void og_scratch_add(const char *path)
{
    noted_path *noted = og_alloc(1, sizeof *noted);
    *noted = (noted_path){newest, og_copy(path)};
    newest = noted;
    noted_count++;
}

char *og_scratch_folder(void)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *path = og_format("%s/otter-graph-XXXXXX", parent);
    /* The name is known only once the folder exists, so no signal may come in between. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = 0;
    if (mkdtemp(path))
        og_scratch_add(path);
    else
        error = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return path;
    free(path);
    errno = error;
    return NULL;
}

size_t og_scratch_mark(void)
{
    return noted_count;
}

static void remove_path(const char *path)
{
    if (unlink(path) != 0)
        rmdir(path);
}

void og_scratch_remove(size_t mark)
{
    for (; noted_count > mark; noted_count--) {
        noted_path *noted = newest;
        remove_path(noted->path);
        newest = noted->older;
        free(noted->path);
        free(noted);
    }
}

void og_scratch_remove_at_exit(void)
{
    for (const noted_path *noted = newest; noted != newest_inherited; noted = noted->older)
        remove_path(noted->path);
}

void og_scratch_disown(void)
{
    newest_inherited = newest;
}
