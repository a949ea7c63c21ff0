/* Markers around a parallel region, and within it across a barrier. */
#include <corewise/marker.h>

#include "work.h"

int main(void)
{
    cw_region_start("outer");
#pragma omp parallel num_threads(2)
    {
        cw_region_start("inner");
        touch_pages(300);
#pragma omp barrier
        touch_pages(200);
        cw_region_stop("inner");
    }
    return cw_region_stop("outer");
}
