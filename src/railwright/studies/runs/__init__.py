"""Running many designs: on local processes, or on a Dask scheduler.

    with open_runner(jobs, scheduler) as runner:
        runs = runner.run_all(designs)

A run that is refused, crashes or exhausts its memory gives a `RunResult` with a `failure`, and the others go on.
A search whose next runs depend on its last asks for them through a `Lookahead`.
"""
