"""The workbench in Chromium against the program on one thread: workbench.py PROGRAM PAGE

The program should have the page's ENet and ngtcp2, as build-league's does.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

SCENARIOS = Path(__file__).resolve().parent.parent / "scenarios"
ROUNDS = 3
FLAGS = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
FIRST_ANSWER = """
const [slide, done] = arguments;
const start = slide ? performance.now() : 0;
if (!slide && document.querySelector("#answer")) done(performance.now());
new MutationObserver(() => requestAnimationFrame(() => done(performance.now() - start)))
  .observe(document.querySelector("#verdict"), { childList: true });
if (slide) Object.assign(document.querySelector("[name=loss]"), { value: slide }).dispatchEvent(new Event("input"));
"""


def main(program: str, page: str) -> None:
    options = webdriver.ChromeOptions()
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.arguments.append(flag)
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        browser.set_script_timeout(600)
        browser.get(Path(page).resolve().as_uri())
        print(f"The first answer: {browser.execute_async_script(FIRST_ANSWER, 0):.0f} ms")
        waits = []
        for loss in range(6, 13):
            time.sleep(1.5)
            waits.append(browser.execute_async_script(FIRST_ANSWER, loss))
        print(f"After a slider moves: {statistics.median(waits):.0f} ms, and at most {max(waits):.0f}")
        browser.execute_script("document.querySelector('#play').click()")
        time.sleep(1.5)
        for name in ("kcp-presets", "tcp-vs-udp", "action-game", "filters", "games/lockstep", "league/fighter"):
            path, ratios = SCENARIOS / f"{name}.json", []
            for _ in range(ROUNDS):
                start = time.monotonic()
                native = subprocess.check_output([program, "run", path, "--jobs", "1", "--json", "-"], text=True)
                middle = time.monotonic()
                own = browser.execute_async_script("squall.run(arguments[0]).then(arguments[1])", path.read_text())
                ratios.append((time.monotonic() - middle) / (middle - start))
                assert own == native
            print(f"{name}: {statistics.median(ratios):.2f} times the program's {middle - start:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
