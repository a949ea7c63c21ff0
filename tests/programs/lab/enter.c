/* enter FOLDER COMMAND...: runs COMMAND with the stand-in's CPU and PMUs in a mount namespace. */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>

#include "work.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

static void write_text(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY);
    if (descriptor < 0 || dprintf(descriptor, "%s", text) < 0)
        give_up(path);
    close(descriptor);
}

static void map_to_itself(const char *path, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    write_text(path, line);
}

/* The user stays who they are, and loses the right to mount again when the command starts. */
static void enter_user_namespace(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    if (unshare(CLONE_NEWUSER))
        give_up("making a user namespace");
    write_text("/proc/self/setgroups", "deny");
    map_to_itself("/proc/self/uid_map", user);
    map_to_itself("/proc/self/gid_map", group);
}

static void cover(const char *target, const char *folder, const char *name)
{
    char source[PATH_MAX];
    if (snprintf(source, sizeof source, "%s/%s", folder, name) >= (int)sizeof source ||
        mount(source, target, NULL, MS_BIND, NULL))
        give_up(target);
}

/* Each line of the file `covers` is a path that has a copy under `tree`. */
static void cover_listed(const char *folder)
{
    char path[PATH_MAX], tree[PATH_MAX];
    snprintf(path, sizeof path, "%s/covers", folder);
    snprintf(tree, sizeof tree, "%s/tree", folder);
    FILE *list = fopen(path, "re");
    while (list && fscanf(list, "%255s", path) == 1)
        if (access(path, F_OK) == 0)
            cover(path, tree, path);
    if (list)
        fclose(list);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    if (geteuid() != 0)
        enter_user_namespace();
    if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
        give_up("making a mount namespace");
    cover("/proc/cpuinfo", argv[1], "cpuinfo");
    cover("/sys/bus/event_source/devices", argv[1], "devices");
    /* A host with a PMU of its own may run the watchdog, which takes a counter from every plan. */
    if (access(WATCHDOG, F_OK) == 0)
        cover(WATCHDOG, argv[1], "nmi_watchdog");
    cover_listed(argv[1]);
    execvp(argv[2], argv + 2);
    give_up(argv[2]);
}
