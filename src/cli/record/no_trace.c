#include "base/io/files.h"
#include "base/text.h"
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

static bool has_interpreter(const void *bytes, size_t size)
{
    const ElfW(Ehdr) *header = bytes;
    for (size_t i = 0; i < header->e_phnum && header->e_phoff < size; i++) {
        ElfW(Phdr) segment;
        const size_t offset = header->e_phoff + i * sizeof segment;
        if (offset + sizeof segment > size)
            break;
        memcpy(&segment, (const char *)bytes + offset, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

static const char *explain_openmp(const void *bytes, size_t size, mode_t mode)
{
    (void)mode;
    /* Each runtime contains the names of its environment variables, even in a stripped program. */
    if (has_text(bytes, size, "GOMP_SPINCOUNT") || has_text(bytes, size, "KMP_BLOCKTIME"))
        return "its OpenMP runtime is linked statically, where the recorder cannot get between; "
               "link it without -static";
    if (!OG_HAS_OMPT && has_text(bytes, size, "__kmpc_"))
        return "it uses libomp, and this otter-graph was built without omp-tools.h";
    return NULL;
}

static const char *explain_loading(const void *bytes, size_t size, mode_t mode)
{
    const unsigned char own_class = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32;
    if (mode & (S_ISUID | S_ISGID))
        return "the loader preloads nothing into a set-id program; record a plain copy of it";
    if (((const unsigned char *)bytes)[EI_CLASS] != own_class)
        return "it is built for another kind of processor than the recorder";
    if (has_interpreter(bytes, size))
        return NULL;
    if (has_text(bytes, size, "\xff Go buildinf:"))
        return "it is a Go program, which calls the kernel without libc";
    return og_text_or(explain_openmp(bytes, size, mode),
                      "it is linked statically, so no recorder can be loaded into it; link it "
                      "without -static");
}

static const char *look_at_program(const char *program,
                                   const char *(*explain)(const void *, size_t, mode_t))
{
    const char *cause = NULL;
    uint64_t size = 0;
    const int file = open_program(program, &size);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && size >= sizeof(ElfW(Ehdr))) {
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

const char *og_explain_no_trace(const char *program)
{
    return look_at_program(program, explain_loading);
}

const char *og_explain_unseen_openmp(const char *program)
{
    return look_at_program(program, explain_openmp);
}
