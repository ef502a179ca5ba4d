"""What the rules about the management plane share."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.scene import Scene
from railwright.devices.audit.verdicts import Unknown, Verdict
from railwright.devices.model import Management, Service

Check = Callable[[Scene, Switch, Management], Iterable[Verdict]]


def for_each_plane(check: Check) -> Callable[[Scene], Iterator[Verdict]]:
    @wraps(check)
    def rule(scene: Scene) -> Iterator[Verdict]:
        for switch in scene.switches:
            if plane := switch.config.management:
                yield from check(scene, switch, plane)
            else:
                yield Unknown(switch, "the file is a fragment, without management settings")

    return rule


def service_text(service: Service) -> str:
    return service.name + (f" on port {service.port}" if service.port else "")
