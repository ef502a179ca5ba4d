"""Accepting a new cluster: tests that each use few links, and the part that the slow ones share."""

from railwright.operations.diagnosing.base import Kind
from railwright.operations.diagnosing.burn_in.judge import diagnose_burn_in

KIND = Kind("the folder of a burn-in's logs", lambda path, start: not path.is_file(), diagnose_burn_in)
