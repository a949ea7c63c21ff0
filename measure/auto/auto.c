#include "auto/auto.h"

#include <stdlib.h>
#include <string.h>

#include "auto/adapters/base.h"
#include "auto/site_names.h"
#include "cli/message.h"
#include "launch/companion.h"
#include "launch/image.h"
#include "regions/observer.h"

static const char *asked;
static bool is_adapted;

static const struct option_spec specs[] = {
    {.name = "auto",
     .kind = OPTION_MAYBE_TEXT,
     .argument = "LIST",
     .help = "count OpenMP regions, MPI calls and Kokkos kernels without markers, and give the "
             "parallel efficiencies; LIST chooses from omp,mpi,kokkos",
     .excludes = "duration turn pid system paused delay control timeline report compare verify "
                 "doctor"},
    {0},
};

enum adapter { ADAPTER_OPENMP, ADAPTER_MPI, ADAPTER_KOKKOS, ADAPTER_COUNT };

/* Adds a bit for each adapter in the list. Gives the first word that names none, or NULL. */
static const char *parse_list(const char *list, unsigned *chosen)
{
    static const char *const names[ADAPTER_COUNT] = {"omp", "mpi", "kokkos"};
    for (char *rest = allocated(arena_strdup(&lasting, list)), *word;
         (word = strsep(&rest, ","));) {
        enum adapter adapter = 0;
        while (adapter < ADAPTER_COUNT && strcmp(word, names[adapter]) != 0)
            adapter++;
        if (adapter == ADAPTER_COUNT)
            return word;
        *chosen |= 1U << adapter;
    }
    return NULL;
}

static unsigned choose_adapters(const char *program)
{
    char path[PATH_MAX];
    unsigned chosen = 0;
    if (asked && *asked) {
        const char *unknown = parse_list(asked, &chosen);
        if (unknown)
            die_usage("--auto takes a list of omp, mpi and kokkos, not '%s'", unknown);
        return chosen;
    }
    if (asked && program && !parse_list(program, &chosen) && !image_find(program, path))
        die_usage("the list must follow a '=': --auto=%s", program);
    return (1U << ADAPTER_COUNT) - 1;
}

/* Kokkos 3.7 renamed its variable, and ends a program in which the two differ. */
static void add_kokkos(struct texts *variables)
{
    static const char *const names[] = {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};
    const char *path;
    or_die(companion_find(&lasting, ADAPTER_BASE_FILE, &path));
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *other = getenv(names[i]);
        if (other && *other && strcmp(other, path) != 0) {
            say_note("%s names the tool %s, so Kokkos kernels are left to that", names[i], other);
            return;
        }
    }
    for (size_t i = 0; i < LENGTH(names); i++)
        texts_add(variables, PHRASE("%s=%s", names[i], path));
}

static int check_program(struct observer *self, struct progress *progress)
{
    (void)self;
    char path[PATH_MAX];
    char *const *command = progress->request->command;
    if (!command)
        return error_set(EINVAL, "--auto needs a program to start");
    if (!image_find(command[0], path) || image_kind(path) == IMAGE_DYNAMIC)
        return 0;
    static bool is_said;
    const struct notice notice = {"no-adapters",
                                  false,
                                  "{program} is static, or no 64-bit glibc program, so it gets no "
                                  "automatic regions.",
                                  {{"program", .word = command[0]}}};
    if (!is_said)
        say_note("%s", (char *)allocated(notice_text(&lasting, &notice)));
    is_said = true;
    return run_add_notice(progress->result, progress->run, &notice);
}

static int forget_names(struct observer *self, struct progress *progress)
{
    (void)self, (void)progress;
    site_names_forget();
    return 0;
}

void auto_adapt(struct invocation *invocation, struct observer *markers, bool are_apart)
{
    static const char *libraries[ADAPTER_COUNT + 1] = {ADAPTER_BASE_FILE};
    static struct texts variables;
    static struct observer checker = {.planned = check_program, .release = forget_names};
    unsigned chosen = choose_adapters(*invocation->words);
    is_adapted = true;
    size_t count = 1;
    if (chosen & 1U << ADAPTER_OPENMP)
        libraries[count++] = "libcorewise-omp.so";
    if (chosen & 1U << ADAPTER_MPI)
        libraries[count] = "libcorewise-mpi.so";
    if (chosen & 1U << ADAPTER_KOKKOS)
        add_kokkos(&variables);
    *APPEND(variables.items, variables.count) = NULL;
    marker_observer_adapt(markers, &(struct adapters){libraries, variables.items, site_name_of,
                                                      !invocation->has_markers, are_apart});
    checker.next = invocation->observers;
    invocation->observers = &checker;
}

static void prepare(struct invocation *invocation)
{
    if (!asked || is_adapted)
        return;
    if (invocation->run.groups.count > 1 && !invocation->has_markers && !invocation->run.separate)
        die_usage("groups cannot take turns under --auto; give one, or add --separate");
    if (!invocation->has_markers)
        invocation->observers = marker_observer(invocation->observers);
    auto_adapt(invocation, invocation->observers, false);
}

const struct feature auto_feature = {
    .options = {NULL, specs, &asked, false},
    .prepare = prepare,
};
