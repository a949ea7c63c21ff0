#include "sources/samples.h"

void sample_request_apply(const struct sample_request *request, struct perf_event_attr *attributes)
{
    attributes->sample_type =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes->sample_id_all = 1;
    attributes->use_clockid = 1;
    attributes->clockid = CLOCK_MONOTONIC;
    attributes->sample_period = request->period;
    /* Asked for a fixed period's length, a software event would sample every occurrence. */
    if (request->per_second) {
        attributes->freq = 1;
        attributes->sample_freq = request->per_second;
        attributes->sample_type |= PERF_SAMPLE_PERIOD;
    }
    if (request->stack_bytes) {
        attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attributes->sample_regs_user = request->registers;
        attributes->sample_stack_user = request->stack_bytes;
    }
    attributes->mmap = attributes->mmap2 = request->follows_tasks;
    attributes->comm = attributes->comm_exec = attributes->task = request->follows_tasks;
}
