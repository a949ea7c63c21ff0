/* likwid-powermeter: each socket's energy in LIKWID's layout, on the same engine as measure. */
#include "clocks.h"
#include "counting.h"
#include "cpu_string.h"
#include "energy.h"
#include "launch/ending.h"
#include "listings.h"
#include "report.h"
#include "results/evaluate.h"
#include "site_program.h"
#include "sources/sensors.h"
#include "support/error.h"
#include "support/status.h"

enum { USUAL_DURATION_NS = 2000000000 };

struct likwid_powermeter_options {
    const char *sockets, *verbosity, *access_mode;
    uint64_t duration_ns;
    bool info, clocks, celsius, fahrenheit;
};

#define FIELD(name) offsetof(struct likwid_powermeter_options, name)

static const struct option_spec specs[] = {
    OPTION("sockets", 'c', TEXT, sockets, "LIST", "the sockets (default: all with allowed CPUs)"),
    OPTION("duration", 's', DURATION, duration_ns, "TIME", "with no program (default: 2s)"),
    OPTION("info", 'i', FLAG, info, NULL, "tell the clocks and the rated power"),
    OPTION("clocks", 'p', FLAG, clocks, NULL, "measure the group CLOCK as likwid-perfctr does"),
    OPTION("temp", 't', FLAG, celsius, NULL, "tell each CPU's temperature"),
    OPTION("fahrenheit", 'f', FLAG, fahrenheit, NULL, "the same in degrees Fahrenheit"),
    OPTION("verbose", 'V', TEXT, verbosity, "LEVEL", "above 0, say what is being done"),
    OPTION("mode", 'M', TEXT, access_mode, "0|1", "accepted; all goes through the kernel"),
    {0},
};

/* The allowed CPUs of the sockets that were asked for, socket by socket. */
static struct cpu_list choose_cpus(const struct cw_machine *machine, const char *list)
{
    struct idset sockets = {0};
    struct cpu_list cpus = {0};
    or_die(domain_list_parse(machine, &lasting, 'S', list, &sockets));
    IDSET_FOR_EACH (socket, &sockets) {
        const struct cpu_list *own = &machine_domain(machine, 'S', (unsigned)socket)->cores_first;
        if (list && !own->count)
            die("socket %d has no CPU that is allowed here; leave it out of -c", socket);
        for (size_t i = 0; i < own->count; i++)
            or_die(cpu_list_append(&lasting, &cpus, own->cpus[i]));
    }
    if (!cpus.count)
        die("no CPU is allowed here");
    return cpus;
}

static void print_if_known(const char *before, double number, int decimals, const char *after)
{
    if (number > 0)
        printf("%s%.*f %s\n", before, decimals, number, after);
}

static void print_ratings(const struct cw_machine *machine, unsigned cpu)
{
    unsigned socket = machine_cpu(machine, cpu)->socket;
    uint64_t lowest_hz = 0, highest_hz = 0;
    sensor_cpu_clock(cpu, CPU_CLOCK_LOWEST, &lowest_hz);
    sensor_cpu_clock(cpu, CPU_CLOCK_HIGHEST, &highest_hz);
    print_if_known("Base clock:\t", (double)base_clock(cpu) / 1e3, 2, "MHz");
    print_if_known("Minimal clock:\t", (double)lowest_hz / 1e6, 2, "MHz");
    print_if_known("Maximal clock:\t", (double)highest_hz / 1e6, 2, "MHz");
    if (!highest_hz)
        say_note("no cpufreq driver tells the clocks of CPU %u", cpu);
    fputs(DASHES, stdout);
    const char *zones[ENERGY_DOMAINS];
    find_zones(&lasting, machine, socket, zones);
    for (enum energy_domain domain = 0; domain < ENERGY_DOMAINS; domain++) {
        struct power_rating rating = power_rating_of(zones[domain]);
        if (domain == ENERGY_PKG && !rating.thermal)
            say_note("no powercap driver tells the rated power of socket %u", socket);
        if (!rating.thermal)
            continue;
        printf("Info for RAPL domain %s:\nThermal Spec Power: %g Watt\n",
               energy_names[domain].likwid, rating.thermal);
        print_if_known("Maximum Power: ", rating.most, 0, "Watt");
        putchar('\n');
    }
    double least = (double)uncore_clock(machine, socket, "min_freq_khz") / 1e3;
    if (least)
        printf("Info about Uncore:\nMinimal Uncore frequency: %g MHz\n"
               "Maximal Uncore frequency: %g MHz\n\n",
               least, (double)uncore_clock(machine, socket, "max_freq_khz") / 1e3);
    if (energy_bias(cpu) >= 0)
        printf("Performance energy bias: %d (0=highest performance, 15 = lowest energy)\n",
               energy_bias(cpu));
    fputs(DASHES, stdout);
}

static void print_temperatures(const struct cw_machine *machine, struct cpu_list cpus,
                               bool fahrenheit)
{
    for (size_t i = 0; i < cpus.count; i++) {
        double celsius;
        or_die(sensor_cpu_temperature(machine, cpus.cpus[i], &celsius));
        printf("%sSocket %u HWThread %u: %.0f %c\n", i ? "" : "Current HW thread temperatures:\n",
               machine_cpu(machine, cpus.cpus[i])->socket, cpus.cpus[i],
               fahrenheit ? celsius * 9 / 5 + 32 : celsius, fahrenheit ? 'F' : 'C');
    }
    fputs(DASHES, stdout);
}

static void print_energy(const struct run_request *request, const struct cw_result *result)
{
    struct cw_table *table;
    or_die(cw_result_table(result, 0, &table));
    double seconds = cw_table_scope(table, CW_TOTAL)->seconds, joules;
    printf("Runtime: %g s\n", seconds);
    for (size_t i = 0, socket = NO_DOMAIN; i < request->cpus.count; i++) {
        const struct machine_cpu *cpu = machine_cpu(request->machine, request->cpus.cpus[i]);
        if (cpu->socket == socket)
            continue;
        socket = cpu->socket;
        printf("%sMeasure for socket %u on CPU %u\n", i ? "\n" : "", cpu->socket, cpu->os_index);
        for (enum energy_domain domain = 0; domain < ENERGY_DOMAINS; domain++)
            if (energy_of_socket(request->machine, table, domain, cpu->socket, &joules) >= 0)
                printf("Domain %s:\nEnergy consumed: %g Joules\nPower consumed: %g Watt\n",
                       energy_names[domain].likwid, joules, joules / seconds);
            else if (domain == ENERGY_PKG)
                say_error("the energy of socket %u is unknown: %s", cpu->socket, cw_last_error());
    }
    fputs(DASHES, stdout);
    cw_table_free(table);
}

/* No machine has every domain, so only the lack of all is worth a word. */
static int refuse_if_no_domain(struct observer *self, struct progress *progress)
{
    (void)self;
    const struct group *group = progress->run->groups;
    struct values values;
    TRY(evaluate_prospects(&lasting, group, &values));
    const struct value *package = NULL;
    for (enum energy_domain domain = ENERGY_PKG; domain < ENERGY_DOMAINS; domain++) {
        size_t metric = group_find_metric(group, energy_names[domain].counted);
        const struct value *value =
            metric == NO_INDEX
                ? &values.events[group_find_event(group, energy_names[domain].counted)]
                : &values.metrics[metric];
        if (!status_is_gap(value->status))
            return 0;
        package = package ? package : value;
    }
    return error_set(ENOTSUP, "cannot measure energy: %s. %s", package->note,
                     package->remedy ? package->remedy : "");
}

static int measure(struct run_request *request, const struct cpu_facts *facts, bool clocks)
{
    if (clocks)
        counting_choose_subject(request, false, false);
    struct cw_result *result = allocated(result_new());
    int status = counting_run(request, clocks ? NULL : refuse_if_no_domain, result);
    if (result->run_count) {
        fputs(DASHES, stdout);
        struct likwid_report report = {.output = tool_output(NULL, false), .facts = *facts};
        if (clocks)
            report_deliver(&report, result);
        else
            print_energy(request, result);
    }
    result_free(result);
    return status;
}

/* No machine has every domain, but any that has one has the package's. */
static void leave_to_site(struct run_request request, bool clocks)
{
    const char *package = energy_names[ENERGY_PKG].counted;
    if (!clocks)
        request.plan.groups = &package;
    site_program_for_daemon(&request, false);
}

int main(int argc, char **argv)
{
    struct likwid_powermeter_options options = {0};
    char **program = tool_parse("likwid-powermeter",
                                "Usage: likwid-powermeter [OPTION]... [PROGRAM [ARGUMENT]...]\n"
                                "Measures the energy of whole sockets, for a time or a program.\n",
                                specs, &options, false, argc, argv);
    tool_set_verbosity(options.verbosity);
    if (*program && options.duration_ns)
        die_usage("-s runs no program; leave out one of the two");
    const struct cw_machine *machine = tool_machine(MACHINE_CACHES);
    struct texts groups = {0};
    texts_add(&groups, options.clocks ? "CLOCK" : energy_events(&lasting, ENERGY_DOMAINS));
    struct cpu_facts facts;
    struct run_request request = counting_request(machine, &groups, &facts);
    request.cpus = choose_cpus(machine, options.sockets);
    request.command = *program ? program : NULL;
    if (!*program)
        request.duration_ns = options.duration_ns ? options.duration_ns : USUAL_DURATION_NS;
    bool temperatures = options.celsius || options.fahrenheit;
    bool counts =
        *program || options.duration_ns || options.clocks || !(options.info || temperatures);
    if (counts)
        leave_to_site(request, options.clocks);

    print_cpu(&facts);
    fputs(DASHES, stdout);
    if (options.info)
        print_ratings(machine, request.cpus.cpus[0]);
    int status = counts ? measure(&request, &facts, options.clocks) : EXIT_SUCCESS;
    if (temperatures)
        print_temperatures(machine, request.cpus, options.fahrenheit);
    return ending_pass_on(finish_stdout(status));
}
