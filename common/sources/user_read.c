#include "sources/user_read.h"

#include <sys/mman.h>
#include <unistd.h>

#if defined(__aarch64__)
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define SLOT(code) "hint 34;" code "; ret; nop\n"
#else
#define SLOT(code) code "; ret\n"
#endif
#define MISSING_SLOT SLOT("nop")

/*
 * A register's name is part of the instruction, so user_register_read() calls into this table. It
 * has a slot for each value of a byte, which saves a test of the index.
 */
/* clang-format off */
__asm__(".pushsection .text.user_register_slots, \"ax\"\n"
        ".balign 16\n"
        ".globl user_register_slots\n"
        ".hidden user_register_slots\n"
        "user_register_slots:\n"
        MISSING_SLOT
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,"
        "29,30\n" SLOT("mrs x17, pmevcntr\\n\\()_el0") ".endr\n"
        SLOT("mrs x17, pmccntr_el0")
        ".rept 256 - 33\n" MISSING_SLOT ".endr\n"
        ".popsection");
/* clang-format on */
#endif

void user_read_request(struct counter *counter)
{
#if defined(__aarch64__)
    enum { RDPMC_TERM = 1 << 1 };
    counter->config1 |= RDPMC_TERM;
#else
    (void)counter;
#endif
}

bool user_pages_map(const int *descriptors, size_t count, user_page *pages)
{
    for (size_t i = 0; i < count; i++) {
        void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptors[i], 0);
        pages[i] = page;
        if (page == MAP_FAILED || !pages[i]->cap_user_rdpmc) {
            user_pages_unmap(pages, i + (page != MAP_FAILED));
            pages[i] = NULL;
            return false;
        }
    }
    return true;
}

void user_pages_unmap(user_page *pages, size_t count)
{
    for (size_t i = 0; i < count && pages[i]; i++) {
        munmap((void *)pages[i], (size_t)getpagesize());
        pages[i] = NULL;
    }
}
