"""Starts and stops QEMU, and talks to the agent in it (tests/programs/lab/agent.c)."""

import contextlib
import os
import shutil
import signal
import socket
import struct
from pathlib import Path

from lab import images
from lab.stage import check_output

PROGRAMS = {"amd64": "qemu-system-x86_64", "arm64": "qemu-system-aarch64"}
CONSOLES = {"amd64": "ttyS0", "arm64": "ttyAMA0"}
# The timer check and the lockup detectors take a busy host for broken hardware.
# NUMA balancing adds page faults to any program that has run for a second.
KERNEL_OPTIONS = ("quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check nowatchdog "
                  "rcupdate.rcu_cpu_stall_suppress=1 init_on_alloc=0 numa_balancing=disable")


class Emulator:
    """One QEMU process with its files in `folder`. The guest shares that folder's parent."""

    def __init__(self, shape, folder, agent):
        self.shape, self.folder, self.agent = shape, folder, agent
        self.connection = None
        # Present while a guest that was left running is known to be between commands.
        self.idle_mark = folder / "idle"

    def connect(self):
        """Returns whether the guest is one that an earlier session left running."""
        reused = self.idle_mark.exists() and (self.folder / "pid").exists()
        if reused:
            self.idle_mark.unlink()
        else:
            self.stop()
            self.boot()
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.connect(str(self.folder / "port"))
        return reused

    def boot(self):
        architecture, folder = self.shape.architecture, self.folder
        image = images.image(architecture, self.shape.release)
        (folder / "files").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("init"), folder / "files")
        shutil.copy(self.agent, folder / "files")
        (folder / "files/shared-path").write_text(str(folder.parent))
        (folder / "initrd").write_bytes((image / "initrd").read_bytes()
                                        + images.cpio(folder / "files"))
        root = image / "root" if architecture == "arm64" else "/"
        share = "local,security_model=none,multidevs=remap"
        check_output(
            PROGRAMS[architecture], *self.shape.options.split(), "-accel", "tcg,thread=single",
            "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot", "-daemonize",
            "-pidfile", folder / "pid", "-serial", f"file:{folder}/console",
            "-kernel", image / "kernel", "-initrd", folder / "initrd",
            "-append", f"console={CONSOLES[architecture]} {KERNEL_OPTIONS}",
            "-virtfs", f"{share},mount_tag=root,readonly=on,path={root}",
            "-virtfs", f"{share},mount_tag=shared,path={folder.parent}",
            "-virtfs", f"{share},mount_tag=cached,readonly=on,path={folder.parent}",
            "-chardev", f"socket,id=port,server=on,wait=off,path={folder}/port",
            "-device", "virtio-serial-pci,max_ports=2", "-device", "virtserialport,chardev=port")

    def leave_running(self):
        if self.connection:
            self.connection.close()
            self.idle_mark.touch()

    def stop(self):
        if self.connection:
            self.connection.close()
            self.connection = None
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            pid = int((self.folder / "pid").read_text())
            if bytes(self.folder) in Path(f"/proc/{pid}/cmdline").read_bytes():
                os.kill(pid, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    def receive(self, size):
        data = b""
        while len(data) < size:
            part = self.connection.recv(size - len(data))
            if not part:
                raise ConnectionError("the guest stopped")
            data += part
        return data

    def execute(self, words, env, stdin, cwd, user, timeout):
        strings = [cwd, *words, *(f"{name}={value}" for name, value in env.items())]
        packed = b"".join(os.fsencode(string) + b"\0" for string in strings)
        header = struct.pack("<5I", user, len(stdin), len(packed), len(words), len(env))
        output = {1: b"", 2: b""}
        try:
            self.connection.settimeout(timeout)
            self.connection.sendall(header + stdin + packed)
            while True:
                stream, value = struct.unpack("<2I", self.receive(8))
                if stream not in output:
                    return value, output[1], output[2]
                output[stream] += self.receive(value)
        except BaseException:
            print(words, output, (self.folder / "console").read_text(errors="replace")[-4000:])
            self.stop()
            raise
