"""Fuzzes readers with atheris (`pip install atheris`), one after another, and exits with 1 if any fails.

The first input to fail in each place, to hang or to exhaust memory is kept in build/fuzz/HARNESS with its traceback.
Run it on the build of `make test-checked` to have the compiled code check its bounds too.
"""

import argparse
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from importlib import import_module
from itertools import count
from pathlib import Path
from random import Random

import atheris

import railwright
from fuzz.mutations import mutated

OUT = Path("build/fuzz").absolute()
MOST_CPU_S, MOST_MEMORY_BYTES, LONGEST_INPUT = 3, 4 * 10**9, 200_000
_READERS = tuple(
    f"railwright.{name}"
    for name in (
        "units",
        "files",
        "formats",
        "design",
        "devices",
        "workloads.traces",
        "operations.importing",
        "operations.diagnosing",
    )
)
"""Their coverage guides the search. The rest runs at full speed."""


class Hang(BaseException):
    pass


def _hang(*_: object) -> None:
    raise Hang


def _keep(data: bytes, error: BaseException, folder: Path) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    last = ([frame for frame in frames if "railwright/" in frame.filename] or frames)[-1]
    path = folder / f"crash-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not path.exists():
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="replace")


def fuzz(name: str, seconds: int) -> None:
    """Ends the process."""
    from fuzz.harnesses import HARNESSES, survives

    harness, corpus = HARNESSES[name], OUT / name / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(harness.seeds()):
        (corpus / f"seed{number}").write_bytes(seed)
    os.chdir(scratch := Path(tempfile.mkdtemp(dir=OUT / name)))

    runs = count()

    def one(data: bytes) -> None:
        done = next(runs)
        if time.process_time() > seconds:  # libFuzzer's own limit is on the clock, which a busy machine wastes.
            print(f"{done} inputs", file=sys.stderr, flush=True)
            os._exit(0)
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_CPU_S)
        try:
            survives(harness, data, scratch)
        except (Exception, Hang) as error:
            _keep(data, error, OUT / name)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        return mutated(data, Random(seed), lambda each: atheris.Mutate(each[:longest], longest))[:longest]

    warnings.simplefilter("error")  # NumPy only warns of an overflow
    signal.signal(signal.SIGVTALRM, _hang)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    options = [f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={OUT / name}/"]
    options += ["-rss_limit_mb=0", "-timeout=120", "-verbosity=0"]
    atheris.Setup([name, *options, str(corpus)], one, custom_mutator=mutate)
    atheris.Fuzz()


def _modules() -> list[str]:
    """Found without importing them."""
    package = Path(railwright.__file__).parent
    paths = (path.relative_to(package.parent).with_suffix("") for path in sorted(package.rglob("*.py")))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("harness", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for each harness")
    options = parser.parse_args()
    # Atheris includes whole top-level packages, and excludes single modules.
    modules = _modules()
    readers = [name for name in modules if name.startswith(_READERS)]
    with atheris.instrument_imports(include=["railwright"], exclude=[name for name in modules if name not in readers]):
        for name in readers:  # or what is imported on first use would guide nothing
            import_module(name)
    from fuzz.harnesses import HARNESSES

    if unknown := set(options.harness) - set(HARNESSES):
        parser.error(f"there is no harness {min(unknown)}. Choose from {', '.join(HARNESSES)}.")
    failures = []
    for name in options.harness or HARNESSES:
        print(f"== {name}", file=sys.stderr, flush=True)
        if not os.fork():  # libFuzzer runs once in a process
            fuzz(name, options.seconds)
        _, status = os.wait()
        if status:
            failures.append(f"{name} ended abnormally")
        failures += sorted((OUT / name).glob("crash-*.txt"))
    sys.exit("\n".join(map(str, failures)) or 0)


main()
