/* One of everything that the recorder writes: 11 tasks. Needs OMP_CANCELLATION=true. */
#include <omp.h>

static volatile int sink;

int main(void)
{
    int a = 0;
    int b = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : a)
        a = 1;
#pragma omp task depend(in : a) depend(mutexinoutset : b)
        b += a;
#pragma omp task depend(in : a) depend(mutexinoutset : b)
        b += a;
#pragma omp taskwait depend(in : b)
#pragma omp task if (0)
        sink = b;
#pragma omp taskgroup
        {
#pragma omp task if (0)
            {
#pragma omp cancel taskgroup
            }
#pragma omp task
            sink = 1;
        }
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        sink = 2;
        omp_fulfill_event(event);
#pragma omp task untied
        {
#pragma omp taskgroup
            {
#pragma omp task
                sink = 4;
#pragma omp task
                sink = 5;
            }
        }
#pragma omp taskwait
#pragma omp task
        sink = 3;
    }
    return 0;
}
