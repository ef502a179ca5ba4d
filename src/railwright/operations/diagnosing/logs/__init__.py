"""The output of nccl-tests: each test beside what the design should reach, and suspects where it is slow."""

from railwright.formats.nccl.json_output import looks_like_json_output
from railwright.formats.nccl.log import looks_like_log
from railwright.operations.diagnosing.base import EvidenceKind
from railwright.operations.diagnosing.logs.diagnose import diagnose_logs

KIND = EvidenceKind(
    "the output of nccl-tests or rccl-tests",
    lambda path, start: looks_like_json_output(start) or looks_like_log(start),
    diagnose_logs,
)
