#include "experiments/sweep.h"

#include "cli/load_machine.h"
#include "cli/message.h"
#include "machine/expression.h"

void sweep_plan(struct invocation *invocation, struct experiment *experiment)
{
    const struct variant whole = experiment->variants[0];
    struct cw_machine *machine = load_machine(NULL, placement_options_needs(&whole.placement));
    struct cpu_list cpus;
    or_die(expression_resolve(machine, &invocation->arena, whole.placement.cpus, &cpus));
    machine_free(machine);
    experiment->variants = NEW(struct variant, cpus.count);
    experiment->variant_count = cpus.count;
    experiment->keeps_order = true;
    for (unsigned step = 1; step <= cpus.count; step++) {
        struct variant *variant = &experiment->variants[step - 1];
        *variant = whole;
        variant->step = step;
        if (step < cpus.count)
            variant->placement.cpus =
                allocated(cpu_list_text(&lasting, &(struct cpu_list){cpus.cpus, step}));
        /* An inherited setting would make every step run the same number of threads. */
        texts_add(&variant->variables, PHRASE("OMP_NUM_THREADS=%u", step));
    }
}
