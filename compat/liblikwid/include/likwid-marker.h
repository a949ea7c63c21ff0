/*
 * LIKWID's marker macros, served by Corewise. They call the library only with -DLIKWID_PERFMON.
 * Those without arguments take no parentheses:
 *
 *     LIKWID_MARKER_INIT;
 *     LIKWID_MARKER_START("solve");  ...  LIKWID_MARKER_STOP("solve");
 *     LIKWID_MARKER_CLOSE;
 */
#ifndef COREWISE_LIKWID_MARKER_H
#define COREWISE_LIKWID_MARKER_H

#include "likwid.h"

#ifdef LIKWID_PERFMON
#define COREWISE_LIKWID_CALL(call) call
#else
#define COREWISE_LIKWID_CALL(call)
#endif

#define LIKWID_MARKER_INIT COREWISE_LIKWID_CALL(likwid_markerInit())
#define LIKWID_MARKER_THREADINIT COREWISE_LIKWID_CALL(likwid_markerThreadInit())
#define LIKWID_MARKER_REGISTER(tag) COREWISE_LIKWID_CALL(likwid_markerRegisterRegion(tag))
#define LIKWID_MARKER_START(tag) COREWISE_LIKWID_CALL(likwid_markerStartRegion(tag))
#define LIKWID_MARKER_STOP(tag) COREWISE_LIKWID_CALL(likwid_markerStopRegion(tag))
#define LIKWID_MARKER_GET(tag, event_count, events, seconds, calls)                                \
    COREWISE_LIKWID_CALL(likwid_markerGetRegion(tag, event_count, events, seconds, calls))
#define LIKWID_MARKER_RESET(tag) COREWISE_LIKWID_CALL(likwid_markerResetRegion(tag))
#define LIKWID_MARKER_SWITCH COREWISE_LIKWID_CALL(likwid_markerNextGroup())
#define LIKWID_MARKER_WRITE_FILE(path) COREWISE_LIKWID_CALL(likwid_markerWriteFile(path))
#define LIKWID_MARKER_CLOSE COREWISE_LIKWID_CALL(likwid_markerClose())

#if defined(LIKWID_NVMON) || defined(LIKWID_ROCMON)
#error "Corewise has no GPU counters; compile without -DLIKWID_NVMON and -DLIKWID_ROCMON"
#endif

#define NVMON_MARKER_INIT
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_REGISTER(tag)
#define NVMON_MARKER_START(tag)
#define NVMON_MARKER_STOP(tag)
#define NVMON_MARKER_GET(...)
#define NVMON_MARKER_RESET(tag)
#define NVMON_MARKER_SWITCH
#define NVMON_MARKER_WRITE_FILE(path)
#define NVMON_MARKER_CLOSE

#define ROCMON_MARKER_INIT
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_REGISTER(tag)
#define ROCMON_MARKER_START(tag)
#define ROCMON_MARKER_STOP(tag)
#define ROCMON_MARKER_GET(...)
#define ROCMON_MARKER_RESET(tag)
#define ROCMON_MARKER_SWITCH
#define ROCMON_MARKER_WRITE_FILE(path)
#define ROCMON_MARKER_CLOSE

#endif
