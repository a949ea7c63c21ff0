/*
 * How a tool ends after Ctrl-C. A shell goes on with its loop or script unless the command that it
 * waited for died of SIGINT; an exit with status 130 tells it that the command handled the key. So
 * we die of SIGINT where the program did and our caller was interrupted with it. After any other
 * signal, and a SIGINT sent to us or to a group of our own, callers get an exit with 128 + signal.
 */
#pragma once

/* A wrapper's statuses for its own failures, as env(1) has them. */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Records that Ctrl-C, or the like, ended what we were measuring. */
void ending_note_interrupt(void);

/* Records a signal that asked us to end. Safe in a signal handler, as is the call above. */
void ending_note_request(int signal);
/* The last of those, also one that came too late to be passed on to a program; or 0. */
int ending_request(void);

/* A tool's last call, once its results are written. Gives back the status, or dies of SIGINT. */
int ending_pass_on(int status);
