#include "verify/verify.h"

#include <sched.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cli/message.h"
#include "sources/descriptors.h"
#include "support/error.h"
#include "support/job.h"
#include "verify/report.h"

static bool asked;

static const struct option_spec specs[] = {
    {.name = "verify",
     .help = "count kernels whose work is known, and say which groups can be trusted here; -C "
             "chooses the CPU, -g the groups",
     .excludes = "input timeline duration pid system kernel marker repeat report compare doctor "
                 "explain"},
    {0},
};

static bool is_chosen(const struct invocation *invocation)
{
    (void)invocation;
    return asked;
}

static unsigned move_to_first_cpu(const struct run_request *request)
{
    unsigned cpu = (unsigned)idset_next(&request->machine->allowed, -1);
    if (request->cpus.count)
        cpu = request->cpus.cpus[0];
    else if (request->placement->cpus.count)
        cpu = request->placement->cpus.cpus[0];
    struct idset mask = {0};
    or_die(idset_add(&lasting, &mask, cpu));
    if (idset_set_affinity(&mask, 0) < 0)
        or_die(error_from_errno("cannot move to CPU %u", cpu));
    return cpu;
}

static bool is_named(const char *group, const struct texts *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        if (strcasecmp(group, groups->items[i]) == 0)
            return true;
    return false;
}

static void keep_groups(struct verification *verification, const struct texts *groups)
{
    struct texts known = {0};
    const char *names = "";
    size_t kept = 0;
    for (size_t i = 0; i < verification->count; i++) {
        const char *group = verification->checks[i].group;
        if (!is_named(group, &known)) {
            texts_add(&known, group);
            names = PHRASE("%s %s", names, group);
        }
        if (is_named(group, groups))
            verification->checks[kept++] = verification->checks[i];
    }
    for (size_t i = 0; i < groups->count; i++)
        if (!is_named(groups->items[i], &known))
            die("--verify has no check for '%s'; it has checks for%s", groups->items[i], names);
    verification->count = kept;
}

/* A terminal gets one line that is written over; a log, a line for each group. */
static void show_progress(const struct verification *verification, size_t index)
{
    const struct check *check = &verification->checks[index];
    if (isatty(STDERR_FILENO) && !voice.quiet)
        fprintf(stderr, "\rchecking %2zu of %zu: %-16s %-16s", index + 1, verification->count,
                check->quantity, check_kernel_name(check));
    else if (index == 0 || strcasecmp(check->group, check[-1].group) != 0)
        say_note("checking %s", check->group);
    fflush(stderr);
}

static void end_progress(void)
{
    if (isatty(STDERR_FILENO) && !voice.quiet)
        fprintf(stderr, "\r%60s\r", "");
    fflush(stderr);
}

static int run_verify(struct invocation *invocation)
{
    if (invocation->word_count)
        die_usage("--verify runs its own kernels, and no program");
    struct output output =
        common_options_output(&lasting, &invocation->common, stdout,
                              FORMAT_TEXT | FORMAT_MARKDOWN | FORMAT_CSV | FORMAT_JSON);
    descriptor_limit_raise();
    struct run_request request = invocation_request(invocation, MACHINE_CACHES);
    struct verification verification = {request.machine, catalog_cpu_name(request.catalog),
                                        allocated(job_host(&lasting)),
                                        .cpu = move_to_first_cpu(&request)};
    verification.checks = checks_list(request.machine, verification.cpu, &verification.count);
    if (invocation->run.groups.count)
        keep_groups(&verification, &invocation->run.groups);

    for (size_t i = 0; i < verification.count; i++) {
        struct check *check = &verification.checks[i];
        show_progress(&verification, i);
        or_die(check_run(&lasting, request.catalog, verification.cpu, check));
        verification.passed += check_passed(check);
        verification.failed += check_failed(check);
    }
    end_progress();
    or_die(output_write(&output, verification_write, &verification));

    for (size_t i = 0; i < verification.count; i++)
        plan_free(verification.checks[i].plan);
    invocation_release(&request);
    bool holds =
        invocation->run.strict ? verification.passed == verification.count : !verification.failed;
    return finish_stdout(holds ? EXIT_SUCCESS : EXIT_FAILURE);
}

const struct feature verify_feature = {
    .options = {.title = "Self-check", .specs = specs, .values = &asked},
    .chosen = is_chosen,
    .run = run_verify,
};
