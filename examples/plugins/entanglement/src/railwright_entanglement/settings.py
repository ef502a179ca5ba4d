"""The workload's keys in a design file. Their docstrings go into the schema."""

from typing import Literal

from pydantic import Field

from railwright.plugin import Seconds, WorkloadSettings


class Entanglement(WorkloadSettings):
    """Entangled pairs between two quantum processors, which stand beside the first and the last of the job's GPUs."""

    kind: Literal["entanglement"] = "entanglement"
    repeaters: int = Field(0, ge=0, le=32)
    """They are spaced evenly along the fibre."""
    pairs: int = Field(10_000, ge=1, le=100_000)
    """How many are delivered, one after the other. With 10,000, the rate's standard error is 1% or less."""
    min_fidelity: float = Field(0.5, ge=0.5, le=1)
    """The mean fidelity that the pairs must have. At 0.5 or less, a pair is not entangled."""
    loss_db_per_km: float = Field(0.2, ge=0, le=100)
    """Of the fibre. The default is that of SeQUeNCe's tutorial, and typical at 1550 nm."""
    patch_loss_db: float = Field(0.5, ge=0, le=100)
    """Where the fibre is patched past a switch. The default is an estimate."""
    efficiency: float = Field(0.091, gt=0, le=1)
    """The chance that a qubit's photon is emitted and detected, if the fibre loses nothing. The default was measured on
    trapped ions (Canteri et al., arXiv:2406.09480)."""
    preparation: Seconds = Field(100e-6, ge=1e-9, le=1)
    """What an attempt takes besides the flight of the photons and the herald. The default is an estimate."""
    link_fidelity: float = Field(0.97, ge=0.25, le=1)
    """Of a new pair on one link. The default was measured on trapped ions (Saha et al., arXiv:2406.01761)."""
    swap_fidelity: float = Field(0.99, ge=0.25, le=1)
    """Of what a repeater makes of two perfect pairs. The default is an estimate."""
    coherence_time: Seconds = Field(10.0, ge=1e-9)
    """In which a stored qubit depolarises to 1/e. The default is an estimate for trapped ions."""
