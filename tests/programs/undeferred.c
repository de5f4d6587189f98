/* A chain of four tasks, of which every other one is undeferred. */
static int value;

int main(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 4; i++) {
#pragma omp task depend(inout : value) if (i % 2)
        value++;
    }
    return value != 4;
}
