/*
 * What all of libcorewise shares.
 *
 * A function that returns int gives 0 or a count on success and -errno on failure, with a message
 * in cw_last_error(). The library never prints, exits, forks, edits the environment or takes a
 * signal unless the call is for that.
 */
#ifndef COREWISE_BASE_H
#define COREWISE_BASE_H

#define CW_API __attribute__((visibility("default")))

/* Bound at load time: binding it at the first call would be counted. */
#if defined(__GNUC__) && !defined(__clang__)
#define CW_BOUND_EARLY __attribute__((noplt))
#else
#define CW_BOUND_EARLY
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* How a value came about. Measured, scaled, sampled, declared and partial ones have a number. */
enum cw_status {
    CW_STATUS_NONE,        /* the value does not exist in this scope */
    CW_STATUS_MEASURED,    /* counted all the time */
    CW_STATUS_SCALED,      /* counted part of the time and extrapolated */
    CW_STATUS_DECLARED,    /* given by the user */
    CW_STATUS_UNDEFINED,   /* a division by zero */
    CW_STATUS_NOT_COUNTED, /* opened, but never got a counter */
    CW_STATUS_DENIED,      /* this user may not count it */
    CW_STATUS_UNSUPPORTED, /* this machine cannot count it */
    CW_STATUS_PARTIAL,     /* known to leave out some work; its note has the cause */
    CW_STATUS_SAMPLED,     /* estimated from the samples of a profile */
};

/* The library's release, such as "1.0.0". */
CW_API const char *cw_version(void);

/* Why the calling thread's last failed call failed. Valid until its next call. Never NULL. */
CW_API const char *cw_last_error(void);

/* The word that reports use for a status, such as "not-counted"; "" for none. */
CW_API const char *cw_status_name(enum cw_status status);

#ifdef __cplusplus
}
#endif

#endif
