/* Time in the kernel, and time in which the program did not run at all. */
#include <math.h>

#include "analysis/failure.h"
#include "analysis/symptoms.h"
#include "support/error.h"

/* A fault takes from 0.2 us on bare metal to a few in a virtual machine. */
static const double LONGEST_FAULT_SECONDS = 10e-6, SMALLEST_PAGE = 4096;
static const double NOTABLE_SHARE = 0.15, MUCH_DATA = 1e6, MANY_MAJOR_FAULTS = 100;

/* Faults that the kernel took for the program make the count partial, and it a lower bound. */
static double least_faults(const struct symptoms *symptoms)
{
    size_t index = group_find_quantity(symptoms->run->groups, "page_faults");
    return index == NO_INDEX ? NAN : symptoms->whole.quantities[index].number;
}

static int examine_system_time(struct symptoms *symptoms)
{
    double share = symptoms->system / (symptoms->user + symptoms->system);
    double faults = least_faults(symptoms), peak = symptom(symptoms, "peak_memory_bytes");
    if (!(share >= NOTABLE_SHARE))
        return 0;
    struct finding finding = {"Time in the kernel",
                              {"kernel-time",
                               false,
                               "{percent}% of the CPU time was spent in the kernel.",
                               {{"percent", 100 * share, .decimals = 1}}},
                              .next =
                                  "Make fewer and larger system calls; strace -f -c counts them.",
                              .saving = symptoms->system / symptoms->width};
    if (faults * LONGEST_FAULT_SECONDS >= symptoms->system && peak > 0) {
        bool are_repeated = faults * SMALLEST_PAGE > 3 * peak;
        finding.title = "Page faults";
        finding.evidence = (struct notice){
            "page-faults",
            false,
            "{percent}% of the CPU time was spent in the kernel, with {faults} page faults for "
            "{megabytes} MB of memory.",
            {{"percent", 100 * share, .decimals = 1},
             {"faults", .number = faults},
             {"megabytes", peak / 1e6, .decimals = 1}}};
        finding.place = function_with_most(symptoms, "page_faults");
        finding.next = are_repeated ? "Reuse memory, or have malloc keep it: set "
                                      "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1."
                                    : "Use huge pages: set GLIBC_TUNABLES=glibc.malloc.hugetlb=1.";
        /* Each new process faults its memory in, whatever malloc does. */
        if (are_repeated && run_has_notice(symptoms->run, NOTICE_PEAK_OF_ONE))
            finding.next = "If it starts many processes, start fewer. Otherwise have malloc keep "
                           "memory: set MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1.";
    }
    return symptoms_report(symptoms, finding);
}

static int examine_blocking(struct symptoms *symptoms)
{
    double bytes = symptom(symptoms, "io_read_bytes") + symptom(symptoms, "io_write_bytes");
    double major_faults = symptom(symptoms, "major_faults");
    if (!(symptoms->blocked >= NOTABLE_SHARE * symptoms->seconds))
        return 0;
    struct finding finding = {"Sleeping or blocked",
                              {"blocked",
                               false,
                               "For {seconds} s or more no thread ran or wanted to.",
                               {{"seconds", symptoms->blocked, .decimals = 2}}},
                              .next = "strace -f -c -w shows which calls it waits in.",
                              .saving = symptoms->blocked};
    if (bytes >= MUCH_DATA || (major_faults >= MANY_MAJOR_FAULTS && bytes >= 0)) {
        finding.title = "Waiting, probably for I/O";
        finding.evidence.code = "waiting-for-io";
        finding.evidence.pattern = "For {seconds} s or more no thread ran or wanted to, and the "
                                   "program read and wrote {megabytes} MB.";
        finding.evidence.figures[1] = (struct figure){"megabytes", bytes / 1e6, .decimals = 1};
        finding.next =
            "Use larger blocks, fewer syncs or a local disk; strace -f -c -w shows which "
            "calls it waits in.";
    }
    return symptoms_report(symptoms, finding);
}

int examine_kernel(struct symptoms *symptoms)
{
    TRY(examine_system_time(symptoms));
    return examine_blocking(symptoms);
}
