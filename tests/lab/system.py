"""Runs commands against a staged install, in the same way on this host and in a guest."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab import standin
from lab.report import HEADER, Report

NOBODY = 65534
TIMEOUT = 300
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


def need(*programs):
    """Skips the test unless the commands that it runs can find these."""
    for name in programs:
        if not shutil.which(name, path=SYSTEM_PATH):
            pytest.skip(f"needs {name}")


@dataclass
class Outcome:
    command: list
    status: int
    stdout: str
    stderr: str

    def __repr__(self):
        return f"{shlex.join(self.command)} -> {self.status}\n{self.stdout}{self.stderr}"

    @property
    def csv(self):
        """measure's CSV report, from whichever stream has it."""
        return Report(self.stdout if HEADER in self.stdout else self.stderr)

    @property
    def json(self):
        return json.loads(self.stdout)


class System:
    """A place where commands run. Its PATH starts with the tools under test."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix

    def run(self, command, *, status=None, env=None, input="", cwd=None, root=True,
            timeout=TIMEOUT):
        """Runs a list of words, or a string through sh, and checks its status if one is given.

        env adds variables, or removes those given as None. root=False runs as a user who is not
        root; otherwise the user is root in a guest, and on the host whoever runs the tests.
        """
        words = ["sh", "-c", command] if isinstance(command, str) else [str(w) for w in command]
        code, out, err = self.execute(words, self.environment(env), os.fsencode(input),
                                      str(cwd or os.getcwd()), root, timeout)
        outcome = Outcome(words, code, os.fsdecode(out), os.fsdecode(err))
        assert status is None or outcome.status == status, outcome
        return outcome

    def execute(self, words, env, stdin, cwd, root, timeout):
        """Returns the status (128 + n after signal n), stdout and stderr."""
        raise NotImplementedError

    def environment(self, changes=None):
        """Little is inherited, so that the settings of whoever runs the tests change nothing."""
        env = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        env.update(PATH=f"{self.prefix}/bin:{SYSTEM_PATH}", LC_ALL="C.UTF-8", HOME=os.getcwd())
        env.update(changes or {})
        return {name: str(value) for name, value in env.items() if value is not None}

    def topo(self, *arguments, **options):
        return self.run(["topo", *arguments], **options)

    def pin(self, *arguments, **options):
        return self.run(["pin", *arguments], **options)

    def measure(self, *arguments, **options):
        return self.run(["measure", *arguments], **options)

    def program(self, name):
        """The path of AREA/NAME from tests/programs; a plain NAME is one of the common ones."""
        path = self.prefix / "tests/programs" / (name if "/" in name else f"common/{name}")
        assert path.exists(), f"the test program {name} was not built"
        return str(path)

    def read(self, path):
        return self.run(["cat", path], cwd="/", status=0).stdout

    def standin(self, model, **options):
        """This system with the CPU and PMUs of a model; standin.Files explains the options."""
        return StandIn(self, standin.Files(self.prefix.parent, self.read("/proc/cpuinfo"), model,
                                           **options))


class Wrapped(System):
    """Another system, on which every command starts through a wrapper."""

    def __init__(self, inner, wrapper):
        super().__init__(inner.prefix)
        self.inner, self.wrapper = inner, wrapper

    def execute(self, words, *rest):
        return self.inner.execute(self.wrapper + words, *rest)


class StandIn(Wrapped):
    def __init__(self, inner, files):
        super().__init__(inner, [inner.program("lab/enter"), str(files.folder)])
        self.files = files
        self.devices = files.folder / "devices"

    def execute(self, words, env, *rest):
        preload = f"{self.program('lab/standin.so')} {env.get('LD_PRELOAD', '')}".strip()
        env = {**env, "LD_PRELOAD": preload, "STANDIN": str(self.files.folder)}
        self.files.log.write_text("")
        code, out, err = super().execute(words, env, *rest)
        if err.startswith((b"making a user namespace", b"making a mount namespace")):
            pytest.skip(f"the stand-in PMU is not allowed here: {err.decode().strip()}")
        return code, out, err

    def opens(self, **fields):
        """The last command's calls of perf_event_open with these fields, each as a dict."""
        return [call for call in self.files.opens() if fields.items() <= call.items()]


class Host(System):
    def start(self, command, *, env=None, root=True, **options):
        """A subprocess.Popen in a session of its own, for tests that talk to it or signal it."""
        if not root and os.geteuid() == 0:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        return subprocess.Popen([str(word) for word in command], env=self.environment(env),
                                start_new_session=True, **options)

    def execute(self, words, env, stdin, cwd, root, timeout):
        exactly = {**dict.fromkeys(self.environment()), **env}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with self.start(words, env=exactly, root=root, cwd=cwd, **pipes) as process:
            try:
                out, err = process.communicate(stdin, timeout)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        code = process.returncode
        return (code if code >= 0 else 128 - code), out, err
