"""What differs between SONiC's releases. Each is named by year and month, so their names sort by age."""

from railwright.design.site import Site

LAST_WITH_TENANTS = "202411"
REFUSES_PASSWORDS = "202511"
"""The first whose SSH_SERVER table has `password_authentication` and `permit_root_login`."""
VALIDATES = "202505"
"""The first whose `config reload FILE` refuses what the YANG models lack, though SONiC's own programs read it."""
BOOTS_FROM_TEMPLATES = "202605"
"""The first that starts FRR from templates alone, which know fewer fields than frrcfgd does."""


def release_for(site: Site, has_tenants: bool) -> str:
    """The one that the site names, or else one that can load the design."""
    return LAST_WITH_TENANTS if has_tenants and "sonic_version" not in site.model_fields_set else site.sonic_version
