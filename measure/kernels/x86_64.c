/* The kernels for x86-64: scalar, SSE, AVX and AVX-512. */
#include <string.h>

#include "kernels/describe.h"
#include "support/macros.h"

/* 14 independent chains hide the latency of every core's pipes. Register 15 holds an operand. */
enum { ARITHMETIC_OPERATIONS = 28 };

// clang-format off
#define EACH(numbers, text) ".irp n," numbers "\n" text "\n.endr\n"
#define ALL "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define EIGHT "0,1,2,3,4,5,6,7"

#define LOOP(name, before, step, after)                                                            \
    static void name(char *first, char *second, size_t steps)                                      \
    {                                                                                              \
        __asm__ volatile(before ".p2align 6\n1:\n" step "dec %2\njnz 1b\n" after                   \
                         : "+r"(first), "+r"(second), "+r"(steps)                                  \
                         :                                                                         \
                         : "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", \
                           "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",    \
                           "xmm15");                                                               \
    }

LOOP(integer, "", ".rept 7\nadd %2, %0\nadd %2, %1\n.endr\n", "")
LOOP(branch, "", ".rept 7\ntest %2, %2\njz 2f\n.endr\n", "2:\n")

/* Zeros stay zeros, so no step meets a slow denormal. */
#define ARITHMETIC(name, clear, even, odd, after)                                                  \
    LOOP(name, EACH(ALL, clear),                                                                   \
         ".rept 2\n" EACH("0,2,4,6,8,10,12", even) EACH("1,3,5,7,9,11,13", odd) ".endr\n", after)

#define LEGACY(name, type)                                                                         \
    ARITHMETIC(name, "pxor %%xmm\\n, %%xmm\\n", "add" type " %%xmm15, %%xmm\\n",                   \
               "mul" type " %%xmm15, %%xmm\\n", "")

#define OPERANDS(reg) " %%" reg "15, %%" reg "\\n, %%" reg "\\n"
#define VEX(name, even, odd, reg)                                                                  \
    ARITHMETIC(name, "vpxor %%xmm\\n, %%xmm\\n, %%xmm\\n", even OPERANDS(reg), odd OPERANDS(reg),  \
               "vzeroupper\n")
#define PLAIN(name, type, reg) VEX(name, "vadd" type, "vmul" type, reg)
#define FUSED(name, type, reg) VEX(name, "vfmadd231" type, "vfmadd231" type, reg)

LEGACY(scalar_dp, "sd")
LEGACY(scalar_sp, "ss")
LEGACY(sse_dp, "pd")
LEGACY(sse_sp, "ps")
PLAIN(avx_dp, "pd", "ymm")
PLAIN(avx_sp, "ps", "ymm")
PLAIN(avx512_dp, "pd", "zmm")
PLAIN(avx512_sp, "ps", "zmm")
FUSED(scalar_dp_fma, "sd", "xmm")
FUSED(scalar_sp_fma, "ss", "xmm")
FUSED(sse_dp_fma, "pd", "xmm")
FUSED(sse_sp_fma, "ps", "xmm")
FUSED(avx_dp_fma, "pd", "ymm")
FUSED(avx_sp_fma, "ps", "ymm")
FUSED(avx512_dp_fma, "pd", "zmm")
FUSED(avx512_sp_fma, "ps", "zmm")

#define LOAD_EIGHT(move, reg, bytes, array) EACH(EIGHT, move " \\n*" bytes "(" array "), %%" reg "\\n")
#define STORE_EIGHT(move, reg, bytes, array) EACH(EIGHT, move " %%" reg "\\n, \\n*" bytes "(" array ")")
#define ADVANCE(bytes) "add $8*" bytes ", %0\nadd $8*" bytes ", %1\n"

#define MEMORY(prefix, move, reg, bytes, after)                                                    \
    LOOP(prefix##_load, "",                                                                        \
         LOAD_EIGHT(move, reg, bytes, "%0") LOAD_EIGHT(move, reg, bytes, "%1") ADVANCE(bytes), after)          \
    LOOP(prefix##_update, "",                                                                      \
         LOAD_EIGHT(move, reg, bytes, "%0") STORE_EIGHT(move, reg, bytes, "%0")                                \
         LOAD_EIGHT(move, reg, bytes, "%1") STORE_EIGHT(move, reg, bytes, "%1") ADVANCE(bytes), after)         \
    LOOP(prefix##_mixed, "",                                                                       \
         LOAD_EIGHT(move, reg, bytes, "%0") LOAD_EIGHT(move, reg, bytes, "%1")                                 \
         STORE_EIGHT(move, reg, bytes, "%0") ADVANCE(bytes), after)

MEMORY(sse, "movaps", "xmm", "16", "")
MEMORY(avx, "vmovaps", "ymm", "32", "vzeroupper\n")
MEMORY(avx512, "vmovaps", "zmm", "64", "vzeroupper\n")
// clang-format on

const struct kernel *kernel_list(size_t *count)
{
    bool avx = __builtin_cpu_supports("avx"), fma = __builtin_cpu_supports("fma");
    bool avx512 = __builtin_cpu_supports("avx512f");
    const struct kernel described[] = {
        DESCRIBE_CONTROL,
        DESCRIBE_PLAIN("scalar", scalar, true, 0),
        DESCRIBE_FUSED("scalar", scalar, fma, 0),
        DESCRIBE_PLAIN("SSE", sse, true, 16),
        DESCRIBE_FUSED("SSE", sse, fma, 16),
        DESCRIBE_MEMORY("SSE", sse, true, 16),
        DESCRIBE_PLAIN("AVX", avx, avx, 32),
        DESCRIBE_FUSED("AVX2", avx, fma, 32),
        DESCRIBE_MEMORY("AVX", avx, avx, 32),
        DESCRIBE_PLAIN("AVX-512", avx512, avx512, 64),
        DESCRIBE_FUSED("AVX-512", avx512, avx512, 64),
        DESCRIBE_MEMORY("AVX-512", avx512, avx512, 64),
    };
    static struct kernel kernels[LENGTH(described)];
    *count = LENGTH(kernels);
    return memcpy(kernels, described, sizeof kernels);
}
