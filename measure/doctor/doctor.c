#include "doctor/doctor.h"

#include <string.h>

#include "cli/load_machine.h"
#include "cli/message.h"
#include "doctor/checks.h"
#include "report/words.h"
#include "support/csv.h"
#include "support/json.h"
#include "support/text.h"

static const char *const verdicts[] = {
    [VERDICT_YES] = "yes", [VERDICT_LIMITED] = "limited", [VERDICT_NO] = "no"};

static const char *settings_words(const struct access *access)
{
    return PHRASE("%s; %s%s%s%s",
                  access->has_perf ? PHRASE("perf_event_paranoid %d", access->paranoid)
                                   : "no perf_event",
                  access->admin     ? "CAP_SYS_ADMIN"
                  : access->perfmon ? "CAP_PERFMON"
                                    : "no capability",
                  access->filtered ? "; seccomp filter" : "",
                  access->virtual_machine ? "; virtual machine" : "",
                  access->in_slurm_job ? "; Slurm job" : "");
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* The first finding with the same cause and remedy; each such pair is told once. */
static size_t first_alike(const struct diagnosis *findings, size_t index)
{
    size_t first = 0;
    while (!same_text(findings[first].cause, findings[index].cause) ||
           !same_text(findings[first].remedy, findings[index].remedy))
        first++;
    return first;
}

static void write_text(FILE *stream, const struct examination *examination)
{
    const struct diagnosis *findings = examination->findings;
    unsigned *numbers = NEW(unsigned, examination->finding_count), last = 0;
    print_fact(
        stream, "CPU",
        PHRASE("%s (events: %s)",
               (char *)allocated(text_printable(&lasting, examination->machine->identity.brand)),
               catalog_cpu_name(examination->catalog)));
    print_fact(stream, "Access", settings_words(&examination->access));
    print_heading(stream, "What you can count here");
    for (size_t i = 0; i < examination->finding_count; i++) {
        fprintf(stream, "  %-28s%s", findings[i].title, verdicts[findings[i].verdict]);
        size_t first = first_alike(findings, i);
        if (findings[i].cause && first == i)
            numbers[i] = ++last;
        if (findings[i].cause)
            fprintf(stream, " [%u]", numbers[first]);
        fputc('\n', stream);
    }
    fputs(last ? "\n" : "", stream);
    for (size_t i = 0; i < examination->finding_count; i++) {
        if (!numbers[i])
            continue;
        write_folded(stream, (unsigned)fprintf(stream, "[%u] ", numbers[i]),
                     PHRASE("Cause: %s.", findings[i].cause));
        if (findings[i].remedy)
            write_folded(stream, (unsigned)fprintf(stream, "    "), findings[i].remedy);
    }
}

static void write_csv(FILE *stream, const struct examination *examination)
{
    fputs("check,verdict,cause,remedy\n", stream);
    for (size_t i = 0; i < examination->finding_count; i++) {
        const struct diagnosis *finding = &examination->findings[i];
        const char *cells[] = {finding->id, verdicts[finding->verdict], finding->cause,
                               finding->remedy};
        csv_write_row(stream, cells, LENGTH(cells));
    }
}

static int write_json(FILE *stream, const struct examination *examination)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < examination->finding_count; i++) {
        const struct diagnosis *finding = &examination->findings[i];
        checks = appended(checks, json_pack("{ss ss ss? ss?}", "check", finding->id, "verdict",
                                            verdicts[finding->verdict], "cause", finding->cause,
                                            "remedy", finding->remedy));
    }
    const struct access *access = &examination->access;
    json_t *report = json_pack("{so sb sb sb so}", "perf_event_paranoid",
                               access->has_perf ? json_integer(access->paranoid) : json_null(),
                               "cap_perfmon", access->perfmon, "cap_sys_admin", access->admin,
                               "seccomp", access->filtered, "checks", checks);
    return dump_document(stream, report, JSON_INDENT(2));
}

static int write_report(FILE *stream, enum output_format format, const void *examination)
{
    if (format == FORMAT_JSON)
        return write_json(stream, examination);
    (format == FORMAT_CSV ? write_csv : write_text)(stream, examination);
    return 0;
}

static bool asked;

static const struct option_spec specs[] = {
    {.name = "doctor",
     .help = "say what you can count here, and how to get the rest",
     .excludes = "input group metric pin cpus timeline duration pid system"},
    {0},
};

static bool is_chosen(const struct invocation *invocation)
{
    (void)invocation;
    return asked;
}

static int run_doctor(struct invocation *invocation)
{
    if (invocation->word_count)
        die_usage("--doctor runs no program");
    struct output output = common_options_output(&invocation->arena, &invocation->common, stdout,
                                                 FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON);
    struct cw_machine *machine = load_machine(NULL, 0);
    struct examination examination = {.machine = machine};
    or_die(catalog_load(machine, &examination.catalog));
    examine(&examination);
    or_die(output_write(&output, write_report, &examination));
    catalog_free(examination.catalog);
    machine_free(machine);
    return 0;
}

const struct feature doctor_feature = {
    .options = {.title = "Diagnosis", .specs = specs, .values = &asked},
    .chosen = is_chosen,
    .run = run_doctor,
};
