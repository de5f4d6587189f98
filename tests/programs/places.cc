// Constructs whose lines an optimiser hides. A comment gives each one's kind and function.
#include <omp.h>

static volatile int sink;
static omp_lock_t lock;

namespace solver {
template <class T> void run(T value)
{
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task // create task: solver::run<int> solver::run<double>
    sink = value;
}

struct grid {
    __attribute__((noinline)) void step() const
    {
#pragma omp task // create task: solver::grid::step
        sink = 1;
#pragma omp taskwait // taskwait: solver::grid::step
    }
};
} // namespace solver

__attribute__((noinline)) static void take_lock()
{
    sink = 2;
    omp_set_lock(&lock); // set lock: take_lock
}

__attribute__((noinline)) static void spawn()
{
#pragma omp task // create task: spawn
    sink = 3;
}

#define TWO_TASKS _Pragma("omp task") sink = 1; _Pragma("omp task") sink = 1;

int main(int argc, char **)
{
    omp_init_lock(&lock);
    solver::run(1);
    solver::run(2.0);
#pragma omp parallel // parallel: main
    {
#pragma omp for schedule(dynamic) // for: main
        for (int i = 0; i < 10; i++) {
#pragma omp critical // critical: main
            sink = i;
            take_lock();
            omp_unset_lock(&lock);
        }
#pragma omp for ordered schedule(static, 1) nowait // for: main
        for (int i = 0; i < argc + 6; i++) {
#pragma omp ordered // ordered: main
            sink = i;
        }
        sink = 4;
#pragma omp barrier // barrier: main
#pragma omp single
        {
            solver::grid().step();
            spawn();
            TWO_TASKS // create task: main
#pragma omp task      // create task: main
            {
#pragma omp task // create task: main
                sink = 5;
#pragma omp taskwait // taskwait: main
            }
#pragma omp taskloop num_tasks(3) // create task: main
            for (int i = 0; i < 9; i++)
                sink = i;
        }
    }
}
