"""How soon the app answers a change to the demo's 16,384 GPUs, beside `plan` and `simulate` on the command line."""

import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from process import RAILWRIGHT, compile_package, measure

DEMO = Path(__file__).parent.parent / "examples/llama-3-405b.yaml"
SPEEDS = ("200G", "400G", "100G", "200G", "400G")
AWAIT_DRAWING = """() => {
  window.drawn = new Promise((resolve) => {
    let wasStale = false;
    const observer = new MutationObserver(() => {
      if (document.querySelector("#tiles.stale, #overview.stale")) wasStale = true;
      else if (wasStale) requestAnimationFrame(() => setTimeout(resolve));  // After the frame is painted.
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["class"] });
    setTimeout(() => drawn.then(() => observer.disconnect()));
  });
}"""


def answers_s(address: str) -> tuple[list[float], list[float]]:
    """From pressing Enter in the form until the first answer is drawn, and until the refined one is.

    An answer has the figures, the findings and the fabric's picture.
    """
    first_s, refined_s = [], []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(600_000)
        tab.goto(address)
        tab.wait_for_selector("body[aria-busy=false]")
        for speed in SPEEDS:
            tab.get_by_label("Link speed").fill(speed)
            tab.evaluate(AWAIT_DRAWING)
            began = time.perf_counter()
            tab.keyboard.press("Enter")
            tab.evaluate("drawn")
            first_s.append(time.perf_counter() - began)
            tab.wait_for_selector("body[aria-busy=false]")
            refined_s.append(time.perf_counter() - began)
    return first_s, refined_s


def main() -> None:
    compile_package()
    commands_s = sum(measure([RAILWRIGHT, command, DEMO]).wall_s for command in ("plan", "simulate"))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(DEMO, folder)
        command = [RAILWRIGHT, "serve", DEMO.name, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout is not None
            try:
                times_s = answers_s(server.stdout.readline().strip())
            finally:
                server.send_signal(signal.SIGINT)
    print("| Answer | Median | Slowest | Against `plan` and `simulate` |\n|---|--:|--:|--:|")
    for name, each in zip(("First", "Refined"), times_s, strict=True):
        median_s = statistics.median(each)
        print(f"| {name} | {median_s:.2f} s | {max(each):.2f} s | {median_s / commands_s:.2f} |")


if __name__ == "__main__":
    main()
