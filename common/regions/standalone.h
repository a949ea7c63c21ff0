/* A program that measures itself. */
#pragma once

#include <corewise/marker.h>

#include "regions/session.h"

/* Does for a session what `measure -m` would: plans the groups and hosts the ledger. */
int standalone_open(struct session *session, const struct cw_marker_options *options);
