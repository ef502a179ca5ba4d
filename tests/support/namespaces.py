"""Machines for real software to run in. Each has its own network, mounts and processes, and no way out."""

import os
import subprocess
import time

import pytest

real_software = pytest.mark.skipif(
    not os.environ.get("RAILWRIGHT_REAL_SOFTWARE"),
    reason="needs root and the packages that .ci/run installs. Set RAILWRIGHT_REAL_SOFTWARE=1 to run it.",
)
_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/frr", "LC_ALL": "C"}


class Machine:
    """All that runs in it ends when it is closed, or when the tests die."""

    def __init__(self):
        boot = "mount -t tmpfs none /run && mount -t sysfs none /sys && ip link set lo up && echo up && exec cat"
        unshare = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._first = subprocess.Popen([*unshare, "sh", "-c", boot], env=_ENVIRONMENT, text=True, **pipes)
        assert self._first.stdout.readline() == "up\n"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._first.communicate(timeout=30)

    def run(self, script):
        spaces = [f"--target={self._first.pid}", f"--pid=/proc/{self._first.pid}/ns/pid_for_children"]
        command = ["nsenter", *spaces, "--net", "--mount", "--uts", "--ipc", "bash", "-ec", script]
        done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    def plug(self, port, other, other_port):
        ends = ["name", port, "netns", str(self._first.pid), "type", "veth", "peer", "name", other_port, "netns"]
        subprocess.run(
            ["unshare", "--net", "ip", "link", "add", *ends, str(other._first.pid)], env=_ENVIRONMENT, check=True
        )


def settles(look, expected, patience_s=90):
    deadline = time.monotonic() + patience_s
    while (seen := look()) != expected and time.monotonic() < deadline:
        time.sleep(0.3)
    assert seen == expected
