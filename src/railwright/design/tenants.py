"""`tenants`: groups of servers that are kept apart."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from railwright.errors import InputError
from railwright.settings import Settings

MOST_TENANTS = 2000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,10}")  # With a vendor's prefix, it must fit a Linux interface name.
_TAKEN = re.compile(r"default|mgmt|management|all|lo|(eth|swp|vni|vlan|br|bond|ethernet)[0-9].*", re.IGNORECASE)


def _as_list(value: object) -> object:
    items = value if isinstance(value, list) else [value]
    if any(type(item) not in (int, str) for item in items):
        raise ValueError("must be numbers, ranges or names")
    return [part.strip() for item in items for part in str(item).split(",")]


class TenantSettings(Settings):
    """Servers that reach one another, and no other tenant's."""

    servers: Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
    """Numbers from 0, ranges such as `0-15`, host names, or shell patterns for them such as `gpu0*`."""
    id: int | None = Field(None, ge=1, le=MOST_TENANTS)
    """Its VNI is 10000 more, its VLAN 1000 more, and its partition key this. By default, its place in the list."""


def tenant_ids(tenants: dict[str, TenantSettings]) -> dict[str, int]:
    return {name: tenant.id or place for place, (name, tenant) in enumerate(tenants.items(), 1)}


def _checked(tenants: dict[str, TenantSettings]) -> dict[str, TenantSettings]:
    if len(tenants) > MOST_TENANTS:
        raise InputError(f"{len(tenants):,} tenants are over the limit of {MOST_TENANTS:,}.")
    holders: dict[int, str] = {}
    for name, number in tenant_ids(tenants).items():
        if not _NAME.fullmatch(name):
            cause = "a tenant's name is a letter, and then up to 10 letters, digits, hyphens and underscores."
            raise InputError(cause, key=(name,))
        if _TAKEN.fullmatch(name):
            raise InputError("switches use this name themselves. Choose another.", key=(name,))
        if holders.setdefault(number, name) != name:
            raise InputError(f"has the id {number}, as {holders[number]} has. Give each its own.", key=(name,))
    return tenants


Tenants = Annotated[dict[str, TenantSettings], AfterValidator(_checked)]
