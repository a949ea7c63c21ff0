#include "cli/audit_view.h"

#include "cli/message.h"
#include "document/audit.h"
#include "document/text.h"
#include "support/job.h"

static void describe(struct document *document, const void *audit)
{
    const char *host = document_need(document, job_host(&document->arena));
    describe_audit(document, &(struct run){host, job_rank(), .audit = (struct audit *)audit});
}

void audit_print(FILE *stream, const struct audit *audit)
{
    struct document document = {.width = line_width(stream), .has_colour = wants_colour(stream)};
    or_die(document_write(&document, describe, audit, draw_text, stream));
}
