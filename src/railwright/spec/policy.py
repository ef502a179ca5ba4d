"""What a site holds its devices to."""

from railwright.settings import InputFile, Settings


class Policy(Settings):
    """What `audit` holds configs to."""

    advisories: InputFile | None = None
    """A table of the software versions that have known faults, with the columns `nos`, `version` and `advisory`."""
