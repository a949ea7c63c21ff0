"""Other releases of Debian, as root folders in which a command can run. It needs root."""

import os
import shutil
import subprocess
from pathlib import Path

import lab
from lab import images
from lab.stage import check_output

ENTER = Path(__file__).with_name("enter-root")
CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"
# How the host reaches its package sources.
HOST_FILES = ["etc/hosts", "etc/resolv.conf", CERTIFICATES]
APT_SETTINGS = ["Acquire::http", "Acquire::https", "Acquire::Check-Date",
                "Acquire::Check-Valid-Until", "Acquire::Retries"]


def bootstrap(release, packages, scratch):
    (scratch / "apt.conf").write_text(check_output("apt-config", "dump", *APT_SETTINGS)
                                      + 'Acquire::Languages "none";\n')
    check_output("unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=apt",
                 f"--include={','.join(['mount', *packages])}", f"--aptopt={scratch}/apt.conf",
                 "--dpkgopt=force-unsafe-io", "--dpkgopt=path-exclude=/usr/share/doc/*",
                 "--dpkgopt=path-exclude=/usr/share/locale/*", release, scratch / "root",
                 images.debian_source(release, scratch))
    return scratch / "root"


def copy_source(folder):
    """Copies the files of the checkout as they are, without what was built."""
    names = check_output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard",
                         cwd=lab.SOURCE)
    for name in filter(None, names.split("\0")):
        if os.path.lexists(lab.SOURCE / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(lab.SOURCE / name, folder / name, follow_symlinks=False)


class Root:
    """A fresh, minimal system in `folder`, with the checkout in /corewise."""

    def __init__(self, folder, release, packages=()):
        self.folder = folder
        pristine = images.cached("-".join(["debian", release, *packages]),
                                 lambda scratch: bootstrap(release, packages, scratch))
        check_output("cp", "--archive", pristine, folder)
        for name in HOST_FILES:
            if Path("/", name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).unlink(missing_ok=True)
                shutil.copy(Path("/", name), folder / name)
        copy_source(folder / "corewise")

    def run(self, command, **variables):
        """Runs a line of shell in the checkout, and returns its output. It must succeed."""
        env = {name: value for name, value in os.environ.items()
               if name.lower().endswith("_proxy")}
        env.update(PATH="/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", HOME="/root",
                   LANG="C.UTF-8", **variables)
        return check_output("unshare", "--mount", "--pid", "--fork", "--kill-child", ENTER,
                            self.folder, "sh", "-c", command, env=env)


def can_be_entered():
    return os.geteuid() == 0 and not subprocess.run(
        ["unshare", "--mount", "--pid", "--fork", "true"], capture_output=True).returncode
