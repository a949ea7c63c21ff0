/* Where a program's threads ran and its pages lay, as a chapter. */
#pragma once

#include "analysis/ranks.h"
#include "document/document.h"
#include "launch/audit.h"

/* Of the run it needs only the audit, the rank, the host and the exit status. */
void describe_audit(struct document *document, const struct run *run);
/* The same without the warnings. */
void describe_audit_tables(struct document *document, const char *title, const struct run *run);
/* The tables of all ranks that have an audit. Their own warnings are left to the job's notes. */
void describe_job_audit(struct document *document, const struct job *job);
