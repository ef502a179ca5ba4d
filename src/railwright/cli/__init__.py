"""The command line. Commands import what they need when they run, so that `--help` answers at once."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from railwright.cli import (
    audit,
    calibrate,
    compare,
    diagnose,
    export,
    import_fabric,
    init,
    plan,
    recommend,
    reference,
    serve,
    simulate,
    sweep,
    tune,
    watch,
)
from railwright.cli.exit_status import without_tracebacks
from railwright.cli.help import Command, Group
from railwright.memory import tune_memory

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    epilog="To begin: railwright init, then railwright simulate training.yaml",
)

_COMMANDS: dict[str, Callable[..., None]] = {
    "init": init.init,
    "plan": plan.plan,
    "simulate": simulate.simulate,
    "serve": serve.serve,
    "calibrate": calibrate.calibrate,
    "compare": compare.compare,
    "sweep": sweep.sweep,
    "tune": tune.tune,
    "recommend": recommend.recommend,
    "export": export.export,
    "audit": audit.audit,
    "import": import_fabric.import_fabric,
    "diagnose": diagnose.diagnose,
    "watch": watch.watch,
    "catalog": reference.catalog,
    "schema": reference.schema,
}
"""Help keeps this order: design, search, build, operate."""
for name, command in _COMMANDS.items():
    app.command(name, cls=Command)(without_tracebacks(command))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"railwright {version('railwright')}")
        raise typer.Exit


@app.callback()
def _railwright(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Design the network of an AI cluster and predict real workloads on it."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names from users' files may not fit the terminal's encoding
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we multiply no matrices, and its idle threads spin
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # the search opens every installed package
    tune_memory()
    try:
        app(prog_name="railwright")
    finally:
        gc.freeze()  # spares the collections at exit
