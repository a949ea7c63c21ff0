#include "listing/listing.h"

#include <stdlib.h>

#include "cli/load_machine.h"
#include "cli/message.h"
#include "listing/plan_json.h"
#include "machine/expression.h"
#include "support/csv.h"
#include "support/json.h"

static struct listing_options {
    bool groups, events, help, explain;
    const char *search;
} options;

#define FIELD(name) offsetof(struct listing_options, name)

static const struct option_spec specs[] = {
    {.name = "list-groups",
     .letter = 'a',
     .offset = FIELD(groups),
     .help = "list the groups, and whether each can be counted here",
     .excludes = "list-events find-events describe explain group metric"},
    {.name = "list-events",
     .letter = 'e',
     .offset = FIELD(events),
     .help = "list the quantities and events",
     .excludes = "find-events describe explain group metric"},
    {.name = "find-events",
     .letter = 'E',
     .kind = OPTION_TEXT,
     .offset = FIELD(search),
     .argument = "TEXT",
     .help = "list those with this text in their name or description",
     .excludes = "describe explain group metric"},
    {.name = "describe",
     .letter = 'H',
     .offset = FIELD(help),
     .help = "show the meaning, formulas and caveats of the -g groups",
     .excludes = "explain"},
    {.name = "explain",
     .offset = FIELD(explain),
     .help = "show what would be opened, where and with which codes; run nothing"},
    {0},
};

static const struct listing *chosen_listing(void)
{
    if (options.events || options.search)
        return &event_listing;
    return options.groups    ? &group_listing
           : options.help    ? &help_listing
           : options.explain ? &plan_listing
                             : NULL;
}

static bool is_chosen(const struct invocation *invocation)
{
    (void)invocation;
    return chosen_listing();
}

/* In the words of a MATCH line. */
static const char *identity_words(const struct cpu_identity *identity)
{
    if (identity->implementer)
        return PHRASE("implementer=0x%02X part=0x%03X", identity->implementer, identity->part);
    if (identity->family)
        return PHRASE("vendor=%s family=0x%X model=0x%02X stepping=%u", identity->vendor,
                      identity->family, identity->model, identity->stepping);
    return "no identity";
}

static json_t *describe_cpu(const struct event_survey *survey)
{
    struct cpu_description cpu;
    or_die(inventory_cpu(survey->catalog, &lasting, &cpu));
    json_t *pmus = json_array();
    for (size_t i = 0; i < cpu.pmu_count; i++)
        json_array_append_new(pmus, text_json(cpu.pmus[i]));
    const char *identity = identity_words(&survey->machine->identity);
    return json_pack("{so so so so so sb sb}", "name", text_json(cpu.title), "identity",
                     text_json(identity), "file", text_json(cpu.file), "checked",
                     text_json(cpu.checked), "pmus", pmus, "assumed", cpu.assumed, "nmi_watchdog",
                     cpu.watchdog);
}

static void write_csv(FILE *stream, const struct listing *listing, const json_t *root)
{
    const json_t *row;
    csv_write_row(stream, listing->columns.items, listing->columns.count);
    if (!listing->rows)
        plan_write_rows(stream, &listing->columns, root);
    else
        FOR_EACH_IN (row, root, listing->rows)
            csv_write_members(stream, &listing->columns, (const json_t *[]){row, NULL});
}

static int write_document(FILE *stream, enum output_format format, const void *root)
{
    if (format == FORMAT_JSON)
        return dump_document(stream, json_incref((json_t *)root), JSON_INDENT(2));
    if (format == FORMAT_CSV)
        write_csv(stream, chosen_listing(), root);
    else
        chosen_listing()->write_text(stream, root);
    return 0;
}

/* --explain may stand in a whole command line, and -H may be followed by its groups. */
static struct plan_request request_of(const struct invocation *invocation)
{
    const struct run_options *run = &invocation->run;
    struct plan_request request = {run->groups.items, run->groups.count, .kernel = run->kernel};
    if (options.help && !request.group_count) {
        request.groups = (const char *const *)invocation->words;
        request.group_count = invocation->word_count;
    } else if (invocation->word_count && !options.explain && !options.help) {
        die_usage("a listing runs no program%s",
                  options.events ? "; -g chooses events to count, and -E searches them" : "");
    }
    return request;
}

static int run_listing(struct invocation *invocation)
{
    const struct run_options *run = &invocation->run;
    struct event_survey survey = {.request = request_of(invocation),
                                  .cpu_wide = run_options_watch_node(run) ||
                                              (run->duration_ns && !run->pid),
                                  .search = options.search};
    struct output output = common_options_output(&lasting, &invocation->common, stdout,
                                                 FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON);
    const char *expression = run->pinned_cpus ? run->pinned_cpus : run->counted_cpus;
    const char *input = invocation->common.input;
    struct cw_machine *machine =
        load_machine(input, MACHINE_CACHES | MACHINE_KINDS | (input ? MACHINE_DEVICES : 0) |
                                (expression ? expression_needs(expression) : 0));
    survey.machine = machine;
    struct cpu_list cpus;
    if (expression) {
        or_die(expression_resolve(machine, &lasting, expression, &cpus));
        survey.request.cpus = &cpus;
    }
    /* Otherwise libpfm4 encodes only for the CPU that it runs on. */
    if (input)
        setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);

    or_die(catalog_load(machine, &survey.catalog));
    or_die(catalog_use_tables(survey.catalog, run->tables));
    json_t *root = allocated(json_pack("{so}", "cpu", describe_cpu(&survey)));
    chosen_listing()->gather(&survey, root);
    or_die(output_write(&output, write_document, root));
    json_decref(root);
    catalog_free(survey.catalog);
    machine_free(machine);
    return 0;
}

const struct feature listing_feature = {
    .options = {.title = "Listings", .specs = specs, .values = &options},
    .chosen = is_chosen,
    .run = run_listing,
};
