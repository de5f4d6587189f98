#include "base/io/scratch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A list, newest first, because a signal handler must find it whole at any moment. */
typedef struct noted_path {
    struct noted_path *older;
    char path[];
} noted_path;

static noted_path *_Atomic newest;
static const noted_path *newest_inherited;
static size_t noted_count;

static noted_path *new_note(const char *path)
{
    noted_path *noted = og_alloc(1, sizeof *noted + strlen(path) + 1);
    memcpy(noted->path, path, strlen(path) + 1);
    return noted;
}

static void add_note(noted_path *noted)
{
    noted->older = newest;
    newest = noted;
    noted_count++;
}

void og_scratch_add(const char *path)
{
    add_note(new_note(path));
}

const char *og_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

char *og_scratch_folder(void)
{
    char *path = og_format("%s/otter-graph-XXXXXX", og_temporary_folder());
    /* The name is known only once the folder exists, so neither a signal nor a lack of memory may
     * come in between. */
    noted_path *noted = new_note(path);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = 0;
    if (mkdtemp(noted->path))
        add_note(noted);
    else
        error = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return memcpy(path, noted->path, strlen(path));
    OG_FREE(noted, path);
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
