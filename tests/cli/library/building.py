"""Builds programs against the staged install, as its users do."""

from lab.system import need


def build(host, compiler, source, package, *flags, folder="lib"):
    """Makes ./a.out with what pkg-config says of a package, and gives its path."""
    need(compiler)
    found = host.run(["pkg-config", "--cflags", "--libs", package], status=0,
                     env={"PKG_CONFIG_PATH": host.prefix / folder / "pkgconfig"})
    host.run([compiler, "-Wall", "-Werror", *flags, source, *found.stdout.split()], status=0)
    return "./a.out"
