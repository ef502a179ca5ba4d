"""Stand-ins for what some commands of the manual need around them: a browser, a Prometheus, a shell or a cluster.

Each takes a command's words, and gives them with the test's own addresses. It then checks that the command did its job.
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
import numpy as np
import uvicorn

import railwright
from railwright.operations.diagnosing.burn_in.plan import BurnIn
from railwright.run.workload import fabric_of
from support.prometheus import StandIn, http_server
from validation.writers.nccl_logs import devices_of, log_text


def _design(words):
    return railwright.load(words[words.index("--design") + 1])


@contextmanager
def _browser(words):
    """It loads the page, and then stops the server."""
    if (examples := Path("examples")).is_symlink():  # The app follows no link out of its folder.
        shared = examples.resolve()
        examples.unlink()
        shutil.copytree(shared, examples)
    pages, servers = [], []

    class Server(uvicorn.Server):
        def __init__(self, config):
            super().__init__(config)
            servers.append(self)

    def visit(address):
        try:
            pages.append(httpx.get(address, follow_redirects=True, trust_env=False, timeout=60).text)
        finally:
            servers[0].should_exit = True

    with patch("webbrowser.open", visit), patch("uvicorn.Server", Server), patch("railwright.app.workers.prepare"):
        yield [*words, "--port=0"]
    assert "<title>Railwright" in pages[0]


@contextmanager
def _prometheus(words):
    """With one busy port of the first leaf. `watch` exits with 1 unless it gets fresh counters of the design."""
    times_s = 1_800_000_000 + 30.0 * np.arange(21)
    labels = {"__name__": "out_octets", "source": "leaf1", "interface": "Ethernet1/1"}
    stand_in = StandIn([(labels, times_s, 1e12 * np.arange(21))], times_s[-1])
    at = words.index("--prometheus") + 1
    with http_server(stand_in) as url:
        yield [*words[:at], url, *words[at + 1 :], "--polls=1", "--listen=127.0.0.1:0"]
    assert stand_in.samples_sent


@contextmanager
def _bash(words):
    """With a home of its own."""
    (home := Path("home").absolute()).mkdir()
    with patch.dict(os.environ, HOME=str(home)), patch("shellingham.detect_shell", return_value=("bash", "bash")):
        yield words
    assert ".bash_completions" in (home / ".bashrc").read_text()


@contextmanager
def _burn_in(words):
    """Of which only the first test has run."""
    design = _design(words)
    test = BurnIn(design.site, fabric_of(design)).tests[0]
    (folder := Path(words[1])).mkdir(parents=True, exist_ok=True)
    (folder / f"{test.name}.log").write_text(log_text(devices_of(test.ranks), [2**33], [0.032]))
    yield words


SURROUNDINGS = {
    r"^serve\b": _browser,
    r"^watch\b": _prometheus,
    r"^--install-completion": _bash,
    r"^diagnose (burn-in/)?logs ": _burn_in,
}
