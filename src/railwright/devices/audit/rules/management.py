"""What the rules about the management plane share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import wraps
from typing import get_args

from railwright.design.site import Api
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.verdicts import Unknown, Verdict
from railwright.devices.model import Management, Service
from railwright.devices.remedies import ConfineService, MoveService, RefusePasswords, StopService, UseCertificate

Check = Callable[[AuditContext, Switch, Management], Iterable[Verdict]]
_Improvement = MoveService | UseCertificate | ConfineService | RefusePasswords


def for_each_plane(check: Check) -> Callable[[AuditContext], Iterator[Verdict]]:
    @wraps(check)
    def rule(context: AuditContext) -> Iterator[Verdict]:
        for switch in context.switches:
            if plane := switch.config.management:
                yield from (_consistent(context, verdict) for verdict in check(context, switch, plane))
            elif switch.system.only_routes:
                yield Unknown(switch, f"{switch.system.title}'s files show no management settings")
            else:
                yield Unknown(switch, "the file is a fragment, without management settings")

    return rule


def is_unused(context: AuditContext, service: Service) -> bool:
    used = context.site.management.apis
    return used is not None and service.kind in get_args(Api) and service.kind not in used


def should_stop(context: AuditContext, service: Service) -> bool:
    """gNMI in the clear is given TLS instead, since telemetry has no other way out."""
    return is_unused(context, service) or (service.encrypted is False and service.kind != "gnmi")


def _consistent(context: AuditContext, verdict: Verdict) -> Verdict:
    """No rule advises improving a service that another would turn off."""
    if isinstance(verdict, Unknown) or not isinstance(verdict.remedy, _Improvement):
        return verdict
    service = verdict.remedy.service
    if not should_stop(context, service):
        return verdict
    reason = "the site does not use it" if is_unused(context, service) else "it is not encrypted"
    return replace(verdict, advice=f"Turn it off, as {reason}.", remedy=StopService(service))
