/* likwid-memsweeper: the sweep of pin -S, by itself. */
#include "cpu_string.h"
#include "placement/room.h"
#include "placement/sweep.h"
#include "tool.h"

struct likwid_memsweeper_options {
    const char *domains;
};

#define FIELD(name) offsetof(struct likwid_memsweeper_options, name)

static const struct option_spec specs[] = {
    OPTION("domains", 'c', TEXT, domains, "LIST", "the NUMA domains, such as 0,2-3 (default: all)"),
    {0},
};

int main(int argc, char **argv)
{
    struct likwid_memsweeper_options options = {0};
    char **rest = tool_parse("likwid-memsweeper",
                             "Usage: likwid-memsweeper [-c LIST]\n"
                             "Pushes cached files out of the memory of NUMA domains.\n",
                             specs, &options, false, argc, argv);
    if (*rest)
        die_usage("it runs no program; name the domains with -c, not as '%s'", *rest);
    const struct cw_machine *machine = tool_machine(0);
    struct idset domains = {0};
    or_die(domain_list_parse(machine, &lasting, 'M', options.domains, &domains));
    IDSET_FOR_EACH (number, &domains)
        if (options.domains && !machine->nodes[number].allowed)
            die("the memory of domain %d is outside this job's cpuset", number);
    IDSET_FOR_EACH (number, &domains) {
        const struct memory_node *node = &machine->nodes[number];
        if (!node->allowed || !node->total_bytes)
            continue;
        printf("Sweeping domain %d: %llu MB\n", number,
               (unsigned long long)node->total_bytes >> 20);
        fflush(stdout);
        struct idset alone = {0};
        or_die(idset_add(&lasting, &alone, node->os_index));
        if (room_is_short_of(&alone))
            say_note("this job's memory limit is too low for a full sweep; cached files may stay");
        or_die(sweep_nodes(&alone));
    }
    return finish_stdout(EXIT_SUCCESS);
}
