/* Multiplies and factorises matrices with OpenBLAS. */
#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void dgetrf_(const int *, const int *, double *, const int *, int *, int *);

enum {
    ORDER = 1200
};

static const int order = ORDER;
static double left[ORDER * ORDER], right[ORDER * ORDER], product[ORDER * ORDER];

static __attribute__((noinline)) void fill(double *matrix)
{
    for (int i = 0; i < ORDER * ORDER; i++)
        matrix[i] = drand48();
}

static __attribute__((noinline)) void multiply(void)
{
    dgemm_("N", "T", &order, &order, &order, &(double){1}, left, &order, right, &order,
           &(double){0}, product, &order);
}

static __attribute__((noinline)) int factorise(void)
{
    static int pivots[ORDER];
    int failure = 0;
    dgetrf_(&order, &order, product, &order, pivots, &failure);
    return failure;
}

int main(void)
{
    int failure = 0;
    for (int i = 0; i < 40 && !failure; i++) {
        fill(left);
        fill(right);
        multiply();
        failure = factorise();
    }
    return failure;
}
