"""What the report formats cost with 10,000 checks. Needs Chromium and Playwright: see .ci/install.d/reports.sh.

python benchmarks/reports.py
"""

import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

import sqlassay

PIPELINES, FAMILY, RUNS_KEPT, REPEATS = 1000, 25, 30, 5
BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def write_project(folder):
    """Trees of 25 pipelines with ten checks each. One pipeline in 23 fails a check."""
    (folder / "pipelines/configs").mkdir(parents=True)
    root = f"SELECT {', '.join(f'range AS c{column}' for column in range(8))} FROM range(20)"
    for n in range(PIPELINES):
        member = n % FAMILY
        query = f"FROM {{{{ ref('p{n - member + (member - 1) // 2}') }}}}" if member else root
        checks = [f"not_null: [c{column}]" for column in range(8)]
        checks += ["unique: [c0]", f"range: {{ column: c1, max: {99 if n % 23 else 9} }}"]
        (folder / f"pipelines/p{n}.sql").write_text(query)
        (folder / f"pipelines/configs/p{n}.yml").write_text(f"{{ pipeline: p{n}, checks: [{', '.join(checks)}] }}")


def with_history(report):
    """As if every earlier run had ended like this one."""
    days = [datetime.now(UTC) - timedelta(days=ago) for ago in reversed(range(RUNS_KEPT))]
    runs = {node.name: tuple(sqlassay.PastRun(at, node.status, node.failures) for at in days) for node in report.nodes}
    return replace(report, history=runs)


def time_format(report, format):
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        text = sqlassay.format_report(report, format)
        seconds.append(time.process_time() - start)
    print(f"{format}: {statistics.median(seconds):.2f} CPU s, {len(text) / 1e6:.1f} MB")
    return text


def main_thread_seconds(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def time_page(browser, path):
    opening, searching = [], []
    for _ in range(REPEATS):
        with browser.new_page() as page:
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            page.goto(path.as_uri())
            page.wait_for_selector(".node")
            opening.append(main_thread_seconds(session))
            page.fill("#search", "unique p9")
            page.wait_for_selector(".name:text('unique')")
            searching.append(main_thread_seconds(session) - opening[-1])
    print(f"  opening: {statistics.median(opening):.2f} CPU s, first search: {statistics.median(searching):.2f} CPU s")


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        write_project(folder)
        report = sqlassay.test(folder, db="", details=True)
        for format in ("text", "json", "junit"):
            time_format(report, format)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        for label, shown in (("without history", report), (f"with {RUNS_KEPT} runs", with_history(report))):
            print(label, end=", ")
            (folder / "report.html").write_text(time_format(shown, "html"))
            time_page(browser, folder / "report.html")


if __name__ == "__main__":
    main()
