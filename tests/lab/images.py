"""Fetches from Debian, once for all checkouts of a user, what tests need and cannot install.

That is a kernel for each guest, the arm64 libraries and perf, and the event tables of Linux.
"""

import fcntl
import getpass
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from lab.stage import check_output

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "corewise-guests"
MODULES = ["virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay"]
ARM64_PACKAGES = """
    libc6 libgcc-s1 libgomp1 libstdc++6 libudev1 libudev-dev libhwloc15 libhwloc-dev
    libpfm4 libpfm4-dev libjansson4 libjansson-dev libcmocka0 libcmocka-dev
    linux-perf libbabeltrace1 libbz2-1.0 libcap2 libcrypt1 libdw1 libelf1 libexpat1 libglib2.0-0
    liblzma5 libnuma1 libopencsd1 libpcre2-8-0 libperl5.36 libpython3.11 libslang2 libunwind8
    libuuid1 libzstd1 zlib1g libdw-dev libelf-dev
""".split()
DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
LINUX_SOURCE = "linux-source-6.12"


class Archive:
    """The host's package sources for any architecture. It needs no root and installs nothing.

    With a release, such as "bullseye", it has that one from the host's Debian mirror instead.
    """

    def __init__(self, architecture, scratch, release=None):
        self.scratch = scratch
        (scratch / "lists/partial").mkdir(parents=True)
        self.options = [
            "-qq", f"-oDir::State::Lists={scratch}/lists", "-oDir::State::status=/dev/null",
            f"-oDir::Cache={scratch}", f"-oAPT::Sandbox::User={getpass.getuser()}",
            f"-oAPT::Architecture={architecture}", f"-oAPT::Architectures={architecture}",
        ]
        if release:
            (scratch / "sources.list").write_text(debian_source(release, scratch) + "\n")
            self.options += [f"-oDir::Etc::SourceList={scratch}/sources.list",
                             "-oDir::Etc::SourceParts=/dev/null"]
        check_output("apt-get", *self.options, "update")

    def kernel_package(self, architecture):
        depends = check_output("apt-cache", *self.options, "depends", f"linux-image-{architecture}")
        return re.search(r"Depends: (linux-image\S+)", depends)[1]

    def unpack(self, packages, folder):
        check_output("apt-get", *self.options, "download", *packages, cwd=self.scratch)
        for package in self.scratch.glob("*.deb"):
            check_output("dpkg", "-x", package, folder)
            package.unlink()


def debian_source(release, scratch):
    """A line of sources.list for that release, on the mirror that the host uses."""
    host = Archive("amd64", scratch / "host-sources")
    mirrors = check_output("apt-get", *host.options, "indextargets", "--format=$(REPO_URI)",
                           "Origin: Debian", "Label: Debian").split()
    assert mirrors, "none of this host's package sources is a mirror of Debian"
    return f"deb [signed-by={DEBIAN_KEYS}] {mirrors[0]} {release} main"


def cpio(folder):
    names = "\n".join(str(path.relative_to(folder)) for path in sorted(folder.rglob("*")))
    return subprocess.run(["cpio", "-o", "-H", "newc", "-R", "0:0", "--quiet"], cwd=folder,
                          input=names.encode(), stdout=subprocess.PIPE, check=True).stdout


def add_module(name, unpacked, initrd):
    """Copies a module and lists it after those that it needs. A built-in one has no file."""
    source = next(unpacked.rglob(f"{name}.ko*"), None)
    copy = initrd / f"{name}.ko"
    if not source or copy.exists():
        return
    copy.write_bytes(subprocess.check_output(["xz", "-dcf", source]))
    for needed in re.search(rb"\bdepends=([^\0]*)", copy.read_bytes())[1].decode().split(","):
        add_module(needed, unpacked, initrd)
    with open(initrd / "modules", "a") as modules:
        print(copy.name, file=modules)


def make_links_relative(root):
    """Else the cross linker would follow them to the host's libraries."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        if link.readlink().is_absolute():
            target = root / link.readlink().relative_to("/")
            link.unlink()
            link.symlink_to(os.path.relpath(target, link.parent))


def assemble(architecture, release, scratch):
    archive = Archive(architecture, scratch, release)
    unpacked, initrd, image = scratch / "unpacked", scratch / "initrd", scratch / "image"
    (initrd / "bin").mkdir(parents=True)
    image.mkdir()
    archive.unpack([archive.kernel_package(architecture), "busybox-static"], unpacked)
    shutil.copy(next(unpacked.glob("boot/vmlinuz-*")), image / "kernel")
    shutil.copy(next(unpacked.rglob("bin/busybox")), initrd / "bin")
    for name in MODULES:
        add_module(name, unpacked, initrd)
    (image / "initrd").write_bytes(cpio(initrd))
    if architecture == "arm64":
        archive.unpack(ARM64_PACKAGES, image / "root")
        make_links_relative(image / "root")
    return image


def extract_event_tables(archive, package):
    archive.unpack([package], archive.scratch)
    tables = f"{package}/tools/perf/pmu-events/arch"
    check_output("tar", "-xf", f"usr/src/{package}.tar.xz", "-I", "xz -T0", "--occurrence", tables,
                 cwd=archive.scratch)
    return archive.scratch / tables


def cached(name, make):
    """The cache's folder of that name. If there is none, make(scratch) returns the one to keep."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / name).exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                make(Path(scratch)).rename(CACHE / name)
    return CACHE / name


def image(architecture, release=None):
    """A folder with kernel, initrd and, for arm64, root: of that Debian release, or the host's."""
    packages = ARM64_PACKAGES if architecture == "arm64" else []
    contents = hashlib.sha256(" ".join(MODULES + packages).encode()).hexdigest()[:8]
    return cached("-".join(filter(None, [architecture, release, contents])),
                  lambda scratch: assemble(architecture, release, scratch))


def files_of(release, *packages):
    """The files of packages of that Debian release, without those that they depend on."""
    def make(scratch):
        Archive("amd64", scratch, release).unpack(packages, scratch / "files")
        return scratch / "files"

    return cached("-".join([release, *packages]), make)


def event_tables():
    """The folder tools/perf/pmu-events/arch of Linux's source."""
    return cached(f"{LINUX_SOURCE}-events",
                  lambda scratch: extract_event_tables(Archive("amd64", scratch), LINUX_SOURCE))


def newer_event_tables(version):
    """The same of that release of Linux, or None once Debian's backports have moved on."""
    def make(scratch):
        archive, package = Archive("amd64", scratch, "trixie-backports"), f"linux-source-{version}"
        if package in check_output("apt-cache", *archive.options, "pkgnames", package).split():
            return extract_event_tables(archive, package)
        (scratch / "nothing").mkdir()
        return scratch / "nothing"

    folder = cached(f"linux-source-{version}-events", make)
    return folder if any(folder.iterdir()) else None
