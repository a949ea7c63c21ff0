#include "verify/report.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "cli/message.h"
#include "counting/access.h"
#include "document/words.h"
#include "report/report.h"
#include "results/csv.h"
#include "results/store_format.h"
#include "support/status.h"

enum { VERIFY_FORMAT_VERSION = 1 };
enum { KERNEL, EXPECTED, COUNTED, DEVIATION, VERDICT, COLUMNS };

static void describe_check(struct document *document, struct grid *grid, const struct check *check)
{
    struct grid_cell *cells = document_add_row(document, grid, check->quantity)->cells;
    cells[KERNEL].text = check_kernel_name(check);
    cells[VERDICT].text = check_failed(check) ? "FAILED" : check_verdict(check);
    document_add_footnote(document, check->group, &check->counted);
    if (!status_has_number(check->counted.status))
        return;
    cells[EXPECTED].text = document_text(document, "%.5g", (double)check->expected);
    cells[COUNTED].text =
        document_text(document, "%s%.5g", value_mark(&check->counted), check->counted.number);
    cells[DEVIATION].text = document_text(document, "%+.1f%%", 100 * check_error(check));
    cells[VERDICT].style = check_failed(check) ? CELL_DOUBTFUL : CELL_STRONG;
}

static const char *failure_words(struct document *document, const struct check *check)
{
    return document_text(document,
                         "%s of group %s counts %.3g times the work of %s; %g%% off is allowed.%s",
                         check->quantity, check->group, 1 + check_error(check),
                         check_kernel_name(check), 100 * check->tolerance,
                         check->expectation >= EXPECT_BYTES_LOADED && check_error(check) > 0
                             ? " Other programs add to traffic: is the machine idle?"
                             : "");
}

static void describe_verification(struct document *document, const void *subject)
{
    static const char *const titles[COLUMNS] = {"kernel", "expected", "counted", "error",
                                                "verdict"};
    const struct verification *verification = subject;
    const struct cpu_identity *identity = &verification->machine->identity;
    document->title = "measure --verify";
    document_add_fact(document, "Host",
                      document_text(document, "CPU %u of %s: %s (%s)", verification->cpu,
                                    verification->host,
                                    *identity->brand ? identity->brand : identity->architecture,
                                    verification->family));
    struct grid *grid = document_add_grid(document, "Quantity", titles, COLUMNS);
    grid->columns[KERNEL].is_text = grid->columns[VERDICT].is_text = true;
    for (size_t i = 0; i < verification->count; i++)
        describe_check(document, grid, &verification->checks[i]);
    document_start_notes(document);
    for (size_t i = 0; i < verification->count; i++)
        if (check_failed(&verification->checks[i]))
            document_add_note(document, "FAILED", failure_words(document, &verification->checks[i]),
                              true);
    document_add_fact(
        document, "Result",
        document_text(document, "%zu passed, %zu failed, %zu could not be counted here.%s",
                      verification->passed, verification->failed,
                      verification->count - verification->passed - verification->failed,
                      verification->failed ? " Do not trust the failed groups; for a bug "
                                             "report, attach what --verify --json prints."
                                           : ""));
}

/* The kernel stands where a result has its region. */
static void write_rows(FILE *stream, const struct verification *verification,
                       const struct check *check)
{
    const struct csv_place place = {verification->host, -1, check_kernel_name(check),
                                    .group = check->group};
    struct sheet_line line = {.kind = LINE_METRIC, .name = check->quantity};
    result_csv_value(stream, &place, "total", &line, &check->counted);
    if (!status_has_number(check->counted.status))
        return;
    const struct value expected = {CW_STATUS_DECLARED, .is_count = true, .count = check->expected,
                                   .coverage = 1};
    line.name = PHRASE("%s expected", check->quantity);
    result_csv_value(stream, &place, "total", &line, &expected);
    const struct value error = {check->counted.status, .number = 100 * check_error(check),
                                .coverage = check->counted.coverage, .note = check_verdict(check)};
    line.name = PHRASE("%s error [%%]", check->quantity);
    line.unit = "%";
    result_csv_value(stream, &place, "total", &line, &error);
}

static json_t *counters_to_json(const struct plan *plan, size_t event)
{
    json_t *counters = json_array();
    for (const struct batch *it = plan->batches; it < plan->batches + plan->batch_count; it++)
        for (size_t i = 0; i < it->counter_count; i++)
            if (it->counters[i].event == event)
                counters = appended(
                    counters, json_pack("{ss? ss* ss}", "pmu", it->pmu, "unit", it->unit, "config",
                                        PHRASE("0x%" PRIx64, it->counters[i].config)));
    return counters;
}

static json_t *check_to_json(const struct check *check)
{
    const struct group *group = check->plan->groups;
    json_t *events = json_object();
    for (size_t i = 0; check->events && i < group->event_count; i++)
        events = with_member(events, group->events[i].name,
                             with_member(value_to_json(&check->events[i]), "counters",
                                         counters_to_json(check->plan, i)));
    bool counted = status_has_number(check->counted.status);
    return json_pack("{ss ss ss? ss sI so so so sf ss so}", "group", check->group, "quantity",
                     check->quantity, "formula", check->formula, "kernel", check_kernel_name(check),
                     "working_set", (json_int_t)check->bytes, "expected",
                     counted ? json_integer((json_int_t)check->expected) : json_null(), "counted",
                     value_to_json(&check->counted), "error",
                     counted ? json_real(check_error(check)) : json_null(), "tolerance",
                     check->tolerance, "verdict", check_verdict(check), "events", events);
}

static json_t *machine_to_json(const struct verification *verification)
{
    const struct cw_machine *machine = verification->machine;
    const struct cpu_identity *id = &machine->identity;
    struct utsname system;
    uname(&system);
    struct access access = access_read();
    return json_pack("{ss ss ss s{ss si si si si si} si si si si ss sb si}", "architecture",
                     id->architecture, "brand", id->brand, "family", verification->family,
                     "identity", "vendor", id->vendor, "family", id->family, "model", id->model,
                     "stepping", id->stepping, "implementer", id->implementer, "part", id->part,
                     "sockets", (int)machine_domain_count(machine, 'S'), "nodes",
                     (int)machine->node_count, "cores", (int)machine->core_count, "cpus",
                     (int)machine->cpu_count, "linux", system.release, "virtual",
                     access.virtual_machine, "perf_event_paranoid", access.paranoid);
}

static int write_json(FILE *stream, const struct verification *verification)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < verification->count; i++)
        checks = appended(checks, check_to_json(&verification->checks[i]));
    json_t *document =
        json_pack("{ss si ss so si si si so}", "format", "corewise-verify", "version",
                  VERIFY_FORMAT_VERSION, "corewise", cw_version(), "machine",
                  machine_to_json(verification), "cpu", (int)verification->cpu, "passed",
                  (int)verification->passed, "failed", (int)verification->failed, "checks", checks);
    return dump_document(stream, document, JSON_INDENT(2));
}

int verification_write(FILE *stream, enum output_format format, const void *context)
{
    const struct verification *verification = context;
    if (format == FORMAT_JSON)
        return write_json(stream, verification);
    if (format != FORMAT_CSV)
        return report_draw(stream, format, describe_verification, verification);
    result_csv_header(stream);
    for (size_t i = 0; i < verification->count; i++)
        write_rows(stream, verification, &verification->checks[i]);
    return 0;
}
