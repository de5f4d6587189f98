/* many TASKS MICROSECONDS [fork]: independent tasks that spin for that long. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const long tasks = strtol(argv[1], NULL, 10);
    const double seconds = strtod(argv[2], NULL) / 1e6;
    const char *twist = argc > 3 ? argv[3] : "";
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < tasks; i++) {
#pragma omp task
        for (const double end = seconds ? omp_get_wtime() + seconds : 0;
             end && omp_get_wtime() < end;) {
        }
    }
    if (strcmp(twist, "fork") == 0 && fork() == 0)
        exit(0);
    wait(NULL);
    puts("done");
    return 0;
}
