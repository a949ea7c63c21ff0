#include "mpi/collection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common_options.h"
#include "cli/message.h"
#include "experiments/stored.h"
#include "launch/launch.h"
#include "report/announce.h"
#include "support/file.h"
#include "support/output.h"
#include "support/text.h"

/* The ranks' files in a folder, and none else. */
static struct texts list_rank_files(const char *folder)
{
    const char **names;
    size_t count;
    struct texts files = {0};
    or_die(file_list(&lasting, folder, &names, &count));
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(names[i], "rank") && text_ends_with(names[i], ".json"))
            texts_add(&files, PHRASE("%s/%s", folder, names[i]));
    return files;
}

/* Ranks on other hosts need not start in our working folder. */
static const char *absolute(const char *path)
{
    char *here = allocated(get_current_dir_name());
    char *whole = allocated(*path == '/' ? arena_strdup(&lasting, path)
                                         : arena_printf(&lasting, "%s/%s", here, path));
    free(here);
    for (size_t end = strlen(whole); end > 1 && whole[end - 1] == '/';)
        whole[--end] = '\0';
    return whole;
}

static void open_folder(const struct courier *courier, bool is_kept)
{
    if (is_kept)
        make_folder(courier->folder);
    else if (mkdir(courier->folder, 0700) < 0)
        die("cannot make the folder %s: %s; name one for the ranks' files with -o FOLDER/",
            courier->folder, strerror(errno));
    if (list_rank_files(courier->folder).count)
        die("%s holds the results of another job; move them away, or name another folder",
            courier->folder);
    courier_mark_folder(courier, true);
}

/* A rank may have been killed as it wrote its file, or outlive its launcher and still write it. */
static void remove_folder(const char *folder)
{
    enum { MOST_PASSES = 10 };
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        output_remove_drafts(folder);
        struct texts files = list_rank_files(folder);
        for (size_t i = 0; i < files.count; i++)
            unlink(files.items[i]);
        if (rmdir(folder) == 0 || errno != ENOTEMPTY)
            return;
    }
}

/* A process that waits to tidy up, should we be killed while the job runs. */
struct janitor {
    pid_t pid;
    int lifeline; /* a pipe that nobody writes to, and that closes with our end */
};

/*
 * Runs in the janitor after we were killed. The launcher is ending the job by then, and would die
 * of SIGPIPE halfway if nobody read its stderr.
 */
static void tidy_up(struct collection *collection, int messages)
{
    enum { PATIENCE_MS = 60000 };
    struct pollfd watched = {messages, .events = POLLIN};
    while (poll(&watched, 1, PATIENCE_MS) > 0 && courier_receive(&collection->courier, messages))
        continue;
    courier_mark_folder(&collection->courier, false);
    if (!collection->is_kept)
        remove_folder(collection->courier.folder);
}

static struct janitor janitor_start(struct collection *collection, const int messages[2])
{
    int line[2];
    pid_t pid = pipe2(line, O_CLOEXEC) < 0 ? -1 : fork();
    if (pid < 0)
        die("cannot start a process: %s", strerror(errno));
    if (pid > 0) {
        close(line[0]);
        return (struct janitor){pid, line[1]};
    }
    setsid();
    signal(SIGPIPE, SIG_IGN);
    close(line[1]);
    close(messages[1]);
    char nothing;
    if (read(line[0], &nothing, 1) == 0)
        tidy_up(collection, messages[0]);
    _exit(EXIT_SUCCESS);
}

static void janitor_dismiss(struct janitor janitor)
{
    kill(janitor.pid, SIGKILL);
    waitpid(janitor.pid, NULL, 0);
    close(janitor.lifeline);
}

/* Runs the launcher with its stderr through the courier. */
static int run_launcher(struct collection *collection, char **command, struct launch **launch)
{
    struct courier *courier = &collection->courier;
    static const struct placement nowhere;
    /* A launcher that is killed outright leaves its ranks running. */
    static struct launch_request request = {.placement = &nowhere, .ends_gently = true};
    request.argv = command;
    int ends[2], own_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (own_stderr < 0 || pipe2(ends, O_CLOEXEC) < 0)
        die("cannot make a pipe: %s", strerror(errno));
    struct janitor janitor = janitor_start(collection, ends);
    dup2(ends[1], STDERR_FILENO);
    int prepared = launch_prepare(&request, launch);
    dup2(own_stderr, STDERR_FILENO);
    close(own_stderr);
    close(ends[1]);
    or_die(prepared);

    struct launch_outcome outcome;
    if (launch_release(*launch, &outcome) < 0) {
        say_error("%s", cw_last_error());
    } else {
        for (int watched = ends[0];
             or_die(launch_wait(*launch, 0, watched, &outcome)) != LAUNCH_ENDED;)
            if (!courier_receive(courier, watched))
                watched = -1;
        /* A daemon that the launcher left behind may hold the pipe open. */
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        while (courier_receive(courier, ends[0]))
            continue;
    }
    janitor_dismiss(janitor);
    close(ends[0]);
    return outcome.status;
}

void collection_choose_folder(struct collection *collection, const char *kept)
{
    struct courier *courier = &collection->courier;
    courier_choose_token(courier);
    collection->is_kept = kept;
    courier->folder = absolute(kept ? kept : PHRASE("corewise-job-%.8s", courier->token));
}

/* Gives the status that the results call for. */
static int report(const struct collection *collection)
{
    struct stored stored = {.keeps_whole = !collection->takes_packed};
    stored_load(&stored, (char *[]){(char *)collection->courier.folder}, 1);
    int status = stored.is_incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
    if (collection->first_rank_announces && stored.results[0]->runs[0]->rank == 0)
        announced_by_rank(stored.results[0]->runs[0]);
    for (size_t i = 0; i < stored.count; i++)
        if (collection->gathered)
            or_die(result_take_runs(collection->gathered, stored.results[i]));
        else if (!collection->deliver(collection->context, stored.results[i]))
            status = voice.failure_status;
    stored_release(&stored);
    return status;
}

int collection_run(struct collection *collection, char **command)
{
    struct courier *courier = &collection->courier;
    open_folder(courier, collection->is_kept);
    struct launch *launch;
    int status = run_launcher(collection, command, &launch);
    courier_mark_folder(courier, false);
    struct texts files = list_rank_files(courier->folder);
    if (!files.count)
        say_error("no rank left a result");
    int reported = files.count ? report(collection) : voice.failure_status;
    status = status ? status : reported;
    if (files.count && status && !collection->is_kept) {
        say_error("the ranks' files are kept; `measure --report %s` merges them again",
                  courier->folder);
    } else if (!collection->is_kept) {
        remove_folder(courier->folder);
    }
    launch_free(launch);
    return status;
}
