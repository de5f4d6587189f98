/* What libgomp's wrappers must hand on unharmed. It exits with the number of the check that fails.
 */
#include <omp.h>
#include <stdint.h>

/* libomp aligns a task's data to no more. */
#ifdef __clang__
#define ALIGNMENT 8
#else
#define ALIGNMENT 128
#endif

static volatile int yes = 1;

static int run_taskloops(void)
{
    long sum = 0;
    int last = 0;
    int list[64] = {7};
    _Alignas(ALIGNMENT) double aligned = 1;
#pragma omp taskloop grainsize(3) reduction(+ : sum) /* 3 tasks */
    for (int i = 10; i > 0; i--)
        sum += i;
#pragma omp taskloop num_tasks(4) lastprivate(last) firstprivate(list) /* 4 */
    for (unsigned long long i = UINT64_MAX - 21; i < UINT64_MAX - yes; i += 2)
        last = list[0] + (int)(UINT64_MAX - i);
#pragma omp taskloop num_tasks(4) /* none */
    for (int i = yes; i < 1; i++)
        list[i] = 0;
#pragma omp task firstprivate(aligned, list) shared(sum) /* 1 */
    sum += (long)list[0] * ((uintptr_t)&aligned % ALIGNMENT == 0);
#pragma omp taskwait
    return sum == 62 && last == 10;
}

static int run_loops(void)
{
    int grid[4][4] = {{1}};
    int sum = 0;
    int agreed = 0;
#pragma omp parallel reduction(task, + : sum) num_threads(2)
    {
        int own = 0;
#pragma omp single copyprivate(own)
        own = 5;
#pragma omp atomic
        agreed += own;
#pragma omp for ordered(2) schedule(dynamic)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
                grid[i][j] += (i ? grid[i - 1][j] : 0) + (j ? grid[i][j - 1] : 0);
#pragma omp ordered depend(source)
            }
#pragma omp sections
        {
#pragma omp section
#pragma omp task in_reduction(+ : sum) /* 1 */
            sum += 2;
#pragma omp section
            sum += 3;
        }
    }
    return grid[3][3] == 20 && sum == 5 && agreed == 10;
}

static int run_locks(void)
{
    omp_nest_lock_t nested;
    omp_lock_t plain;
    omp_init_nest_lock(&nested);
    omp_init_lock(&plain);
    omp_set_nest_lock(&nested);
    const int depth = omp_test_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    omp_set_lock(&plain);
    int is_taken = 1;
#pragma omp task shared(is_taken, plain) /* 1 */
    is_taken = omp_test_lock(&plain);
#pragma omp taskwait
    omp_unset_lock(&plain);
    return depth == 2 && !is_taken;
}

int main(void)
{
    int results[3] = {0};
    int teams = 0;
#pragma omp parallel
#pragma omp single
    {
        results[0] = run_taskloops();
        results[1] = run_locks();
    }
    results[2] = run_loops();
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
#pragma omp atomic
    teams++;
    for (int i = 0; i < 3; i++)
        if (!results[i])
            return i + 1;
    return 4 * (teams != 2);
}
