"""The HTML report, in real Chromium."""

import json
import os
import subprocess

import pytest
from browsing import settle, text_of, use_theme, use_width
from conftest import SQUALL, TURBO
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

HOSTILE = "</script><b>"
PRELUDE = """
const figures = [...document.querySelectorAll('figure')];
const figure = (title) => figures.find((each) => each.firstChild.textContent.startsWith(title));
const chartOf = (title) => Chart.getChart(figure(title).querySelector('canvas'));
"""


def show(browser, squall, *arguments, command="run", status=0, width=1280, theme="light"):
    squall(command, *arguments, "--report", "r.html", status=status)
    use_width(browser, width)
    use_theme(browser, theme)
    browser.get("about:blank")
    browser.get((squall.directory / "r.html").as_uri())
    settle(browser)


def ask(browser, expression):
    return browser.execute_script(PRELUDE + "return " + expression)


def tip_at(browser, title, place):
    """Moves the real mouse to a place on a chart, and returns the tip's lines."""
    x, y = browser.execute_script(
        PRELUDE + f"const chart = chartOf({title!r}); chart.canvas.scrollIntoView({{block: 'center'}});"
        f"const at = {place}, box = chart.canvas.getBoundingClientRect(); return [box.x + at.x, box.y + at.y];"
    )
    browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y})
    settle(browser)
    return ask(browser, f"chartOf({title!r}).tooltip.body.flatMap((item) => item.lines)")


def rows_of(browser, title):
    table = f"document.querySelector('[aria-label=\"{title}\"] table')"
    return ask(browser, f"[...{table}.rows].slice(1).map((row) => [...row.cells].map((cell) => cell.textContent))")


def comparison(squall):
    transports = [TURBO | {"name": HOSTILE}, {"type": "kcp", "preset": "normal"}]
    return squall.scenario(name=HOSTILE, runs=5, transports=transports, sweep={"link.loss": ["0%", "5%"]})


def test_the_page_opens_with_the_answer_and_keeps_names_as_text(browser, squall):
    show(browser, squall, comparison(squall))
    assert browser.title == HOSTILE
    assert text_of(browser, "#answer").startswith(HOSTILE + " leads normal by")
    assert [row[:2] for row in rows_of(browser, "Which to choose")] == [["0%", HOSTILE], ["5%", HOSTILE]]
    assert browser.find_elements("tag name", "b") == []
    assert ask(browser, "performance.getEntriesByType('resource').length") == 0


def test_a_tip_names_every_series_with_the_tables_figures(browser, squall):
    show(browser, squall, comparison(squall))
    lossy = [row for row in rows_of(browser, "Results") if row[1] == "5%"]
    place = "({x: chart.chartArea.right - 3, y: chart.chartArea.top + 99})"
    assert tip_at(browser, "Within 50ms", place) == [f"{row[0]}: {row[2]}" for row in lossy]
    assert tip_at(browser, "Bandwidth", place) == [f"{row[0]}: {row[6]} kbit/s" for row in lossy]


def test_the_keyboard_hides_a_transport_everywhere_and_reads_values(browser, squall):
    show(browser, squall, comparison(squall))
    ask(browser, "figure('Within 50ms').querySelector('canvas')").send_keys(Keys.END)
    assert ask(browser, "document.querySelector('.spoken').textContent").startswith(f"link.loss=5%. {HOSTILE}: ")
    browser.switch_to.active_element.send_keys(Keys.TAB)
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    Select(browser.find_element("id", "point")).select_by_index(0)
    shown = "Object.values(Chart.instances).map((chart) => [0, 1].map((i) => chart.isDatasetVisible(i)))"
    assert ask(browser, shown) == [[False, True]] * 9
    assert ask(browser, "document.querySelectorAll('[aria-pressed=false]').length") == 9


def test_after_back_the_picker_and_the_charts_agree(browser, squall):
    show(browser, squall, comparison(squall))
    Select(browser.find_element("id", "point")).select_by_index(0)
    # Such a handler keeps the page out of the cache, so that Back loads it afresh.
    browser.execute_script("onunload = () => {}")
    browser.get("about:blank")
    browser.back()
    settle(browser)
    assert ask(browser, "byId('point').value") == "link.loss=0%"
    titles = [each.text for each in browser.find_elements("css selector", "#latency figcaption, #time figcaption")]
    assert len(titles) == 5 and all(title.endswith(", at link.loss=0%") for title in titles)


def test_each_group_is_drawn_over_time_with_its_outages_and_the_rejected_are_among_the_worst(browser, squall):
    outage = {"timeline": [{"at": "2s", "for": "1s", "loss": 1}]}
    clients = [{"name": "home", "count": 4}, {"name": "train", "count": 4, "link": outage}]
    show(browser, squall, squall.scenario(clients=clients, transports=[TURBO | {"session": {"reject": "13%"}}]))
    place = "({x: chart.scales.x.getPixelForValue(2.5), y: chart.chartArea.top + 9})"
    assert tip_at(browser, "Group train", place) == ["turbo: 0.0%"]
    assert ask(browser, "chartOf('Group train').tooltip.title[0]").endswith(", outage")
    assert tip_at(browser, "Group home", place) != ["turbo: 0.0%"]
    assert "outage" not in ask(browser, "chartOf('Group home').tooltip.title[0]")
    assert rows_of(browser, "Worst sessions")[0][-1] == "rejected"


def test_a_phone_keeps_a_rows_names_in_view_and_the_plots_tall(browser, squall):
    show(browser, squall, "kcp-presets", "--runs", 2, "--set", "duration=2s", width=360)
    assert ask(browser, "document.documentElement.scrollWidth") <= 360
    assert ask(browser, "Math.min(...Object.values(Chart.instances).map((chart) => chart.chartArea.height))") > 250
    results = "document.querySelector('[aria-label=Results]')"
    assert ask(browser, f"({results}.scrollLeft = 999, {results}.scrollLeft)") > 200
    edges = ask(browser, f"[...{results}.firstChild.rows[1].cells].map((cell) => cell.getBoundingClientRect().left)")
    assert 0 <= edges[0] < edges[1] < 180 and edges[2] < 0


def test_the_theme_follows_the_readers(browser, squall):
    show(browser, squall, comparison(squall), theme="dark")
    colours = "[getComputedStyle(document.body).backgroundColor, chartOf('Bandwidth').options.color]"
    assert ask(browser, colours) == ["rgb(20, 24, 31)", "#e4e8ee"]
    use_theme(browser, "light")
    settle(browser)
    assert ask(browser, colours) == ["rgb(255, 255, 255)", "#1c2430"]


def test_the_ladder_tells_of_the_line_under_the_pointer_and_walks_through_the_drops(browser, squall):
    name = squall.scenario(runs=1, duration="30s", link={"loss": "10%", "delay": "60ms"})
    show(browser, squall, name, "--trace", "t.jsonl")
    assert "The ladder stops at" in text_of(browser, "#ladder-end")
    for line in range(2, 12):
        ends = f"chart.getDatasetMeta({line}).data"
        middle = f"({{x: 0.7 * {ends}[0].x + 0.3 * {ends}[1].x, y: 0.7 * {ends}[0].y + 0.3 * {ends}[1].y}})"
        assert ask(browser, f"report.ladder[{line}].text").split()[0] in tip_at(browser, "Datagrams", middle)[0]
    events = [json.loads(line) for line in squall.read("t.jsonl").splitlines()]
    drops = [each for each in events if each["event"] == "send" and "dropped" in each][:8]
    for drop in drops:
        browser.find_element("id", "next-drop").click()
        story = text_of(browser, "#rung-story")
        assert f"at {drop['time_ms']:.1f} ms: #{drop['datagram']} " in story
        assert ("Delivery followed" in story) == (drop["direction"] == "up")
    assert {drop["direction"] for drop in drops} == {"up", "down"}


def tuning(squall, share):
    goal = [{"metric": "within.100ms.share", "min": share}]
    return squall.scenario(link={"loss": "5%"}, expect=goal, tune={"nodelay.1": [10, 40]})


def test_tunes_page_leads_with_the_winner_or_says_that_there_is_none(browser, squall):
    show(browser, squall, tuning(squall, "50%"), command="tune")
    assert text_of(browser, "h2") == "The winner: turbo nodelay.1=40"
    assert "ikcp_nodelay(kcp, 1, 40, 2, 1);" in text_of(browser, ".lead")
    show(browser, squall, tuning(squall, "100%"), "--set", "link.loss=30%", command="tune", status=1)
    assert text_of(browser, "h2") == "None met the goal"


@pytest.mark.parametrize(
    "command, flags",
    [
        ("run", ["--transport", "normal", "--set", "link.loss=5%", "--seed", 7, "--runs", 1, "--pcap", "t.pcap"]),
        ("explain", ["--transport", "normal", "--runs", 2, "--set", "link.loss=5%"]),
        ("tune", ["--set", "link.delay=30ms"]),
    ],
)
def test_the_command_shown_remakes_the_page(browser, squall, command, flags):
    show(browser, squall, tuning(squall, "50%") if command == "tune" else comparison(squall), *flags, command=command)
    (squall.directory / "scenario.json").write_text(ask(browser, "byId('scenario').textContent"))
    path = {"PATH": f"{SQUALL.parent}:{os.environ['PATH']}"}
    subprocess.run(text_of(browser, "#command"), shell=True, cwd=squall.directory, env=os.environ | path, check=True)
    assert squall.read("report.html") == squall.read("r.html")


def broken(squall):
    return squall.scenario(name=HOSTILE, runs=1, link={"corrupt": "30%", "delay": "20ms"})


def test_a_failure_opens_the_page_in_its_own_colour_with_a_replay_that_needs_no_file(browser, squall):
    show(browser, squall, broken(squall), "--trace", "t.jsonl", status=1)
    assert ask(browser, "document.querySelector('h1').nextElementSibling.id") == "failure"
    assert ask(browser, "getComputedStyle(byId('failure')).backgroundColor") == "rgb(253, 236, 234)"
    assert "integrity breaks at" in text_of(browser, "#ladder-end")
    (squall.directory / "s.json").unlink()
    command = ask(browser, "byId('replay').textContent").replace("squall", str(SQUALL), 1)
    again = subprocess.run(command, shell=True, cwd=squall.directory, capture_output=True, text=True)
    assert again.returncode == 1 and text_of(browser, "#failure p") in " ".join(again.stdout.split())


def gate(squall):
    name = squall.scenario(runs=8, link={"delay": "20ms"}, sweep={"link.loss": [f"{n}%" for n in range(1, 9)]})
    squall("run", name, "--json", "old.json")
    squall("run", name, "--set", "transports.preset=normal", "--json", "new.json")
    return "new.json", "--baseline", "old.json"


def test_the_gates_regressions_are_open_stand_out_and_fit_a_phone(browser, squall):
    show(browser, squall, *gate(squall), command="report", status=1, width=360)
    worse = "[...document.querySelectorAll('#ruling + details[open] tr.failed')]"
    assert ask(browser, f"{worse}.length") > 24
    assert ask(browser, f"{worse}.every((row) => row.cells[0].textContent === 'WORSE')")
    assert ask(browser, f"{worse}[0].cells[0].getBoundingClientRect().right") < 360


def test_prose_in_a_table_is_as_wide_as_a_phone(browser, squall):
    show(browser, squall, "action-game", "--runs", 2, width=360)
    edges = "[...document.querySelectorAll('td.long')].map((cell) => cell.getBoundingClientRect())"
    assert ask(browser, f"{edges}.length > 0 && {edges}.every(({{ left, right }}) => left < 40 && right <= 360)")


def test_explain_charts_causes_and_remedies_and_tune_marks_its_winner(browser, squall):
    name = squall.scenario(runs=5, transports=[{"type": "kcp", "preset": "normal"}], link={"loss": "5%"})
    show(browser, squall, name, command="explain")
    assert "Without lost packets" in ask(
        browser, "chartOf('What each cause').data.labels.map((each) => each.join(' '))"
    )
    assert ask(browser, "chartOf('What each remedy').data.datasets.length") > 1
    show(browser, squall, tuning(squall, "50%"), command="tune")
    assert ask(browser, "chartOf('What more bandwidth').data.datasets.at(-1).label") == "The winner"


def test_over_time_no_tip_for_what_was_not_delivered_and_no_shade_after_an_outage_is_ended(browser, squall):
    timeline = [{"at": "1s", "loss": 1}, {"at": "3s", "loss": 0}]
    show(browser, squall, squall.scenario(transports=[TURBO, {"type": "udp"}], link={"timeline": timeline}))
    at = "({{x: chart.scales.x.getPixelForValue({}), y: chart.chartArea.top + 9}})".format
    assert [line.split(":")[0] for line in tip_at(browser, "Mean latency", at(2))] == ["turbo"]
    assert "outage" in ask(browser, "chartOf('Mean latency').tooltip.title[0]")
    assert len(tip_at(browser, "Mean latency", at(4))) == 2
    assert "outage" not in ask(browser, "chartOf('Mean latency').tooltip.title[0]")


def test_a_small_runs_distribution_reads_as_its_table(browser, squall):
    show(browser, squall, squall.scenario(runs=1, duration="1s", link={"delay": "30ms", "loss": "30%"}))
    place = "({x: chart.scales.x.getPixelForValue(50), y: chart.chartArea.top + 9})"
    share = rows_of(browser, "Results")[0][1]
    assert tip_at(browser, "Latency distribution", place)[0].startswith(f"turbo: {share} within")


def test_with_two_swept_keys_a_line_has_one_colour(browser, squall):
    sweep = {"link.delay": ["10ms", "40ms"], "link.loss": ["0%", "5%"]}
    show(browser, squall, squall.scenario(transports=[TURBO, {"type": "tcp"}], sweep=sweep))
    colours = "chartOf({!r}).data.datasets.filter(({{ label }}) => !/10ms/.test(label)).map((each) => each.borderColor)"
    assert ask(browser, colours.format("Within 50ms")) == ask(browser, colours.format("Mean latency"))


def test_printed_from_a_dark_phone_all_is_light_open_and_on_the_paper(browser, squall):
    show(browser, squall, "kcp-presets", "--runs", 2, "--set", "duration=2s", width=360, theme="dark")
    closed = "document.querySelectorAll('details:not([open], .note)').length"
    assert ask(browser, closed) > 0
    browser.execute_script(
        "addEventListener('beforeprint', () => window.onPaper = [" + closed + ", Chart.defaults.color, "
        "Math.max(...[...document.querySelectorAll('table, canvas')].map((each) => each.offsetWidth))])"
    )
    browser.execute_cdp_cmd("Page.printToPDF", {})
    left_closed, colour, widest = ask(browser, "onPaper")
    assert (left_closed, colour) == (0, "#1c2430") and 600 < widest <= 661
    assert ask(browser, closed) > 0
