"""One module per topology. Each has a subclass of `TopologySettings`, registered in the union below."""

from typing import Annotated

from railwright.fabric.topologies.clos import Clos
from railwright.fabric.topologies.custom import Custom
from railwright.fabric.topologies.dragonfly_plus import DragonflyPlus
from railwright.fabric.topologies.rail_only import RailOnly
from railwright.fabric.topologies.torus import Torus
from railwright.settings import ByKind

Topology = Annotated[Clos | RailOnly | DragonflyPlus | Torus | Custom, ByKind]
