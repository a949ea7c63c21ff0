/* Clock limits and governors, from cpufreq. */
#include <string.h>

#include "machine/cpu_folder.h"
#include "support/text.h"
#include "table.h"
#include "view.h"
#include "words.h"

static const char *read_or_empty(const struct cw_machine *machine, const char *path)
{
    char *text;
    return machine_read_file(machine, &lasting, path, &text) < 0
               ? ""
               : allocated(text_printable(&lasting, text));
}

static const char *read_cpufreq(const struct cw_machine *machine, unsigned cpu, const char *name)
{
    return read_or_empty(machine, PHRASE(CPU_FOLDER "/cpu%u/cpufreq/%s", cpu, name));
}

static uint64_t read_khz(const struct cw_machine *machine, unsigned cpu, const char *name)
{
    uint64_t khz;
    return text_to_u64(read_cpufreq(machine, cpu, name), &khz) ? khz : 0;
}

struct cpu_clock clock_of(const struct cw_machine *machine, unsigned cpu)
{
    return (struct cpu_clock){
        .min_khz = read_khz(machine, cpu, "cpuinfo_min_freq"),
        .base_khz = read_khz(machine, cpu, "base_frequency"),
        .max_khz = read_khz(machine, cpu, "cpuinfo_max_freq"),
        .current_khz = read_khz(machine, cpu, "scaling_cur_freq"),
        .governor = read_cpufreq(machine, cpu, "scaling_governor"),
    };
}

const char *boost_state(const struct cw_machine *machine)
{
    const char *no_turbo = read_or_empty(machine, CPU_FOLDER "/intel_pstate/no_turbo");
    if (*no_turbo)
        return *no_turbo == '0' ? "on" : "off";
    const char *boost = read_or_empty(machine, CPU_FOLDER "/cpufreq/boost");
    return !*boost ? NULL : *boost == '0' ? "off" : "on";
}

/* CPUs with the same limits and governor. */
struct clock_group {
    struct cpu_clock clock; /* with the lowest current clock */
    uint64_t highest_khz;
    struct idset cpus;
};

static bool same_settings(const struct cpu_clock *a, const struct cpu_clock *b)
{
    return a->min_khz == b->min_khz && a->base_khz == b->base_khz && a->max_khz == b->max_khz &&
           strcmp(a->governor, b->governor) == 0;
}

static size_t gather_groups(const struct cw_machine *machine, struct clock_group *groups)
{
    size_t count = 0;
    IDSET_FOR_EACH (cpu, &machine->online) {
        struct cpu_clock clock = clock_of(machine, (unsigned)cpu);
        if (!clock.max_khz && !*clock.governor)
            continue;
        struct clock_group *group = groups;
        while (group < groups + count && !same_settings(&group->clock, &clock))
            group++;
        if (group == groups + count)
            groups[count++].clock = clock;
        if (clock.current_khz < group->clock.current_khz)
            group->clock.current_khz = clock.current_khz;
        if (clock.current_khz > group->highest_khz)
            group->highest_khz = clock.current_khz;
        or_die(idset_add(&lasting, &group->cpus, (unsigned)cpu));
    }
    return count;
}

static const char *gigahertz(uint64_t khz)
{
    return khz ? PHRASE("%.2f", (double)khz / 1e6) : "-";
}

static void print_groups(FILE *stream, const struct clock_group *groups, size_t count)
{
    static const char *const titles[] = {">Min [GHz]", ">Base",    ">Max",
                                         ">Current",   "Governor", "CPUs"};
    struct grid *table = table_new(titles, LENGTH(titles));
    for (const struct clock_group *group = groups; group < groups + count; group++) {
        const struct cpu_clock *clock = &group->clock;
        const char *lowest = gigahertz(clock->current_khz),
                   *highest = gigahertz(group->highest_khz);
        const char *current =
            strcmp(lowest, highest) != 0 ? PHRASE("%s-%s", lowest, highest) : lowest;
        table_add(table, (const char *[]){gigahertz(clock->min_khz), gigahertz(clock->base_khz),
                                          gigahertz(clock->max_khz), current, clock->governor,
                                          set_text(&group->cpus)});
    }
    table_print(stream, table);
}

void print_clocks(FILE *stream, const struct view *view)
{
    const struct cw_machine *machine = view->machine;
    struct clock_group *groups = NEW(struct clock_group, machine->cpu_count);
    size_t count = gather_groups(machine, groups);
    if (count)
        print_groups(stream, groups, count);
    else if (machine->live)
        fputs("\nClock limits and governor are unknown: the kernel has no cpufreq driver here.\n",
              stream);
    else
        fputs("\nThe saved machine has no clock limits or governor.\n", stream);
    if (view->nominal_hz > 0)
        fprintf(stream, "Nominal clock: %.2f GHz\n", view->nominal_hz / 1e9);
    const char *boost = boost_state(machine);
    if (boost)
        fprintf(stream, "Boost: %s\n", boost);
}
