/*
 * Carries a rank's result to the front end; docs/architecture.md has a diagram. A rank that sees
 * the front end's folder writes its file there. Any other sends it in short, tagged lines on
 * stderr, which every launcher forwards.
 */
#pragma once

#include "results/result.h"

enum { TOKEN_LENGTH = 16 };

struct courier {
    const char *folder;
    char token[TOKEN_LENGTH + 1]; /* tells this job's lines and folder from any other's */
    bool wants_full;              /* scripts may read the files, so they are not to be dense */
    char pending[1 << 16];        /* read from the launcher, and not yet dealt with */
    size_t pending_size;
};

/* The front end's side. Each ends the tool on an error. */

void courier_choose_token(struct courier *courier);
/* The ranks' option, which has the token and the folder. */
const char *courier_option(const struct courier *courier);
/* Creates or removes the empty file, named by the token, by which ranks recognise the folder. */
void courier_mark_folder(const struct courier *courier, bool present);
/*
 * Reads once from the launcher's stderr, appends the ranks' lines to their files, and copies the
 * rest to our stderr. False at the end of the input.
 */
bool courier_receive(struct courier *courier, int descriptor);

/* A rank's side; `address` is the value of the option. */
int courier_send(const char *address, const struct cw_result *result);
