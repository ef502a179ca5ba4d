"""Imported once by the process from which all jobs are forked, so that none waits for imports or the catalog."""

import gc
from pathlib import Path

from railwright.api.starters import template_text
from railwright.app import jobs
from railwright.app.document import Document
from railwright.memory import tune_memory
from railwright.results.records import Finding
from railwright.workloads.kinds import BUILT_IN, kind_named

tune_memory()
_work = jobs.Work(lambda task, done: None, lambda answer: None, Path())
for _starter in ("training", "collectives"):
    _small = Document(name="small.yaml", text=template_text(_starter)).changed(["cluster.gpus=64"])
    jobs.plan(_work, _small)
    jobs.simulate(_work, _small, is_first=True)
for _kind in BUILT_IN:
    kind_named(_kind)
Finding.model_rebuild()
gc.freeze()  # A collection in a job would write to these objects, and so copy all their pages.
