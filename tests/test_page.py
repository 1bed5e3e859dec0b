"""The HTML report, in real Chromium."""

import os

import pytest
from conftest import TURBO
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

HOSTILE = "</script><b>"
OFFLINE = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIRST_CHART = "const canvas = document.querySelector('canvas'), chart = Chart.getChart(canvas);"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    for flag in (
        OFFLINE + [f"--user-data-dir={tmp_path_factory.mktemp('profile')}"] + ["--no-sandbox"] * (os.geteuid() == 0)
    ):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield driver


def show(browser, squall, *arguments, width=1280):
    squall("run", *arguments, "--report", "r.html")
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    )
    browser.get((squall.directory / "r.html").as_uri())
    assert browser.get_log("browser") == []


def point_at(browser, place, *kinds):
    """Moves the real mouse to a place on the first chart, and lets the chart react."""
    x, y = browser.execute_script(
        FIRST_CHART + f"const at = {place}, box = canvas.getBoundingClientRect(); return [box.x + at.x, box.y + at.y];"
    )
    for kind in ("mouseMoved", *kinds):
        browser.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
        )
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def comparison(squall):
    transports = [TURBO | {"name": HOSTILE}, {"type": "kcp", "preset": "normal"}]
    return squall.scenario(name=HOSTILE, runs=5, transports=transports, sweep={"link.loss": ["0%", "5%"]})


def test_the_page_opens_with_the_answer_and_keeps_names_as_text(browser, squall):
    show(browser, squall, comparison(squall))
    assert browser.title == HOSTILE
    assert browser.find_element("id", "answer").text.startswith(HOSTILE + " leads normal by")
    assert browser.find_elements("tag name", "b") == []
    assert browser.execute_script("return Object.keys(Chart.instances).length") == 7
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_point_shows_its_value_and_a_name_hides_its_series(browser, squall):
    show(browser, squall, comparison(squall))
    point_at(browser, "({x: chart.getDatasetMeta(0).data[0].x + 2, y: chart.getDatasetMeta(0).data[0].y + 2})")
    assert browser.execute_script(FIRST_CHART + "return chart.tooltip.body[0].lines[0]").startswith("0%: 100.0%")
    point_at(
        browser,
        "({x: chart.legend.legendHitBoxes[0].left + 5, y: chart.legend.legendHitBoxes[0].top + 5})",
        "mousePressed",
        "mouseReleased",
    )
    assert not browser.execute_script(FIRST_CHART + "return chart.isDatasetVisible(0)")


def test_the_layout_holds_on_a_phone(browser, squall):
    show(browser, squall, comparison(squall), width=360)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_a_traced_run_has_a_packet_ladder(browser, squall):
    show(browser, squall, squall.scenario(runs=1), "--trace", "t.jsonl")
    assert browser.find_element("css selector", "#ladder canvas").is_displayed()
