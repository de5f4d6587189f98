/* Starting a team costs more than the loop does, and there is no serial work to split.
 * threads: 2 */
#include "nap.h"

double cell[256];

int main(int argc, char **argv)
{
    int steps = argc > 1 ? 1 : 1500;
    for (int step = 0; step < steps; step++) {
#pragma omp parallel for /* CAUSE small-regions */
        for (int i = 0; i < 256; i++) {
            cell[i] += i;
            if (argc > 1)
                nap_ms(1);
        }
    }
    return 0;
}
