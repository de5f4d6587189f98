/* endings HOW [inside]: ten tasks, and then that ending, in a task or after the parallel region. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int sink;

static void on_crash(int number)
{
    (void)number;
    _exit(42);
}

static void end(const char *how, const char *self)
{
    if (strcmp(how, "exit") == 0)
        exit(3);
    if (strcmp(how, "_exit") == 0)
        _exit(3);
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(3);
    if (strcmp(how, "exec") == 0)
        execl(self, self, "exit", (char *)NULL);
    if (strcmp(how, "failed-exec") == 0)
        execlp("/nonexistent", "nonexistent", (char *)NULL);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "crash") == 0 || strcmp(how, "handled") == 0)
        (void)raise(SIGSEGV);
    if (strcmp(how, "interrupt") == 0)
        kill(0, SIGINT);
    else if (strcmp(how, "terminate") == 0)
        kill(0, SIGTERM);
    else
        kill(0, SIGKILL);
    pause();
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "handled") == 0)
        (void)signal(SIGSEGV, on_crash);
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < 9; i++) {
#pragma omp task
            sink = i;
        }
#pragma omp taskwait
#pragma omp task /* LAST */
        if (argc > 2)
            end(argv[1], argv[0]);
    }
    end(argv[1], argv[0]);
    return 0;
}
