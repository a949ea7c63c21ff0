"""Builds of the committed source, each in a folder that is deleted before its install is used."""

import os
import shutil

import pytest

import lab
from lab.stage import check_output


class Builder:
    def __init__(self, workspace, folder):
        self.source = folder / "source"
        # With these, ccache takes the same file in another checkout for the same.
        self.env = {**os.environ, "CCACHE_BASEDIR": str(workspace), "CCACHE_NOHASHDIR": "1"}

    def run(self, *command):
        return check_output(*command, cwd=self.source, env=self.env)

    def clone(self):
        check_output("git", "clone", lab.SOURCE.as_uri(), self.source)

    def configure(self, prefix):
        self.run("meson", "setup", "build", f"--prefix={prefix}", "-Dtests=false")

    def install(self, prefix):
        self.configure(prefix)
        self.run("meson", "install", "-C", "build")
        self.remove_source()

    def remove_source(self):
        shutil.rmtree(self.source)


@pytest.fixture(scope="session")
def new_builder(workspace):
    if not (lab.SOURCE / ".git").exists():
        pytest.skip("needs a git checkout")
    return lambda name: Builder(workspace, workspace / name)


@pytest.fixture(scope="session")
def from_git(new_builder, workspace):
    builder = new_builder("git")
    builder.clone()
    builder.install(workspace / "home/.local")
    return (workspace / "home/.local").rename(workspace / "moved")


@pytest.fixture(scope="session")
def tarball(new_builder):
    maker = new_builder("dist")
    maker.clone()
    maker.configure("/usr/local")
    maker.run("meson", "dist", "-C", "build", "--no-tests")
    made = next(maker.source.glob("build/meson-dist/corewise-*.tar.xz"))
    kept = made.rename(maker.source.parent / made.name)
    maker.remove_source()
    return kept


@pytest.fixture(scope="session")
def from_tarball(new_builder, tarball, workspace):
    builder = new_builder("tarball")
    builder.source.mkdir(parents=True)
    builder.run("tar", "--strip-components=1", "-xf", tarball)
    builder.install(workspace / "opt")
    return workspace / "opt"


@pytest.fixture(scope="session")
def debian_package(new_builder):
    if not shutil.which("dh"):
        pytest.skip("needs debhelper")
    builder = new_builder("debian")
    builder.clone()
    builder.env["DEB_BUILD_OPTIONS"] = "noautodbgsym"
    builder.run("dpkg-buildpackage", "--build=binary", "--no-sign")
    builder.remove_source()
    return next(builder.source.parent.glob("corewise_*.deb"))


@pytest.fixture(scope="session")
def from_debian_package(debian_package, workspace):
    check_output("dpkg", "-x", debian_package, workspace / "root")
    return workspace / "root/usr"


@pytest.fixture(scope="session")
def rpm_package(new_builder, tarball):
    if not shutil.which("rpmbuild"):
        pytest.skip("needs rpm")
    builder = new_builder("rpm")
    builder.source.mkdir(parents=True)
    # Debian's rpm has no record of the packages that are installed.
    builder.run("rpmbuild", "-tb", "--nodeps", f"--define=_topdir {builder.source}",
                f"--define=_rpmdir {builder.source.parent}", "--define=debug_package %{nil}",
                f"--dbpath={builder.source}/database", tarball)
    builder.remove_source()
    return next(builder.source.parent.glob("*/corewise-*.rpm"))


@pytest.fixture(scope="session")
def from_rpm_package(rpm_package, workspace):
    (workspace / "rpm-root").mkdir()
    check_output("sh", "-c", 'rpm2cpio "$0" | cpio -id', rpm_package, cwd=workspace / "rpm-root")
    return workspace / "rpm-root/usr"
