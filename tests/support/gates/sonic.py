"""SONiC: caclmgrd, which drops what no rule accepts as soon as there is one. Each command takes effect at once."""

import json
import shlex
from ipaddress import IPv4Network

from support.gates import PLACEHOLDER, Gate, management_port, port_answers, some

_APIS = {"gnmi": ("gnmi", "GNMI", "gnmi", 8080), "rest": ("mgmt-framework", "REST_SERVER", "default", 443)}


class Switch(Gate):
    """The file shows no keys, so the operator has one only where SSH took no password from the start."""

    def __init__(self, text):
        self._tables = json.loads(text)
        self._has_key = not self._takes_passwords()
        self._certificates = {api: self._certificates_of(table) for api, (_, table, _, _) in _APIS.items()}

    def paste(self, lines):
        for line in lines:
            words = [] if PLACEHOLDER.search(line) else shlex.split(line, comments=True)
            match words[1:] if words[:1] == ["sudo"] else words:
                case ["sonic-db-cli", "CONFIG_DB", "hset", key, *fields]:
                    pairs = zip(fields[::2], fields[1::2], strict=True)
                    self._row(key).update(
                        {name.rstrip("@"): value.split(",") if "@" in name else value for name, value in pairs}
                    )
                case ["sonic-db-cli", "CONFIG_DB", "hdel", key, *fields]:
                    for field in fields:
                        self._row(key).pop(field, None)
                case ["sonic-db-cli", "CONFIG_DB", "del", *keys]:
                    for table, _, name in (key.partition("|") for key in keys):
                        self._tables.get(table, {}).pop(name, None)
                case ["config", "feature", "state", feature, state]:
                    self._row(f"FEATURE|{feature}")["state"] = state
                case _:
                    continue
            yield line

    def _row(self, key):
        table, _, name = key.partition("|")
        return self._tables.setdefault(table, {}).setdefault(name, {})

    def _takes_passwords(self):
        return self._row("SSH_SERVER|POLICIES").get("password_authentication", "true").lower() == "true"

    def _certificates_of(self, table):
        rows = self._tables.get(table, {}).values()
        return {value for row in rows for name, value in row.items() if name.endswith("_crt") or value == "cert"}

    def ways_in(self, source):
        ways = set()
        ports = self._row("SSH_SERVER|POLICIES").get("ports", "22").split(",")
        if (self._has_key or self._takes_passwords()) and any(self._passes(source, int(port)) for port in ports):
            ways |= {"login admin", "configure admin"}
        for api, (feature, table, name, default_port) in _APIS.items():
            row = self._tables.get(table, {}).get(name, {})
            is_on = self._row(f"FEATURE|{feature}").get("state") == "enabled"
            is_here = row.get("vrf") != "mgmt" or self._port_answers(source)
            is_usable = self._certificates_of(table) <= self._certificates[api]
            if is_on and is_here and is_usable and self._passes(source, int(row.get("port", default_port))):
                ways.add(api)
        return ways

    def _port_answers(self, source):
        rows = self._tables.get("MGMT_INTERFACE", {}).items()
        return any(port_answers(key.partition("|")[2], row.get("gwaddr"), source) for key, row in rows if "|" in key)

    def _passes(self, source, port):
        has_rules = False
        for name, table in self._tables.get("ACL_TABLE", {}).items():
            rules = [row for key, row in self._tables.get("ACL_RULE", {}).items() if key.startswith(f"{name}|")]
            if table.get("type") != "CTRLPLANE" or not rules:
                continue
            has_rules = True
            if _guards(table["services"], rules, port):
                for rule in sorted(rules, key=lambda rule: rule["PRIORITY"], reverse=True):
                    if source in IPv4Network(rule.get("SRC_IP", "0.0.0.0/0")):
                        return rule["PACKET_ACTION"] == "ACCEPT"
        return not has_rules


def _guards(services, rules, port):
    """SSH means port 22. A list for external clients takes the port, or range, of its last rule that has one."""
    spans = [span for rule in rules if (span := rule.get("L4_DST_PORT") or rule.get("L4_DST_PORT_RANGE"))]
    ends = [int(end) for end in str(spans[-1]).split("-")] if spans else [0]
    is_external = "EXTERNAL_CLIENT" in services and ends[0] <= port <= ends[-1]
    return "ANY" in services or ("SSH" in services and port == 22) or is_external


def varied(rng):
    address, gateway = management_port(rng)
    features = {name: {"state": rng.choice(["enabled", "disabled"])} for name in ("gnmi", "mgmt-framework", "snmp")}
    tables = {
        "DEVICE_METADATA": {"localhost": {"hostname": "leaf0", "hwsku": "Force10-S6000"}},
        "PORT": {"Ethernet0": {"lanes": "0,1,2,3", "speed": "100000", "admin_status": "up"}},
        "INTERFACE": {"Ethernet0": {}, "Ethernet0|10.0.0.0/31": {}},
        "FEATURE": features,
        "MGMT_INTERFACE": {f"eth0|{address}": {"gwaddr": gateway} if gateway else {}} if address else {},
        "MGMT_VRF_CONFIG": {"vrf_global": {"mgmtVrfEnabled": rng.choice(["true", "false"])}},
        "ACL_TABLE": {},
        "ACL_RULE": {},
    }
    certificates = {"server_crt": "/etc/sonic/own.cer", "server_key": "/etc/sonic/own.key"}
    optional = (
        {"GNMI": {"gnmi": {"port": "50051"}, "certs": certificates}},
        {"SNMP_COMMUNITY": {"hunter2": {"TYPE": "RO"}}},
        {"SNMP_TRAP_CONFIG": {"v2TrapDest": {"DestIp": "172.16.0.9", "Community": "hunter2"}}},
        {"SSH_SERVER": {"POLICIES": {"ports": rng.choice(["22", "22,2222"])}}},
    )
    for more in some(rng, *optional):
        tables |= more
    for service, port in some(rng, ("SSH", None), ("ANY", None), ("EXTERNAL_CLIENT", "50051"), share=0.25):
        tables["ACL_TABLE"][service] = {"type": "CTRLPLANE", "stage": "ingress", "services": [service]}
        for number, source in enumerate(
            rng.choice([["0.0.0.0/0"], ["172.0.0.0/8", "198.51.0.0/16", "203.0.113.0/24"]])
        ):
            rule = {"PRIORITY": str(9999 - number), "SRC_IP": source, "PACKET_ACTION": "ACCEPT"}
            tables["ACL_RULE"][f"{service}|RULE_{number}"] = rule | ({"L4_DST_PORT": port} if port else {})
        if service != "ANY" and rng.random() < 0.5:
            tables["ACL_RULE"][f"{service}|DEFAULT_RULE"] = {"PRIORITY": "1", "PACKET_ACTION": "DROP"}
    return json.dumps(tables, indent=2)
