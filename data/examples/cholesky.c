/* Tiled Cholesky factorisation, ordered by depend clauses alone. Usage: cholesky [TILES] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 64,
    MOST_TILES = 64
};

typedef double tile[SIDE][SIDE];

/* a = the lower triangle l with l * transpose(l) = a */
static void factor(tile a)
{
    for (int j = 0; j < SIDE; j++) {
        for (int i = j; i < SIDE; i++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrt(a[j][j]) : a[i][j] / a[j][j];
        }
    }
}

/* a = a / transpose(l) */
static void solve(tile l, tile a)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * l[j][k];
            a[i][j] /= l[j][j];
        }
    }
}

/* c = c - a * transpose(b) */
static void update(tile a, tile b, tile c)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                c[i][j] -= a[i][k] * b[j][k];
}

int main(int argc, char **argv)
{
    static tile a[MOST_TILES][MOST_TILES];
    const long tiles = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
    if (tiles < 1 || tiles > MOST_TILES)
        return 2;
    for (int i = 0; i < tiles * SIDE; i++)
        for (int j = 0; j <= i; j++)
            a[i / SIDE][j / SIDE][i % SIDE][j % SIDE] = 1 + (i == j) * (double)tiles * SIDE;

#pragma omp parallel
#pragma omp single
    for (int k = 0; k < tiles; k++) {
#pragma omp task depend(inout : a[k][k])
        factor(a[k][k]);
        for (int i = k + 1; i < tiles; i++) {
#pragma omp task depend(in : a[k][k]) depend(inout : a[i][k])
            solve(a[k][k], a[i][k]);
        }
        for (int i = k + 1; i < tiles; i++) {
            for (int j = k + 1; j <= i; j++) {
#pragma omp task depend(in : a[i][k], a[j][k]) depend(inout : a[i][j])
                update(a[i][k], a[j][k], a[i][j]);
            }
        }
    }
    printf("%f\n", a[tiles - 1][tiles - 1][SIDE - 1][SIDE - 1]);
    return 0;
}
