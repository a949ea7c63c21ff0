#include "cli/message.h"
#include "kernels/levels.h"
#include "verify/check.h"

/* What is counted as it completes is exact. Traffic includes prefetches, page walks and others'. */
#define EXACT 0.02
#define SPECULATIVE 0.05
#define TRAFFIC 0.25

/* Traffic is measured on so many times the level below, so that next to nothing stays there. */
enum { OVERFLOW_MULTIPLE = 8, L1_BYTES = 8192 };

struct list {
    struct check *checks;
    size_t count;
};

static struct check *add(struct list *list, const char *group, const char *quantity,
                         enum expectation expectation, const struct kernel *kernel)
{
    struct check *check = APPEND(list->checks, list->count);
    *check = (struct check){group, quantity, expectation, kernel, .tolerance = EXACT};
    return check;
}

static void add_arithmetic(struct list *list, const char *group, const char *quantity,
                           enum kernel_kind plain, enum kernel_kind fused)
{
    size_t count;
    const struct kernel *kernels = kernel_list(&count);
    for (const struct kernel *kernel = kernels; kernel < kernels + count; kernel++)
        if (kernel->runs_here && (kernel->kind == plain || kernel->kind == fused))
            add(list, group, quantity, EXPECT_FLOPS, kernel);
}

/* Narrow vectors, because some CPUs split a wide access in two and count both halves. */
static void add_access(struct list *list, const char *quantity, enum expectation expectation,
                       enum kernel_kind kind)
{
    struct check *check = add(list, "DATA", quantity, expectation, kernel_narrowest(kind));
    check->bytes = L1_BYTES;
    check->tolerance = SPECULATIVE;
}

static void add_traffic(struct list *list, const char *group, const char *quantity,
                        enum expectation expectation, size_t bytes)
{
    enum kernel_kind kind = expectation == EXPECT_BYTES_LOADED ? KERNEL_LOAD : KERNEL_UPDATE;
    struct check *check = add(list, group, quantity, expectation, kernel_widest(kind));
    check->bytes = bytes;
    check->tolerance = TRAFFIC;
    check->obstacle = bytes ? NULL : "the kernel does not tell the sizes of this CPU's caches";
}

struct check *checks_list(const struct cw_machine *machine, unsigned cpu, size_t *count)
{
    struct idset alone = {0};
    or_die(idset_add(&lasting, &alone, cpu));
    size_t beyond_l1 = OVERFLOW_MULTIPLE * level_share(machine, &alone, cpu, LEVEL_L1);
    size_t beyond_l2 = OVERFLOW_MULTIPLE * level_share(machine, &alone, cpu, LEVEL_L2);
    size_t in_dram = level_working_set(machine, &alone, cpu, LEVEL_DRAM);

    struct list list = {0};
    add(&list, "OS", "page_faults", EXPECT_PAGES, NULL);
    add(&list, "CPI", "instructions", EXPECT_INSTRUCTIONS, kernel_widest(KERNEL_INTEGER));
    add(&list, "BRANCH", "branches", EXPECT_BRANCHES, kernel_widest(KERNEL_BRANCH));
    add_arithmetic(&list, "FLOPS_DP", "dp_flops", KERNEL_DP, KERNEL_DP_FMA);
    add_arithmetic(&list, "FLOPS_SP", "sp_flops", KERNEL_SP, KERNEL_SP_FMA);
    add_access(&list, "loads", EXPECT_LOADS, KERNEL_LOAD);
    add_access(&list, "stores", EXPECT_STORES, KERNEL_UPDATE);
    add_traffic(&list, "L2", "l2_load_bytes", EXPECT_BYTES_LOADED, beyond_l1);
    add_traffic(&list, "L2", "l2_evict_bytes", EXPECT_BYTES_STORED, beyond_l1);
    add_traffic(&list, "L3", "l3_load_bytes", EXPECT_BYTES_LOADED, beyond_l2);
    add_traffic(&list, "L3", "l3_evict_bytes", EXPECT_BYTES_STORED, beyond_l2);
    add_traffic(&list, "MEM", "dram_read_bytes", EXPECT_BYTES_LOADED, in_dram);
    add_traffic(&list, "MEM", "dram_write_bytes", EXPECT_BYTES_STORED, in_dram);
    add_traffic(&list, "MEM", "dram_bytes", EXPECT_BYTES, in_dram);
    *count = list.count;
    return list.checks;
}
