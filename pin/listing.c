/* pin -p: the domains, or the CPUs of one expression. */
#include <stdlib.h>

#include "cli/load_machine.h"
#include "machine/expression.h"
#include "request.h"
#include "support/csv.h"
#include "support/json.h"

struct domain_listing {
    const struct domain *domains; /* an expression is listed as one, named by its text */
    size_t count;
    bool is_expression;
    const char *delimiter;
};

static void write_text(FILE *stream, const struct domain_listing *listing,
                       const struct domain *domain)
{
    const char *cpus = allocated(cpu_list_join(&lasting, &domain->allowed, listing->delimiter));
    if (listing->is_expression)
        fprintf(stream, "%s\n", cpus);
    else
        fprintf(stream, "Domain %s:\n\t%s\n\n", domain->name, cpus);
}

static void write_rows(FILE *stream, const struct domain *domain)
{
    for (size_t i = 0; i < domain->allowed.count; i++) {
        const char *cells[] = {domain->name, PHRASE("%zu", i),
                               PHRASE("%u", domain->allowed.cpus[i])};
        csv_write_row(stream, cells, LENGTH(cells));
    }
}

static json_t *domain_to_json(const struct domain *domain, const char *name_key)
{
    return json_pack("{ss so}", name_key, domain->name, "cpus",
                     numbers_to_json(domain->allowed.cpus, domain->allowed.count));
}

static json_t *listing_to_json(const struct domain_listing *listing)
{
    if (listing->is_expression)
        return domain_to_json(listing->domains, "expression");
    json_t *domains = json_array();
    for (size_t i = 0; i < listing->count; i++)
        domains = appended(domains, domain_to_json(&listing->domains[i], "name"));
    return json_pack("{so}", "domains", domains);
}

static int write_listing(FILE *stream, enum output_format format, const void *context)
{
    const struct domain_listing *listing = context;
    if (format == FORMAT_JSON)
        return dump_document(stream, listing_to_json(listing), 0);
    if (format == FORMAT_CSV)
        fputs("domain,position,cpu\n", stream);
    for (size_t i = 0; i < listing->count; i++) {
        if (format == FORMAT_CSV)
            write_rows(stream, &listing->domains[i]);
        else
            write_text(stream, listing, &listing->domains[i]);
    }
    return 0;
}

/* With --np, what so many ranks would get on this one host. */
static void list_shares(const struct pin_request *request, const struct cw_machine *machine,
                        struct domain_listing *listing)
{
    const struct rank_options *ranks = &request->placement.ranks;
    const char *pool = request->placement.cpus;
    if (!pool && !ranks_want_shares(ranks, NULL))
        say_note("without -c, --threads or --per-domain, the launcher's binding would stand in "
                 "place of these lists");
    struct cpu_list whole = {0}, *shares = NULL;
    if (ranks->no_share && ranks->count <= ID_LIMIT)
        or_die(expression_resolve(machine, &lasting, pool ? pool : "N", &whole));
    else
        shares = ranks_divide(&lasting, ranks, pool, machine, ranks->count);
    struct domain *domains = NEW(struct domain, ranks->count);
    for (unsigned i = 0; i < ranks->count; i++)
        domains[i] =
            (struct domain){.name = PHRASE("rank%u", i), .allowed = shares ? shares[i] : whole};
    *listing = (struct domain_listing){domains, ranks->count, .delimiter = listing->delimiter};
}

int print_listing(const struct pin_request *request)
{
    struct output output =
        common_options_output(&lasting, &request->common, stdout, REPORT_FORMATS);
    if (request->placement.ranks.mpi || request->placement.ranks.hostfile)
        say_note("-p lists one host and leaves --mpi and --hostfile aside; in its place, --dry-run "
                 "shows the launcher's command");
    struct domain_listing listing = {.is_expression =
                                         request->placement.cpus ||
                                         ranks_want_shares(&request->placement.ranks, NULL),
                                     .delimiter = request->delimiter ? request->delimiter : ","};
    struct cw_machine *machine;
    struct domain chosen = {.name = request->placement.cpus ? request->placement.cpus : ""};
    if (request->placement.ranks.count) {
        machine = load_machine(request->common.input, placement_options_needs(&request->placement));
        list_shares(request, machine, &listing);
    } else if (listing.is_expression) {
        if (!(machine = load_by_short_path(request)))
            machine = load_machine(request->common.input, request_needs(request));
        chosen.allowed = resolve_request(request, machine).cpus;
        listing.domains = &chosen;
        listing.count = 1;
    } else {
        machine =
            load_machine(request->common.input, MACHINE_CACHES | MACHINE_KINDS | MACHINE_DEVICES);
        listing.domains = machine->domains;
        listing.count = machine->domain_count;
    }
    or_die(output_write(&output, write_listing, &listing));
    machine_free(machine);
    return finish_stdout(EXIT_SUCCESS);
}
