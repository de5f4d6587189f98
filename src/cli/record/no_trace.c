#include "base/io/files.h"
#include "cli/record/launch.h"
#include "journal/environment.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Opens the program that execvp would run. -1 if it cannot be read. */
static int open_program(const char *program, uint64_t *size)
{
    if (strchr(program, '/'))
        return og_open_regular(program, size);
    char *folders = og_copy(og_variable("PATH"));
    int file = -1;
    for (char *rest = folders; rest && file < 0;) {
        char *path = og_join_path(strsep(&rest, ":"), program);
        if (access(path, X_OK) == 0)
            file = og_open_regular(path, size);
        free(path);
    }
    free(folders);
    return file;
}

static bool has_text(const void *bytes, size_t size, const char *text)
{
    return memmem(bytes, size, text, strlen(text));
}

static const char *explain(const void *bytes, size_t size, mode_t mode)
{
    /* Each runtime contains the names of its environment variables, even in a stripped program. */
    if (has_text(bytes, size, "GOMP_SPINCOUNT") || has_text(bytes, size, "KMP_BLOCKTIME"))
        return "its OpenMP runtime is linked statically, where the recorder cannot get between; "
               "link it without -static";
    if (mode & (S_ISUID | S_ISGID))
        return "the loader preloads nothing into a set-id program; record a plain copy of it";
    if (!OG_HAS_OMPT && has_text(bytes, size, "__kmpc_"))
        return "it uses libomp, and this otter-graph was built without omp-tools.h";
    return NULL;
}

const char *og_explain_no_trace(const char *program)
{
    const char *cause = NULL;
    uint64_t size = 0;
    const int file = open_program(program, &size);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && size > SELFMAG) {
        void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
        if (bytes != MAP_FAILED && memcmp(bytes, ELFMAG, SELFMAG) == 0)
            cause = explain(bytes, size, status.st_mode);
        if (bytes != MAP_FAILED)
            munmap(bytes, size);
    }
    if (file >= 0)
        close(file);
    return cause;
}
