"""One server on loopback, used through Chromium and through plain requests."""

import http.client
import json
import pickle
import re
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import railwright
from railwright.app.advice import actions_for
from railwright.app.guard import Guard
from railwright.results.records import Finding, Remedy
from railwright.results.words import dollars
from validation.writers.nccl_logs import devices_of, log_text

DESIGN = """# Ours.
cluster:
  gpus: 16  # so far
  server: bare
networks:
  backend:
    switch: {base: generic, ports: 8}
workloads:
  shuffle: {kind: flows, pattern: permutation, size: 100kB}
"""
ON_FLOWS = DESIGN + "simulation: {engine: flow, what_if: false}\n"
ENDLESS = DESIGN.replace("100kB", "100GB") + "simulation: {engine: packet, max_packet_hops: 1000000000000}\n"
RAILWRIGHT = [sys.executable, "-c", "from railwright.cli import main; main()"]
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Served(NamedTuple):
    address: str
    folder: Path
    pid: int

    def request(self, path, body=None, **headers):
        parts = urlsplit(self.address)
        connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_MS / 1000)
        headers = {"authorization": f"Bearer {parts.query.removeprefix('token=')}"} | headers
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, content, {"connection": "close"} | headers)
        return connection.getresponse()

    def ask(self, path, body=None, **headers):
        with self.request(path, body, **headers) as response:
            return response.status, response.read().decode()

    def jobs(self):
        """The children of the server's children."""

        def children(pid):
            return [each for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()]

        return [int(job) for child in children(self.pid) for job in children(child)]


def document(text, name="ours.yaml"):
    return {"document": {"name": name, "text": text}}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app") / "designs"
    folder.mkdir()
    (folder / "ours.yaml").write_text(ON_FLOWS)
    (folder.parent / "secret.yaml").write_text("private: words")
    (folder / "link.yaml").symlink_to(folder.parent / "secret.yaml")
    command = [*RAILWRIGHT, "serve", "ours.yaml", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process.stdout.readline().strip(), folder, process.pid)
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 0


@pytest.fixture
def tab(browser, served):
    """The test fails if the page has an error, opens a dialog or asks another server."""
    (served.folder / "ours.yaml").write_text(ON_FLOWS)
    context, trouble = browser.new_context(viewport={"width": 1400, "height": 900}), []
    context.set_default_timeout(PATIENCE_MS)
    tab, own = context.new_page(), served.address.partition("?")[0]
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: "Content Security" in message.text and trouble.append(message.text))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: own not in request.url and trouble.append(request.url))
    tab.goto(served.address)
    expect(tab.locator("#tiles")).to_contain_text("network cost")
    yield tab
    context.close()
    assert trouble == []


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).last.click()


def enter(tab, label, value):
    tab.get_by_label(label, exact=True).fill(value)
    tab.keyboard.press("Enter")


def test_the_form_and_the_text_stay_in_step_and_a_reload_loses_nothing(tab, served):
    enter(tab, "GPUs", "32")
    expect(tab.get_by_label("YAML")).to_have_value(ON_FLOWS.replace("gpus: 16", "gpus: 32"))
    cost = railwright.plan(railwright.load(served.folder / "ours.yaml", set=["cluster.gpus=32"])).cost_usd
    expect(tab.locator("#tiles")).to_contain_text(dollars(cost))

    enter(tab, "Planes", "1")
    expect(tab.get_by_label("YAML")).to_have_value(re.compile("planes: 1"))
    enter(tab, "Planes", "")
    expect(tab.get_by_label("YAML")).not_to_have_value(re.compile("planes"))

    mistaken = ON_FLOWS.replace("bare", "dgx-h10")
    tab.get_by_label("YAML").fill(mistaken)
    expect(tab.locator(".field", has_text="Server").locator(".problem")).to_contain_text("Did you mean dgx-h100?")
    expect(tab.locator("#gutter mark")).to_have_text("4")
    tab.get_by_label("YAML").fill(mistaken.replace("gpus: 16", "gpus: many"))
    expect(tab.locator("#problem")).to_contain_text(re.compile("(?=.*many)(?=.*dgx-h100)", re.DOTALL))
    expect(tab.locator("[aria-invalid=true]")).to_have_count(2)
    expect(tab.locator("#gutter mark")).to_have_text(["3", "4"])
    tab.get_by_label("YAML").fill(mistaken)
    tab.reload()
    expect(tab.get_by_label("YAML")).to_have_value(mistaken)
    tab.get_by_label("Server").select_option("bare")
    expect(tab.get_by_label("YAML")).to_have_value(ON_FLOWS)
    expect(tab.locator("#problem")).to_be_hidden()


def test_a_link_is_found_failed_and_restored_by_keyboard(tab):
    tab.get_by_label("YAML").fill(DESIGN)
    expect(tab.locator("#status")).to_contain_text("packet engine")
    tab.get_by_role("button", name=re.compile("^spine1:")).press("Enter")
    expect(tab.locator("#part")).to_contain_text("peak queue")
    expect(tab.get_by_role("button", name="Fail spine1")).to_be_visible()
    busiest = tab.get_by_role("row", name="spine1").first
    leaf = re.search(r"leaf\d", busiest.inner_text())[0]
    busiest.get_by_role("button").press("Enter")
    tab.get_by_role("button", name="Fail one of these links").press("Enter")
    failure = f"failures:\n  - {{kind: link_down, link: [{leaf}, spine1]}}\n"
    expect(tab.get_by_label("YAML")).to_have_value(DESIGN + failure)
    expect(tab.locator("#tiles")).to_contain_text("cost of the failures")
    expect(tab.locator("#part")).to_be_focused()
    expect(tab.locator("#part path.marked")).to_have_count(1)
    expect(tab.get_by_role("button", name="Fail one more")).to_be_visible()
    expect(tab.locator("#part td", has_text="down")).to_have_count(2)
    tab.keyboard.press("Control+z")
    expect(tab.get_by_label("YAML")).to_have_value(DESIGN)


def test_a_failure_that_cuts_nics_off_says_so_and_is_undone_in_place(tab):
    tab.get_by_role("button", name=re.compile("^leaf1:")).press("Enter")
    tab.get_by_role("button", name="Fail leaf1, which cuts off 4 NICs").press("Enter")
    expect(tab.locator("#findings")).to_contain_text(re.compile("not simulated.*is cut off"))
    expect(tab.locator("#findings")).to_be_focused()
    press(tab, "Undo the last change")
    expect(tab.get_by_label("YAML")).to_have_value(ON_FLOWS)


def test_the_plans_warning_gives_way_to_the_simulations_answer(tab):
    enter(tab, "Oversubscription", "3")
    expect(tab.locator("#findings article", has_text="oversubscribed")).to_have_count(1)
    expect(tab.locator("#findings")).not_to_contain_text("simulate your workloads")


def test_advice_is_applied_and_undone(tab):
    mismatched = ON_FLOWS.replace("server: bare", "server: {base: bare, nic: connectx-7}").replace(
        "ports: 8}", "ports: 8}\n    transport: uet"
    )
    tab.get_by_label("YAML").fill(mismatched)
    finding = tab.locator("#findings article.error")
    finding.get_by_role("button", name="Set cluster.server.nic").click()
    expect(finding).to_have_count(0)
    press(tab, "Undo")
    expect(tab.get_by_label("YAML")).to_have_value(mismatched)


def test_pins_are_compared_on_a_phone_and_names_stay_text(tab):
    name = "<img src=x onerror=alert(1)>"
    tab.set_viewport_size({"width": 390, "height": 800})
    press(tab, "Pin")
    enter(tab, "Name", name)
    enter(tab, "Link speed", "100G")
    expect(tab.get_by_label("YAML")).to_have_value(re.compile("100G"))
    press(tab, "Pin")
    expect(tab.locator("#comparison")).to_contain_text(name)
    expect(tab.locator("#comparison .plot .trace").first).to_be_attached()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390


def test_downloaded_configs_are_audited_and_a_dropped_log_is_diagnosed(tab, tmp_path):
    press(tab, "Download")
    tab.get_by_label("Configs for").select_option("eos")
    saved = {}
    for button in ("The design", "Plan report", "Bill of materials", "Download configs"):
        with tab.expect_download() as download:
            press(tab, button)
        saved[button] = download.value.path()
    assert saved["The design"].read_text() == ON_FLOWS
    assert "Cost and power" in saved["Plan report"].read_text()
    with zipfile.ZipFile(saved["Bill of materials"]) as bill, zipfile.ZipFile(saved["Download configs"]) as configs:
        assert "bom.csv" in bill.namelist()
        leaf = Path(configs.extract("leaf0.cfg", tmp_path))
    press(tab, "Close")

    leaf.write_text(leaf.read_text().replace("qos trust dscp", "qos trust cos"))
    tab.get_by_role("tab", name="Audit and diagnose").click()
    tab.get_by_label("Choose files").set_input_files(leaf)
    press(tab, "Audit configs")
    expect(tab.locator("#checked article").first).to_contain_text(re.compile(r"leaf0\.cfg:.*trusted", re.DOTALL))

    log = log_text(
        devices_of(range(2), gpus=1), [2**30], [10.0], debug=["server0:1:1 [0] NCCL INFO Using network Socket"]
    )
    dropped = tab.evaluate_handle(
        "(text) => { const data = new DataTransfer(); data.items.add(new File([text], 'run.log')); return data; }", log
    )
    tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(tab.locator("#chosen")).to_have_text("run.log")
    press(tab, "Diagnose logs")
    expect(tab.locator("#checked")).to_contain_text(re.compile("socket", re.IGNORECASE))


def test_a_file_is_replaced_only_when_asked(tab, served):
    path, edited = served.folder / "ours.yaml", ON_FLOWS + "# More.\n"
    tab.get_by_label("YAML").fill(edited)
    path.write_text("# Someone else's.\n")
    tab.keyboard.press("Control+s")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("dialog")).to_contain_text("has changed since you opened it")
    assert path.read_text() == "# Someone else's.\n"
    press(tab, "Replace it")
    expect(tab.locator("#unsaved")).to_be_hidden()
    assert path.read_text() == edited

    press(tab, "Open")
    tab.get_by_role("button", name="incast").click()
    expect(tab.locator("#name")).to_have_text("incast.yaml")
    press(tab, "Save")
    enter(tab, "File", "ours.yaml")
    expect(tab.get_by_role("dialog")).to_contain_text("already exists")
    assert path.read_text() == edited


def test_a_file_keeps_its_line_ends(served):
    (path := served.folder / "windows.yaml").write_bytes(b"version: 1\r\n")
    opened = json.loads(served.ask("/open", {"name": path.name})[1])
    for text in ("# a\n", "# b\n"):
        opened = json.loads(served.ask("/save", document(text, path.name) | {"digest": opened["digest"]})[1])
    assert path.read_bytes() == b"# b\r\n"


@pytest.mark.parametrize("text", ["workloads: 5", "workloads:\n- kind: flows"])
def test_workloads_that_are_no_mapping_get_a_message(served, text):
    assert "expected a mapping" in served.ask("/edit", document(text))[1]


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such names")
def test_a_name_that_is_not_utf8_does_not_stop_the_start(served):
    (served.folder / "caf\udce9.yaml").touch()
    assert "ours.yaml" in json.loads(served.ask("/start")[1])["files"]


def test_the_address_that_starts_the_browser_works_once():
    guard, sent = Guard(None, 1, "secret", ticket="once"), []

    async def send(message):
        sent.append(message)

    for ticket in (b"guess", b"once", b"once", b""):
        scope = {"type": "http", "path": "/", "query_string": b"ticket=" + ticket, "headers": []}
        with pytest.raises(StopIteration):  # It never waits, and Playwright has this thread's event loop.
            guard(scope, None, send).send(None)
    assert [each["status"] for each in sent[::2]] == [403, 307, 403, 403]
    assert dict(sent[2]["headers"])[b"location"] == b"/?token=secret"


def test_only_a_remedy_that_gives_another_valid_design_has_a_button():
    design = railwright.load({"cluster": {"gpus": 8}})
    remedies = [Remedy.of({"cluster.gpus": gpus}) for gpus in (8, -1, 16, 16)]
    finding = Finding(rule="a", severity="info", message="", fix="Set cluster.gpus: 32.", remedies=remedies)
    assert [each.assignments for each in actions_for(finding, design)] == [["cluster.gpus=16"]]


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_newer_change_ends_a_run_and_a_crash_loses_no_edit(tab, served):
    def start_endless_run():
        tab.get_by_label("YAML").fill(ENDLESS)
        expect(tab.locator("#status")).to_contain_text("Refining: shuffle")

    start_endless_run()
    tab.get_by_label("YAML").fill(ON_FLOWS)
    wait_until(lambda: not served.jobs())
    start_endless_run()
    (job,) = served.jobs()
    subprocess.run(["kill", "-KILL", str(job)], check=True)
    expect(tab.locator("#problem")).to_contain_text("ended without an answer")
    expect(tab.get_by_label("YAML")).to_have_value(ENDLESS)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"authorization": ""}, 403),
        ({"authorization": "Bearer guess"}, 403),
        ({"host": "rebound.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"content-length": "200000001"}, 413),
    ],
)
def test_only_our_own_page_is_answered(served, headers, status):
    assert urlsplit(served.address).hostname == "127.0.0.1"
    assert served.ask("/", **headers)[0] == served.ask("/start", **headers)[0] == status


@pytest.mark.parametrize("name", ["../secret.yaml", "link.yaml", "{}/secret.yaml"])
def test_nothing_outside_the_folder_is_read_or_written(served, name):
    name = name.format(served.folder.parent)
    naming = document(ON_FLOWS.replace("pattern: permutation, size: 100kB", f"file: {name}"))
    below = {"document": {"name": "a.yaml", "text": "", "below": [name]}}
    for path, body in [
        ("/open", {"name": name}),
        ("/save", document("lost", name) | {"replace": True}),
        ("/edit", naming),
        ("/edit", below),
        ("/run", naming | {"job": "simulate"}),
    ]:
        answer = served.ask(path, body)[1]
        assert "is outside" in answer
        assert "private" not in answer
    assert (served.folder.parent / "secret.yaml").read_text() == "private: words"
    assert served.ask("/static/../server.py")[0] == 404


def test_an_upload_stays_in_its_own_folder(served):
    parts = [('name="request"', '{"command": "audit"}'), ('name="file"; filename="../out.cfg"', "hostname a")]
    body = "".join(f"--x\r\nContent-Disposition: form-data; {about}\r\n\r\n{text}\r\n" for about, text in parts)
    status, answer = served.ask(
        "/check", f"{body}--x--".encode(), **{"content-type": "multipart/form-data; boundary=x"}
    )
    assert (status, "is no name" in answer) == (400, True)


@pytest.mark.parametrize(
    "changes",
    [["cluster.phases=[16, 32]"], ["networks.backend.topology=torus"], ["networks.backend.topology=dragonfly_plus"]],
)
def test_a_load_reaches_the_server_with_its_names(changes):
    design = railwright.load({"cluster": {"gpus": 16, "server": "bare"}, "workloads": {"w": "flows"}})
    load = railwright.simulate(design.changed([*changes, "simulation.engine=flow"])).workloads["w"].fabric_load
    assert pickle.loads(pickle.dumps(load.detached())).graph.link_name(9) == load.graph.link_name(9)
