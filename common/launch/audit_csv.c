#include "launch/audit_csv.h"

#include <inttypes.h>

#include "support/csv.h"
#include "support/error.h"

struct audit_csv {
    FILE *stream;
    const char *host;
    char rank[16], scope[32];
};

/* An empty value is one that the kernel did not tell. */
static void write_row(const struct audit_csv *csv, const char *name, const char *value,
                      const char *unit, const char *note)
{
    const char *status = cw_status_name(*value ? CW_STATUS_MEASURED : CW_STATUS_UNSUPPORTED);
    const char *cells[] = {csv->host, csv->rank, NULL, "audit", NULL, csv->scope, "metric",
                           name,      value,     unit, status,  NULL, note};
    csv_write_row(csv->stream, cells, LENGTH(cells));
}

static void write_count(const struct audit_csv *csv, const char *name, int64_t count,
                        const char *unit, const char *note)
{
    char value[24] = "";
    if (count != AUDIT_UNKNOWN)
        snprintf(value, sizeof value, "%" PRId64, count);
    write_row(csv, name, value, unit, note);
}

static int write_thread(const struct audit_csv *csv, struct arena *arena,
                        const struct audit_thread *thread)
{
    const char *allowed = idset_text(arena, &thread->allowed);
    const char *seen = idset_text(arena, &thread->seen);
    if (!allowed || !seen)
        return error_no_memory();
    char seconds[32] = "";
    if (thread->cpu_ns != AUDIT_UNKNOWN)
        snprintf(seconds, sizeof seconds, "%" PRId64 ".%09" PRId64, thread->cpu_ns / 1000000000,
                 thread->cpu_ns % 1000000000);
    write_count(csv, "Thread id", thread->id, NULL, thread->name);
    write_count(csv, "Process id", thread->process, NULL, NULL);
    write_count(csv, "Allowed CPUs",
                *allowed ? (int64_t)idset_count(&thread->allowed) : AUDIT_UNKNOWN, NULL, allowed);
    write_count(csv, "Seen CPUs", *seen ? (int64_t)idset_count(&thread->seen) : AUDIT_UNKNOWN, NULL,
                seen);
    write_row(csv, "CPU time [s]", seconds, "s", NULL);
    write_count(csv, "Migrations", thread->migrations, NULL, NULL);
    return 0;
}

int audit_write_csv(FILE *stream, const struct audit *audit, const char *host, int rank)
{
    struct audit_csv csv = {stream, .host = host};
    if (rank >= 0)
        snprintf(csv.rank, sizeof csv.rank, "%d", rank);
    for (size_t i = 0; i < audit->thread_count; i++) {
        struct arena arena = {0};
        snprintf(csv.scope, sizeof csv.scope, "thread%zu", i);
        int result = write_thread(&csv, &arena, &audit->threads[i]);
        arena_release(&arena);
        TRY(result);
    }
    for (size_t i = 0; i < audit->node_count; i++) {
        const struct audit_node *node = &audit->nodes[i];
        snprintf(csv.scope, sizeof csv.scope, "M%u", node->number);
        write_count(&csv, "Pages", node->pages, NULL, node->local ? "local" : "remote");
        write_count(&csv, "Memory [Bytes]", node->bytes, "Bytes", NULL);
    }
    snprintf(csv.scope, sizeof csv.scope, "total");
    for (size_t i = 0; i < audit->warning_count; i++)
        write_count(&csv, audit->warnings[i].kind, 1, NULL, audit->warnings[i].text);
    return 0;
}
