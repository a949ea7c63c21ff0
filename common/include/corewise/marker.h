/*
 * Count named regions of a program:
 *
 *     cw_region_start("triad");  ...  cw_region_stop("triad");
 *
 * Measuring is on under `measure -m`, with COREWISE_REGIONS=GROUP in the environment, or after
 * cw_marker_open(). While it is off, the calls that mark regions do nothing and return 0.
 *
 * State belongs to the calling thread. Regions may nest, overlap and recurse. A name is any text of
 * 1 to CW_REGION_NAME_MAX bytes, and is copied. Misuse fails, changes no total and is listed in
 * the report. No function here may be called from a signal handler.
 */
#ifndef COREWISE_MARKER_H
#define COREWISE_MARKER_H

#include <stddef.h>
#include <stdint.h>

#include <corewise/results.h>

#define CW_REGION_NAME_MAX 4095

/* With -DCOREWISE_DISABLE these compile to nothing, and the program needs no library. */
#ifdef COREWISE_DISABLE
#define CW_MARKER_CALL(call) ((void)sizeof(call))
#else
#define CW_MARKER_CALL(call) ((void)(call))
#endif
#define CW_REGION_START(name) CW_MARKER_CALL(cw_region_start(name))
#define CW_REGION_START_PROCESS(name) CW_MARKER_CALL(cw_region_start_process(name))
#define CW_REGION_STOP(name) CW_MARKER_CALL(cw_region_stop(name))
#define CW_REGION_REGISTER(name) CW_MARKER_CALL(cw_region_register(name))
#define CW_REGION_RESET(name) CW_MARKER_CALL(cw_region_reset(name))
#define CW_REGION_SAMPLE(name, one_in) CW_MARKER_CALL(cw_region_sample(name, one_in))
#define CW_REGION_DECLARE(name, flops, bytes) CW_MARKER_CALL(cw_region_declare(name, flops, bytes))
#define CW_MARKER_NEXT_GROUP() CW_MARKER_CALL(cw_marker_next_group())

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Enters a region. One that is entered again before it is left counts that work once, and a call
 * that never stops is left out and reported.
 */
CW_API CW_BOUND_EARLY int cw_region_start(const char *name);

/*
 * Enters a region that counts all threads of the process, such as the pool of a BLAS library. One
 * thread starts and stops it. -EINVAL if the name is in use for an ordinary region, or the reverse.
 */
CW_API CW_BOUND_EARLY int cw_region_start_process(const char *name);

/* Leaves a region of either kind and adds the call to its totals. -ENOENT if it is not open. */
CW_API CW_BOUND_EARLY int cw_region_stop(const char *name);

/* Does ahead of time the set-up that this thread's first cw_region_start() would do. */
CW_API int cw_region_register(const char *name);

/* Zeroes this thread's totals. -ENOENT for a region that it does not know, -EBUSY inside it. */
CW_API int cw_region_reset(const char *name);

/*
 * Reads the counters in a thread's first call and then in a random one of each `one_in`, and labels
 * the counts as scaled. Calls and time stay exact. It holds for this thread and for those that have
 * not used the region yet.
 */
CW_API int cw_region_sample(const char *name, unsigned one_in);

/* Adds work that this thread did in the region, which gives rates labelled as declared. */
CW_API CW_BOUND_EARLY int cw_region_declare(const char *name, uint64_t flops, uint64_t bytes);

/*
 * This thread's finished calls of a region in the active group, as a table for cw_table_free().
 * -ENOENT for a region that it does not know, -ENODATA while measuring is off; *table is then NULL.
 */
CW_API int cw_region_read(const char *name, struct cw_table **table);

enum cw_marker_flags {
    CW_MARKER_PIN = 1 << 0, /* at its first marker, pin each thread: where it is, if that is free */
    CW_MARKER_KERNEL = 1 << 1 /* count kernel mode too */
};

/* Zero it, then set `size` to its sizeof. */
struct cw_marker_options {
    size_t size;
    /* Each as after `measure -g`, and NULL at the end. NULL gives the general summary. */
    const char *const *groups;
    /*
     * An expression such as "S1:0-3", or NULL for all allowed CPUs. It chooses the shared units,
     * and the CPUs that CW_MARKER_PIN uses.
     */
    const char *cpus;
    uint64_t flags;
};

/*
 * Starts measuring without `measure`; `options` may be NULL. Returns 0, or 1 if measuring is on
 * already or `measure -m` runs the program: the groups chosen there stand.
 */
CW_API int cw_marker_open(const struct cw_marker_options *options);

/*
 * Ends measuring in this process, until the next cw_marker_open(). Unless `result` is NULL it gets
 * the totals, as from cw_marker_result(). A program need not close: `measure -m` and
 * COREWISE_REGIONS report in any case.
 */
CW_API int cw_marker_close(struct cw_result **result);

/* All threads' totals so far, for cw_result_free(). -ENODATA and NULL while measuring is off. */
CW_API int cw_marker_result(struct cw_result **result);

/* 1 while measuring is on, else 0. */
CW_API int cw_marker_active(void);

/* The active group's index from 0, and the number of groups. Both are 0 while measuring is off. */
CW_API int cw_marker_group(void);
CW_API int cw_marker_group_count(void);

/*
 * Switches all threads of the process to the next group, after the last to the first, and returns
 * its index. A region that is open is split: each group gets its part, and counts the call.
 */
CW_API int cw_marker_next_group(void);

/*
 * Calls `work` once for each group, or once if measuring is off, and ends in the group that it
 * began in. Stops at the first result that is not 0, and returns it.
 */
CW_API int cw_marker_each_group(int (*work)(void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
