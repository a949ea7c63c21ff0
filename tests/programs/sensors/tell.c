/* tell FILE TEXT [FILE TEXT]...: gives each file its text in turn, and waits until it is read. */
#include <limits.h>
#include <sys/inotify.h>

#include "work.h"

static void tell(const char *path, const char *text)
{
    char next[PATH_MAX], event[sizeof(struct inotify_event) + NAME_MAX + 1];
    snprintf(next, sizeof next, "%s.next", path);
    FILE *file = fopen(next, "we");
    int watcher = inotify_init1(IN_CLOEXEC);
    if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file) ||
        inotify_add_watch(watcher, next, IN_CLOSE_NOWRITE) < 0 || rename(next, path) ||
        read(watcher, event, sizeof event) < 0)
        give_up(path);
    close(watcher);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        tell(argv[i], argv[i + 1]);
    return 0;
}
