/* Two parallel regions. In each, three tasks come before a taskwait and one after it. */
static volatile int sink;

int main(void)
{
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3)
#pragma omp single
        {
            for (int i = 0; i < 3; i++) {
#pragma omp task
                sink = i;
            }
#pragma omp taskwait
#pragma omp task
            sink = round;
        }
    }
    return 0;
}
