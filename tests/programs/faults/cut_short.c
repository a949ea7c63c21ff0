/* Preloaded, it kills a rank just before its finished result gets its name, as a launcher may. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

__attribute__((visibility("default"))) int rename(const char *old, const char *new)
{
    if (strstr(new, "/rank"))
        raise(SIGKILL);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
