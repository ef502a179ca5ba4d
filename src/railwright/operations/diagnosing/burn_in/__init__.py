"""Acceptance tests for a new cluster. Each uses few links, so the slow ones point to the part that they share."""

from railwright.operations.diagnosing.base import EvidenceKind
from railwright.operations.diagnosing.burn_in.diagnose import diagnose_burn_in

KIND = EvidenceKind("the folder of a burn-in's logs", lambda path, start: not path.is_file(), diagnose_burn_in)
