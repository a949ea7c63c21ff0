// Kokkos kernels within a profiling region, and a parallel region in a template.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <sys/mman.h>
#include <unistd.h>

static void touch_pages(size_t pages)
{
    size_t page = getpagesize(), size = pages * page;
    void *memory = mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page)
        static_cast<volatile char *>(memory)[offset] = 1;
    munmap(memory, size);
}

namespace solver
{
template <class T> __attribute__((noinline)) T smooth(T start)
{
#pragma omp parallel reduction(+ : start) num_threads(2)
    touch_pages(500);
    return start;
}
} // namespace solver

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard kokkos(argc, argv);
    long sum = 0;
    Kokkos::Profiling::pushRegion("step");
    for (int i = 0; i < 3; i++)
        Kokkos::parallel_for("fill <a>", 4, [](int) { touch_pages(100); });
    Kokkos::parallel_reduce(
        "sum", 100, [](int i, long &part) { part += i; }, sum);
    sum = solver::smooth(sum);
    Kokkos::Profiling::popRegion();
    std::printf("%ld\n", sum);
}
