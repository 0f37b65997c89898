"""Each lesson page of the site: what its first load weighs, and how fast its pictures follow."""

import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import header, row

ROOT = Path(__file__).resolve().parents[1]
LOADED = """["navigation", "resource"].flatMap(type => performance.getEntriesByType(type))
    .map(entry => [entry.name, entry.decodedBodySize])"""
# Goes through a control's stops. A move ends once the frame with its picture has been painted.
SWEEP = """async input => {
    const figure = input.closest(".site-figure");
    const property = {range: "value", checkbox: "checked"}[input.type] ?? "selectedIndex";
    const stops = {range: +input.max + 1, checkbox: 2}[input.type] ?? input.options.length;
    const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const milliseconds = [];
    for (let stop = 0; stop < stops; stop++) {
        if (+input[property] === stop) continue;
        const start = performance.now();
        input[property] = stop;
        input.dispatchEvent(new Event("input", {bubbles: true}));
        do await painted();
        while (figure.hasAttribute("aria-busy") || !figure.querySelector("img").complete);
        milliseconds.push(performance.now() - start);
    }
    return milliseconds;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_arguments: object) -> None:
        pass


def run(options: Namespace) -> None:
    programs = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    with _built(options.site) as site, _served(site) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, programs), None))
        header("Lesson", "First load", "Shared scripts", "Move: median", "Move: slowest")
        for path in sorted(site.glob("notebooks/*.html")):
            own, shared, moves = _measure(browser, f"{address}/notebooks/{path.name}")
            row(
                path.stem,
                *(f"{size / 1e6:.2f} MB" for size in (own, shared)),
                *(f"{figure(moves):.0f} ms" for figure in (np.median, np.max)),
            )


def _measure(browser: Browser, address: str) -> tuple[int, int, list[float]]:
    """The page's own bytes and the shared ones, uncompressed, and each move's milliseconds."""
    with browser.new_context(reduced_motion="reduce") as first_visit:
        page = first_visit.new_page()
        page.goto(address, wait_until="networkidle")
        loaded = page.evaluate(LOADED)
        shared = sum(size for name, size in loaded if "/_static/" in name)
        own = sum(size for _, size in loaded) - shared
        for prediction in page.locator("[data-kind=predict]").all():
            prediction.locator(".site-skip").click()
        moves = []
        for control in page.locator(".site-controls :is(input, select):not([readonly])").all():
            control.evaluate("input => input.scrollIntoView({block: 'center'})")
            control.evaluate(SWEEP)  # Loads the pictures.
            moves += control.evaluate(SWEEP)
    return own, shared, moves


@contextmanager
def _built(site: Path | None) -> Iterator[Path]:
    if site is not None:
        if not any(site.glob("notebooks/*.html")):
            raise SystemExit(f"{site} has no lesson pages. Build it with tools/build_site.py.")
        yield site
        return
    with TemporaryDirectory() as folder:
        command = [sys.executable, ROOT / "tools" / "build_site.py", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        yield Path(folder)


@contextmanager
def _served(site: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
