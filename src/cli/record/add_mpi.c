/* Describes an MPI for the recorder, by a small program that the MPI's own compiler builds. */
#include "base/io/files.h"
#include "base/io/output_file.h"
#include "base/io/remove_tree.h"
#include "base/io/scratch.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/record/launch.h"
#include "journal/added_mpis.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    MAX_ANSWER_BYTES = PATH_MAX + OG_MAX_MPI_VERSION_BYTES + OG_MAX_MPI_DESCRIPTION_BYTES
};

extern const unsigned char og_embedded_mpi_probe_c_in[];

static const char lists[] = "#define FACTS"
#define NUMBER(name, expression, ...) " NUMBER(" #name ", " #expression ")"
#define WORD(name, expression, ...) " WORD(" #name ", " #expression ")"
#include "journal/mpi_abi.inc"
                            "\n#define FUNCTIONS"
#define FUNCTION(name, ...) " FUNCTION(" #name ")"
#include "journal/mpi_functions.inc"
                            "\n";

/* Returns 0 or an errno. */
static int write_file(const char *path, const char *text)
{
    og_output_file file;
    const int error = og_output_open(&file, path);
    if (error)
        return error;
    og_put(&file.writer, text);
    return og_output_commit(&file);
}

/* The command's own messages reach the user. */
static bool run(const char *const *words, const char *what_failed)
{
    pid_t child = 0;
    int status = 0;
    const int error = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (error)
        og_trouble("cannot run %s: %s", words[0], strerror(error));
    else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status)
        og_trouble("%s", what_failed);
    else
        return true;
    return false;
}

static bool run_probe(const char *compiler, const char *folder, char *answer)
{
    char *source = og_join_path(folder, "probe.c");
    char *probe = og_join_path(folder, "probe");
    char *output = og_join_path(folder, "answer");
    char *text = og_format("#define MAX_STATUS_BYTES %d\n%s%s", OG_MAX_MPI_STATUS_BYTES, lists,
                           (const char *)og_embedded_mpi_probe_c_in);
    const int error = write_file(source, text);
    if (error)
        og_trouble("cannot write %s: %s; set TMPDIR to another folder", source, strerror(error));
    const bool has_run =
        !error &&
        run((const char *[]){compiler, source, "-o", probe, "-ldl", NULL},
            "that compiler cannot build a program for MPI 3.0; name the MPI's mpicc") &&
        run((const char *[]){probe, output, NULL},
            "a program from that compiler does not run here; load the MPI's module first");
    if (has_run)
        og_read_start(output, answer, MAX_ANSWER_BYTES);
    OG_FREE(text, output, probe, source);
    return has_run;
}

static void make_folders(const char *path)
{
    char *start = og_copy(path);
    for (char *slash = start; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(start, 0777);
    }
    free(start);
}

/* Returns 0 or an errno. */
static int store_in(const char *folder, const char *name, const char *description)
{
    char *path = og_join_path(folder, name);
    make_folders(path);
    const int error = write_file(path, description);
    free(path);
    return error;
}

static og_exit store(const char *recorder, const char *library, const char *version)
{
    const char *description = version + strlen(version) + 1;
    char name[NAME_MAX];
    char folder[PATH_MAX];
    og_name_added_mpi(name, sizeof name, library, version);
    const bool is_for_all = og_name_site_folder_of_mpis(folder, sizeof folder, recorder) &&
                            store_in(folder, name, description) == 0;
    if (!is_for_all && !og_name_user_folder_of_mpis(folder, sizeof folder))
        return og_trouble("the installation cannot be written, and HOME names no folder; set "
                          "XDG_DATA_HOME to a folder that all nodes see");
    const int error = is_for_all ? 0 : store_in(folder, name, description);
    if (error)
        return og_trouble("cannot write into %s: %s; set XDG_DATA_HOME to a folder that you can "
                          "write to, and that all nodes see",
                          folder, strerror(error));
    og_trouble("record now sees the messages of %s, %s. Its description is %s/%s", library,
               is_for_all ? "for all users of this installation" : "for you", folder, name);
    return OG_EXIT_DONE;
}

static og_exit take_answer(const char *compiler, const char *recorder, const char *answer)
{
    const char *second = answer + strlen(answer) + 1;
    char library[PATH_MAX];
    if (!*answer || !realpath(answer, library))
        return og_trouble("record cannot see the messages of the MPI of %s: %s", compiler,
                          !*answer && *second ? second : "its library is not found");
    return store(recorder, library, second);
}

og_exit og_add_mpi(const char *compiler)
{
    char *recorder = og_find_recorder();
    char *folder = recorder ? og_scratch_folder() : NULL;
    og_exit status = OG_EXIT_TROUBLE;
    if (recorder && !folder)
        og_trouble("cannot make a folder in %s: %s; set TMPDIR to another", og_temporary_folder(),
                   strerror(errno));
    (void)signal(SIGCHLD, SIG_DFL);
    char *answer = og_alloc(MAX_ANSWER_BYTES + 3, 1);
    if (folder && run_probe(compiler, folder, answer))
        status = take_answer(compiler, recorder, answer);
    if (folder)
        og_remove_tree(folder);
    og_scratch_remove(0);
    OG_FREE(answer, folder, recorder);
    return status;
}
