/* exec runs no destructor, so it is wrapped: otherwise it would look like a kill. */
#include "record/core/lifetime.h"
#include "record/processes/libc.h"

#include <alloca.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef char *const words[];

OG_TYPED_WRAPPER(int, execve, const char *path, words argv, words envp)
{
    og_before_exec(path, envp);
    return og_after_failed_exec(OG_NEXT(execve)(path, argv, envp));
}

OG_TYPED_WRAPPER(int, execvpe, const char *file, words argv, words envp)
{
    og_before_exec(file, envp);
    return og_after_failed_exec(OG_NEXT(execvpe)(file, argv, envp));
}

OG_TYPED_WRAPPER(int, fexecve, int file, words argv, words envp)
{
    og_before_exec("a program that was given by its descriptor", envp);
    return og_after_failed_exec(OG_NEXT(fexecve)(file, argv, envp));
}

/* libc has this only from version 2.34 on. */
OG_EXPORTED int wrap_execveat(int folder, const char *path, words argv, words envp,
                              int flags) __asm__("execveat");

int wrap_execveat(int folder, const char *path, words argv, words envp, int flags)
{
    og_before_exec(path, envp);
    return og_after_failed_exec((int)syscall(SYS_execveat, folder, path, argv, envp, flags));
}

OG_EXPORTED int execv(const char *path, words argv)
{
    return wrap_execve(path, argv, environ);
}

OG_EXPORTED int execvp(const char *file, words argv)
{
    return wrap_execvpe(file, argv, environ);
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

EXEC_LIST(execl, path, wrap_execve, false)
EXEC_LIST(execle, path, wrap_execve, true)
EXEC_LIST(execlp, file, wrap_execvpe, false)
