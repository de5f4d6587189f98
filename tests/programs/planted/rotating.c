/* Each thread has one long round, and all wait for it. Mended, they do not wait.
 * compilers: clang
 * gain: 315 */
#include "nap.h"
#include <omp.h>

int main(int argc, char **argv)
{
#pragma omp parallel /* CAUSE loop-imbalance */
    for (int round = 0; round < 8; round++) {
        nap_ms(omp_get_thread_num() == round ? 50 : 5);
        if (argc == 1) {
#pragma omp barrier /* WAIT */
        }
    }
    return 0;
}
