#include "launch/privilege.h"

#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/error.h"

int privilege_drop(void)
{
    /* Fails only where the kernel has no such capability. */
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_LOWER, CAP_PERFMON, 0, 0);
    if (!getauxval(AT_SECURE))
        return 0;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    uid_t user = getuid();
    gid_t group = getgid();
    if (setresgid(group, group, group) < 0 || setresuid(user, user, user) < 0 ||
        syscall(SYS_capset, &header, none) < 0)
        return error_from_errno("cannot give up privileges");
    return 0;
}
