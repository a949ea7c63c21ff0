#include "sources/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Higher numbers would only make the kernel's table large. */
enum { HIGH_ENOUGH = 1024 };
/* No system call gives a program a descriptor faster than this. */
enum { LEAST_OPEN_NS = 50 };

static struct rlimit limit_of_tool;

/* A descriptor stays valid above the limit, so the program keeps both its room and its limit. */
static int copy_beyond_limit(int number, struct rlimit limit)
{
    if (limit.rlim_cur == limit.rlim_max)
        return -1;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    int copy = fcntl(number, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
    return copy;
}

static int copy_out_of_the_way(int number)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t share = limit.rlim_cur / 2, first = share < HIGH_ENOUGH ? share : HIGH_ENOUGH;
    int copy = fcntl(number, F_DUPFD_CLOEXEC, (int)first);
    if (copy >= 0 && (rlim_t)copy < first + share)
        return copy;
    descriptors_close(&copy, 1);
    return copy_beyond_limit(number, limit);
}

int descriptor_keep(struct event_descriptor *descriptor, int number, bool leaves_room)
{
    *descriptor = (struct event_descriptor){number, .secure_ticks = UINT64_MAX};
    if (limit_of_tool.rlim_max)
        return 0;
    int copy = copy_out_of_the_way(number);
    if (copy >= 0 || leaves_room) {
        descriptor->number = copy;
        close(number);
    }
    if (descriptor->number < 0)
        return -EMFILE;
    ioctl(descriptor->number, PERF_EVENT_IOC_ID, &descriptor->id);
    uint64_t opens = descriptor->number < HIGH_ENOUGH ? (uint64_t)descriptor->number : HIGH_ENOUGH;
    descriptor->secure_ticks = clock_ticks_within(opens / 2 * LEAST_OPEN_NS);
    return 0;
}

bool descriptor_check(const struct event_descriptor *descriptor)
{
    uint64_t id;
    return descriptor->number >= 0 &&
           (!descriptor->id ||
            (ioctl(descriptor->number, PERF_EVENT_IOC_ID, &id) == 0 && id == descriptor->id));
}

void descriptor_release(struct event_descriptor *descriptor)
{
    if (descriptor_check(descriptor))
        close(descriptor->number);
    descriptor->number = -1;
}

void descriptors_close(int *numbers, size_t count)
{
    while (count--) {
        if (numbers[count] >= 0)
            close(numbers[count]);
        numbers[count] = -1;
    }
}

const struct rlimit *descriptor_limit_raise(void)
{
    struct rlimit *limit = &limit_of_tool;
    if (!limit->rlim_max && getrlimit(RLIMIT_NOFILE, limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit->rlim_max, limit->rlim_max});
    return limit;
}
