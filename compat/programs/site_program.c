#include "site_program.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../hand_over/folders.h"
#include "cli/message.h"
#include "launch/image.h"

static char **words;

void site_program_keep_words(int argc, char **argv)
{
    words = NEW(char *, (size_t)argc + 1);
    for (int i = 0; i < argc; i++)
        words[i] = allocated(arena_strdup(&lasting, argv[i]));
}

/* Also that of another install, which would only hand the job back. */
static bool is_layers(const char *entry, const char *end, const char *unused)
{
    (void)unused;
    return is_folder_of_layer(entry, end);
}

static void take_layer_off(const char *variable)
{
    char *list = getenv(variable) ? allocated(arena_strdup(&lasting, getenv(variable))) : NULL;
    if (!list || !remove_folders(list, is_layers, NULL))
        return;
    if (*list)
        setenv(variable, list, true);
    else
        unsetenv(variable);
}

/* NULL unless one of ours comes before it. */
static const char *folder_of_hidden(void)
{
    char *rest = getenv("PATH") ? allocated(arena_strdup(&lasting, getenv("PATH"))) : NULL;
    bool is_hidden = false;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        if (*folder != '/' || access(PHRASE("%s/%s", folder, voice.tool), X_OK) < 0)
            continue;
        if (!is_folder_of_layer(folder, strchr(folder, '\0')))
            return is_hidden ? folder : NULL;
        is_hidden = true;
    }
    return NULL;
}

bool site_program_exists(void)
{
    return folder_of_hidden();
}

static void become(const char *folder, const char *need, bool keeps_our_libraries)
{
    words[0] = allocated(arena_printf(&lasting, "%s/%s", folder, voice.tool));
    say_note("this needs %s, so the site's own %s runs and not Corewise's", need, words[0]);
    take_layer_off("PATH");
    if (!keeps_our_libraries)
        take_layer_off("LD_LIBRARY_PATH");
    fflush(NULL);
    execv(words[0], words);
    die("cannot run %s: %s", words[0], strerror(errno));
}

void site_program_take_over(const char *need)
{
    const char *folder = folder_of_hidden();
    if (folder)
        become(folder, need, false);
}

void site_program_for_lua(const struct run_request *request)
{
    if (site_program_exists() && engine_check(request) == -ENOTSUP)
        site_program_take_over("a group's Lua code");
}

/* Only then can its markers report to the site's program. A script tells us nothing. */
static bool is_built_for_site(const char *program, const char *folder)
{
    static const char OUR_FOLDER[] = "/corewise/compat/lib";
    char path[PATH_MAX];
    glob_t found;
    if (!image_find(program, path) || image_mentions(path, OUR_FOLDER, strlen(OUR_FOLDER)) ||
        glob(PHRASE("%s/../lib*/{,*-linux-*/}liblikwid.so.5*", folder), GLOB_BRACE, NULL, &found))
        return false;
    bool is_for_it = false;
    for (size_t i = 0; !is_for_it && i < found.gl_pathc; i++) {
        /* With its NUL, since liblikwid.so.5 begins the name of every release. */
        const char *soname = basename(found.gl_pathv[i]);
        is_for_it = image_mentions(path, soname, strlen(soname) + 1);
    }
    globfree(&found);
    return is_for_it;
}

void site_program_for_daemon(const struct run_request *request, bool regions)
{
    const char *folder = folder_of_hidden();
    if (!folder || !has_daemon_beside(folder, strchr(folder, '\0')))
        return;
    struct run_request trial = *request;
    trial.strict = true;
    int status = engine_check(&trial);
    if ((status == -EACCES || status == -ENOTSUP) &&
        (!regions || is_built_for_site(*request->command, folder)))
        become(folder, "LIKWID's access daemon", !regions);
}

void site_program_for_cpus(const char *expression)
{
    if (expression && fnmatch("*G[0-9]*", expression, 0) == 0)
        site_program_take_over("the domain of a GPU");
}

void site_program_for_filter(const char *file)
{
    const char *suffix = strrchr(file, '.'), *folder = folder_of_hidden();
    if (folder && suffix && suffix[1] && !strchr(suffix, '/') &&
        access(PHRASE("%s/../share/likwid/filter/%s", folder, suffix + 1), F_OK) == 0)
        site_program_take_over(PHRASE("the filter for %s", suffix));
}
