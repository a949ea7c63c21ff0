#include "counting/known_work.h"

#include <sys/mman.h>

#include "support/macros.h"

enum { ROUNDS = 200, AVX_QUANTITIES = 4 };

/* The last AVX_QUANTITIES are raised only on a CPU that has AVX. */
static const char *const quantities[] = {
    "instructions",
    "cycles",
    "ref_cycles",
    "uops",
    "branches",
    "taken_branches",
    "conditional_branches",
    "loads",
    "stores",
    "l1d_accesses",
    "flops",
    "dp_flops",
    "sp_flops",
    "fp_instructions",
    "dp_scalar_instructions",
    "sp_scalar_instructions",
    "dp_packed_instructions",
    "sp_packed_instructions",
    "dp_avx_flops",
    "sp_avx_flops",
    "dp_wide_flops",
    "sp_wide_flops",
};

/*
 * Being volatile, the number is loaded, multiplied and stored in each round. Its products are
 * exact, so the floating-point flags of a program that uses the library stay as they are.
 */
#define MULTIPLY(type, bytes)                                                                      \
    do {                                                                                           \
        volatile type number __attribute__((vector_size(bytes))) = {1};                            \
        for (int round = 0; round < ROUNDS; round++)                                               \
            number = number * number;                                                              \
    } while (0)

static void multiply_scalars(void)
{
    volatile double wide = 1;
    volatile float narrow = 1;
    for (int round = 0; round < ROUNDS; round++) {
        wide = wide * wide;
        narrow = narrow * narrow;
    }
}

#ifdef __x86_64__
#define WITH_AVX __attribute__((target("avx")))
#else
#define WITH_AVX
#endif

WITH_AVX static void multiply_wide_vectors(void)
{
    MULTIPLY(double, 32);
    MULTIPLY(float, 32);
}

/* So that an event which counts page faults in a hardware event's place is seen to count too. */
static void touch_fresh_page(void)
{
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return;
    *(volatile char *)page = 1;
    munmap(page, 1);
}

const char *const *known_work_quantities(bool with_avx, size_t *count)
{
    *count = LENGTH(quantities) - (with_avx ? 0 : AVX_QUANTITIES);
    return quantities;
}

void known_work_run(bool with_avx)
{
    touch_fresh_page();
    multiply_scalars();
    MULTIPLY(double, 16);
    MULTIPLY(float, 16);
    if (with_avx)
        multiply_wide_vectors();
}
