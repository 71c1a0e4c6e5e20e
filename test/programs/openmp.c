/* Reports for each thread of an OpenMP team, in their order. */
#include "report.h"

#include <omp.h>

int main(void)
{
#pragma omp parallel for ordered schedule(static, 1)
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
#pragma omp ordered
        report_affinity();
    }
    return 0;
}
