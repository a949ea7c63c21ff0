/* The kernels for arm64: scalar, NEON and SVE. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "kernels/describe.h"
#include "support/macros.h"

/* 24 independent chains hide the latency of every core's pipes. Register 31 holds an operand. */
enum { ARITHMETIC_OPERATIONS = 24 };

// clang-format off
#define EACH(numbers, text) ".irp n," numbers "\n" text "\n.endr\n"
#define EIGHT "0,1,2,3,4,5,6,7"
#define EVEN "0,2,4,6,8,10,12,14,16,18,20,22"
#define ODD "1,3,5,7,9,11,13,15,17,19,21,23"

#define LOOP(name, before, step, after)                                                            \
    static void name(char *first, char *second, size_t steps)                                      \
    {                                                                                              \
        __asm__ volatile(before ".p2align 5\n1:\n" step "subs %2, %2, 1\nb.ne 1b\n" after          \
                         : "+r"(first), "+r"(second), "+r"(steps)                                  \
                         :                                                                         \
                         : "cc", "memory", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8",   \
                           "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18",    \
                           "v19", "v20", "v21", "v22", "v23", "v31");                              \
    }

LOOP(integer, "", ".rept 7\nadd %0, %0, %2\nadd %1, %1, %2\n.endr\n", "")
LOOP(branch, "", ".rept 7\ncmp %2, 0\nb.eq 2f\n.endr\n", "2:\n")

/* Zeros stay zeros, so no step meets a slow denormal. */
#define ARITHMETIC(name, before, even, odd)                                                        \
    LOOP(name, before EACH(EVEN "," ODD ",31", "movi v\\n\\().2d, 0"),                             \
         EACH(EVEN, even) EACH(ODD, odd), "")

#define PLAIN(name, before, own, other)                                                            \
    ARITHMETIC(name, before, "fadd " own ", " own ", " other, "fmul " own ", " own ", " other)
#define FUSED(name, before, instruction) ARITHMETIC(name, before, instruction, instruction)

#define SVE ".arch_extension sve\n"

PLAIN(scalar_dp, "", "d\\n", "d31")
PLAIN(scalar_sp, "", "s\\n", "s31")
PLAIN(neon_dp, "", "v\\n\\().2d", "v31.2d")
PLAIN(neon_sp, "", "v\\n\\().4s", "v31.4s")
PLAIN(sve_dp, SVE, "z\\n\\().d", "z31.d")
PLAIN(sve_sp, SVE, "z\\n\\().s", "z31.s")
FUSED(scalar_dp_fma, "", "fmadd d\\n, d31, d31, d\\n")
FUSED(scalar_sp_fma, "", "fmadd s\\n, s31, s31, s\\n")
FUSED(neon_dp_fma, "", "fmla v\\n\\().2d, v31.2d, v31.2d")
FUSED(neon_sp_fma, "", "fmla v\\n\\().4s, v31.4s, v31.4s")
/* Code built without SVE keeps nothing in p0. */
FUSED(sve_dp_fma, SVE "ptrue p0.b\n", "fmla z\\n\\().d, p0/m, z31.d, z31.d")
FUSED(sve_sp_fma, SVE "ptrue p0.b\n", "fmla z\\n\\().s, p0/m, z31.s, z31.s")

#define NEON_MOVE(move, array) EACH(EIGHT, move " q\\n, [" array ", \\n*16]")
#define SVE_MOVE(move, array) EACH(EIGHT, move " z\\n, [" array ", \\n, mul vl]")

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of one string
#define MEMORY(prefix, before, MOVE, advance)                                                      \
    LOOP(prefix##_load, before, MOVE("ldr", "%0") MOVE("ldr", "%1") advance, "")                   \
    LOOP(prefix##_update, before,                                                                  \
         MOVE("ldr", "%0") MOVE("str", "%0") MOVE("ldr", "%1") MOVE("str", "%1") advance, "")      \
    LOOP(prefix##_mixed, before, MOVE("ldr", "%0") MOVE("ldr", "%1") MOVE("str", "%0") advance, "")
// NOLINTEND(bugprone-macro-parentheses)

MEMORY(neon, "", NEON_MOVE, "add %0, %0, 8*16\nadd %1, %1, 8*16\n")
MEMORY(sve, SVE, SVE_MOVE, "addvl %0, %0, 8\naddvl %1, %1, 8\n")
// clang-format on

const struct kernel *kernel_list(size_t *count)
{
    bool sve = getauxval(AT_HWCAP) & HWCAP_SVE;
    unsigned sve_bytes = sve ? (unsigned)prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK : 16;
    const struct kernel described[] = {
        DESCRIBE_CONTROL,
        DESCRIBE_PLAIN("scalar", scalar, true, 0),
        DESCRIBE_FUSED("scalar", scalar, true, 0),
        DESCRIBE_PLAIN("NEON", neon, true, 16),
        DESCRIBE_FUSED("NEON", neon, true, 16),
        DESCRIBE_MEMORY("NEON", neon, true, 16),
        DESCRIBE_PLAIN("SVE", sve, sve, sve_bytes),
        DESCRIBE_FUSED("SVE", sve, sve, sve_bytes),
        DESCRIBE_MEMORY("SVE", sve, sve, sve_bytes),
    };
    static struct kernel kernels[LENGTH(described)];
    *count = LENGTH(kernels);
    return memcpy(kernels, described, sizeof kernels);
}
