"""Compiles every .pyx file under src/.

RAILWRIGHT_CHECKED=1 turns bounds checks on, and RAILWRIGHT_OPENMP=0 turns threads off. An -O level in CFLAGS is kept.
"""

import os
import shlex
import subprocess
import sysconfig
from functools import cache
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("RAILWRIGHT_CHECKED") == "1"
BUILD_DIR = f"build/{'checked' if CHECKED else 'fast'}-c"

# Cython's support for arrays is compiled once, here, and not into every module.
SHARED = "railwright.kernel._cython"

# Fused multiply-add would make results differ between processors, and transports cast their part of a flow's state.
FLAGS = ["-g0", "-ffp-contract=off", "-fno-strict-aliasing", "-Wno-maybe-uninitialized"]
if not any(flag.startswith("-O") for flag in os.environ.get("CFLAGS", "").split()):
    FLAGS += ["-O1" if CHECKED else "-O3"]
if CHECKED:
    # Cython checks only its own arrays. These trap on a bad index into a struct's array, a null pointer and the like.
    FLAGS += ["-fsanitize=bounds,null,shift-exponent,integer-divide-by-zero", "-fsanitize-undefined-trap-on-error"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "binding": False,
    "auto_pickle": False,
}


@cache
def openmp_flags() -> list[str]:
    """Empty where the compiler lacks OpenMP, as Apple's does. The packet engine then runs on one thread."""
    if os.environ.get("RAILWRIGHT_OPENMP") == "0":
        return []
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
    program = "#include <omp.h>\nint main(void) { return omp_get_thread_num(); }"
    command = [*compiler, "-fopenmp", "-x", "c", "-", "-o", os.devnull]
    try:
        built = subprocess.run(command, input=program, text=True, capture_output=True, check=False)
    except FileNotFoundError:
        raise SystemExit(f"Railwright needs a C compiler, and {compiler[0]} was not found.") from None
    return [] if built.returncode else ["-fopenmp"]


class Build(build_ext):
    """Runs Cython only to compile, so that an sdist is quick to make and holds no generated C."""

    def run(self) -> None:
        for each in self.extensions:
            if each.name != SHARED and "cython.parallel" in Path(each.sources[0]).read_text(encoding="utf-8"):
                each.extra_compile_args = FLAGS + openmp_flags()
                each.extra_link_args = openmp_flags()
        translated = cythonize(
            self.extensions,
            build_dir=BUILD_DIR,
            include_path=["src"],
            nthreads=os.cpu_count() or 0,
            shared_utility_qualified_name=SHARED,
            compiler_directives=DIRECTIVES,
        )
        by_name = {each.name: each for each in translated}
        for each in self.extensions:  # setuptools has already taken note of these objects
            made = by_name[each.name]
            each.sources, each.depends, each.include_dirs = made.sources, made.depends, made.include_dirs
        super().run()


def extension(path: Path) -> Extension:
    return Extension(".".join(path.relative_to("src").with_suffix("").parts), [str(path)], extra_compile_args=FLAGS)


if __name__ == "__main__":  # Cython's worker processes may import this file.
    sources = [Path("src", *SHARED.split(".")).with_suffix(".c"), *sorted(Path("src").rglob("*.pyx"))]
    setup(
        ext_modules=[extension(path) for path in sources],
        cmdclass={"build_ext": Build},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
