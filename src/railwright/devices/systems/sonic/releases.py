"""What differs between SONiC's releases. Each is named by year and month, so their names sort by age."""

REFUSES_PASSWORDS = "202511"
"""The first whose SSH_SERVER table has `password_authentication` and `permit_root_login`."""
VALIDATES = "202505"
"""The first whose `config reload FILE` refuses what the YANG models lack, though SONiC's own programs read it."""
BOOTS_FROM_TEMPLATES = "202605"
"""The first that starts FRR from templates alone, which know fewer fields than frrcfgd does."""
