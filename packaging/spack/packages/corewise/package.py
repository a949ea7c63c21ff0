# Spack provides the names that the checkers miss here.
# flake8: noqa: F403, F405
# mypy: ignore-errors
import os

from spack.package import *


class Corewise(MesonPackage):
    """Node topology, thread placement and hardware counters: topo, pin and measure."""

    url = f"file://{os.getcwd()}/corewise-1.0.0.tar.xz"
    manual_download = True

    license("MIT")

    version("1.0.0")

    variant("libpfm4", default=True, description="Know libpfm4's event names too")
    variant("profile", default=True, description="Name functions for measure --profile")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("meson@0.56:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.6:", type="build")
    depends_on("scdoc", type="build")
    depends_on("hwloc@2.2:")
    depends_on("jansson@2.11:")
    # These are loaded on demand, by the search path that a link dependency leaves in a program.
    depends_on("libpfm4", when="+libpfm4")
    depends_on("elfutils", when="+profile")

    requires("platform=linux")

    def meson_args(self):
        profile = "enabled" if self.spec.satisfies("+profile") else "disabled"
        return ["-Dtests=false", f"-Dprofile={profile}"]

    def setup_run_environment(self, env):
        env.prepend_path("PYTHONPATH", self.prefix.lib.python3.join("dist-packages"))
