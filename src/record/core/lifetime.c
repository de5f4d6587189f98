/* _exit, exec and daemon run no destructor, so they are wrapped: otherwise they would look like a
 * kill. */
#include "record/core/lifetime.h"

#include "record/core/folder.h"
#include "record/core/modules.h"
#include "record/core/thread_state.h"
#include "record/threads/callers.h"
#include "record/threads/pthreads.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef char *const words[];

/* libc's own functions. They are looked up early, since a signal handler or the child of a vfork
 * cannot call dlsym. */
static struct {
    void (*exit)(int);
    int (*execve)(const char *, words, words);
    int (*execvpe)(const char *, words, words);
    int (*fexecve)(int, words, words);
    int (*dlclose)(void *);
    int (*daemon)(int, int);
} next;

static atomic_bool is_exiting;

static void find_next(void)
{
    if (next.exit)
        return;
    next.execve = dlsym(RTLD_NEXT, "execve");
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.fexecve = dlsym(RTLD_NEXT, "fexecve");
    next.dlclose = dlsym(RTLD_NEXT, "dlclose");
    next.daemon = dlsym(RTLD_NEXT, "daemon");
    next.exit = dlsym(RTLD_NEXT, "_exit");
}

static void start_child(void)
{
    const og_thread_state *thread = og_own_state;
    const bool is_in_construct =
        thread && (thread->depth || thread->current != thread->implicit_task.id);
    og_forget_module_readers();
    og_forget_folder();
    og_forget_threads();
    og_forget_pthreads();
    og_forget_sites();
    og_forget_journal(is_in_construct);
}

static void note_exit(void)
{
    og_note_ending(OG_EXITED);
}

__attribute__((constructor)) static void begin(void)
{
    find_next();
    pthread_atfork(og_hold_modules, og_release_modules, start_child);
    (void)at_quick_exit(note_exit);
}

static void begin_exit(void)
{
    is_exiting = true;
}

void og_watch_for_exit(void)
{
    (void)atexit(begin_exit);
}

bool og_is_exiting(void)
{
    return is_exiting;
}

__attribute__((destructor)) static void end(void)
{
    begin_exit();
    og_write_all_lock_counts();
    og_sample_all_threads();
    og_close_journal();
}

OG_EXPORTED void _exit(int status)
{
    find_next();
    note_exit();
    next.exit(status);
    __builtin_unreachable();
}

OG_EXPORTED void _Exit(int status)
{
    _exit(status);
}

OG_EXPORTED int dlclose(void *handle)
{
    find_next();
    og_write_all_lock_counts();
    const int result = next.dlclose(handle);
    og_note_unloading();
    return result;
}

/* Only the child returns, unless the call fails. The child has no journal yet. */
OG_EXPORTED int daemon(int nochdir, int noclose)
{
    find_next();
    note_exit();
    const int result = next.daemon(nochdir, noclose);
    og_note_ending(OG_NO_ENDING);
    return result;
}

static void before_exec(void)
{
    find_next();
    og_note_ending(OG_REPLACED);
}

static int after_failed_exec(int result)
{
    og_note_ending(OG_NO_ENDING);
    return result;
}

OG_EXPORTED int execve(const char *path, words argv, words envp)
{
    before_exec();
    return after_failed_exec(next.execve(path, argv, envp));
}

OG_EXPORTED int execvpe(const char *file, words argv, words envp)
{
    before_exec();
    return after_failed_exec(next.execvpe(file, argv, envp));
}

OG_EXPORTED int fexecve(int fd, words argv, words envp)
{
    before_exec();
    return after_failed_exec(next.fexecve(fd, argv, envp));
}

/* libc has this only from version 2.34 on. */
OG_EXPORTED int og_execveat(int folder, const char *path, words argv, words envp,
                            int flags) __asm__("execveat");

int og_execveat(int folder, const char *path, words argv, words envp, int flags)
{
    before_exec();
    return after_failed_exec((int)syscall(SYS_execveat, folder, path, argv, envp, flags));
}

OG_EXPORTED int execv(const char *path, words argv)
{
    return execve(path, argv, environ);
}

OG_EXPORTED int execvp(const char *file, words argv)
{
    return execvpe(file, argv, environ);
}

static int exec_list(int (*exec)(const char *, words, words), const char *path, const char *first,
                     va_list rest, bool has_environment)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, target, exec, has_environment)                                             \
    OG_EXPORTED int name(const char *(target), const char *arg, ...)                               \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        const int result = exec_list(exec, target, arg, rest, has_environment);                    \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, path, execve, false)
EXEC_LIST(execle, path, execve, true)
EXEC_LIST(execlp, file, execvpe, false)
