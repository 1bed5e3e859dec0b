"""dist/squall.html, in real Chromium. The program beside it must have the same ENet and ngtcp2."""

import json
import random
import re
import subprocess
import time

import pytest
from browsing import settle, text_of, use_theme, use_width
from conftest import ROOT, SQUALL, TURBO
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

PAGE = ROOT / "dist/squall.html"
BUNDLED = [path for path in sorted((ROOT / "scenarios").rglob("*.json")) if not path.name.endswith(".schema.json")]
HOSTILE = "</script><img src=x onerror=alert(1)>"
COMMENTED = """// before
{
  "Link": { // beside
    "delay": {"min": "10ms", /* within */ "max": "30ms"}
    // last
  },
  "duration": "5s",
  "transports": [
    {"name": "a", /* of a */ "type": "udp"}, // after a
    {"name": "b", "type": "tcp"}
  ],
  "traffic": [{"name": "state", "from": "server", "rate": 20, "size": 9}]
}"""


def parsed(text):
    return json.loads(re.sub(r"//.*|/\*.*?\*/", "", text))


class Workbench:
    def __init__(self, browser, directory):
        self.browser, self.directory = browser, directory

    def visit(self, address=PAGE.as_uri()):
        self.browser.get("about:blank")
        self.browser.get(address)
        return self.rest()

    def rest(self):
        """Waits until the answer is that of the text."""
        time.sleep(0.1)
        self.wait(lambda: not re.search("Running|Starting|Fitting", text_of(self.browser, "#top")))
        settle(self.browser)
        return self

    def wait(self, condition):
        return WebDriverWait(self.browser, 40, 0.05).until(lambda _: condition())

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def ask(self, expression):
        return self.browser.execute_script("return " + expression)

    def text(self):
        return self.ask("Object.entries(sessionStorage).find(([key]) => key.includes(location.pathname))[1]")

    def open(self, name, content):
        (self.directory / name).write_text(content)
        self["#picker-of-files"].send_keys(str(self.directory / name))
        time.sleep(0.4)
        return self.rest()

    def slide(self, key, value):
        before = self.text()
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, self[f"[name='{key}']"], value)
        self.wait(lambda: self.text() != before)
        return self.rest()

    def saved(self, button, name):
        (self.directory / name).unlink(missing_ok=True)
        self[button].click()
        self.wait((self.directory / name).exists)
        return (self.directory / name).read_text()

    def run(self, text):
        script = "squall.run(arguments[0]).then(arguments[1], (error) => arguments[1](error.message))"
        return self.browser.execute_async_script(script, text)


@pytest.fixture
def bench(browser, tmp_path):
    browser.set_script_timeout(120)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    use_width(browser, 1400)
    use_theme(browser, "light")
    yield Workbench(browser, tmp_path).visit()
    browser.execute_script("localStorage.clear(); sessionStorage.clear()")


def ping_log(host="203.0.113.7"):
    dice = random.Random(1)
    lines = [
        f"64 bytes from {host}: icmp_seq={n} ttl=55 time={40 + dice.expovariate(0.1):.1f} ms" for n in range(1, 900)
    ]
    return "\n".join(line for line in lines if dice.random() > 0.12) + "\n"


def test_it_opens_on_an_answer_is_small_and_asks_for_nothing(bench):
    assert "players freeze" in bench["#answer"].text
    assert len(bench.browser.find_elements("css selector", "#screens canvas")) == 4
    bench.wait(lambda: bench.ask("Object.keys(Chart.instances).length") > 5)
    assert bench.ask("performance.getEntriesByType('resource').length") == 0
    assert PAGE.stat().st_size < 8e6


def test_every_bundled_scenario_gives_the_programs_bytes(bench, squall):
    (squall.directory / "stutter.trace").write_bytes((ROOT / "scenarios/faults/stutter.trace").read_bytes())
    for path in BUNDLED:
        scenario = json.loads(re.sub(r"(?m)^ *//.*", "", path.read_text())) | {"runs": 1, "expect": []}
        if "league" in path.parts:
            scenario["sweep"]["link"] = scenario["sweep"]["link"][-2:]
        (squall.directory / "scenario.json").write_text(json.dumps(scenario))
        native = squall("run", "scenario.json", "--json", "-", status=(0, 1)).stdout
        assert bench.run(json.dumps(scenario)) == native, path


@pytest.mark.parametrize("transport", [{"type": "process", "command": ["x"]}, {"type": "plugin", "path": "x.so"}])
def test_what_needs_an_operating_system_says_so(bench, transport):
    assert "needs an operating system" in bench.run(
        json.dumps({"transports": [transport], "traffic": [{"rate": 1, "size": 1}]})
    )


def test_controls_edit_the_text_and_every_comment_survives(bench):
    bench.open("mine.json", COMMENTED)
    assert [bench[f"[name={key}]"].get_attribute("value") for key in ("loss", "delay", "jitter")] == ["0", "10", "20"]
    bench.slide("loss", 10).slide("delay", 50).slide("traffic.state.rate", 40)
    assert parsed(bench.text())["Link"] == {"delay": {"min": "50ms", "max": "70ms"}, "loss": "10%"}
    assert parsed(bench.text())["traffic"][0]["rate"] == 40
    bench.slide("jitter", 0)
    for name in ("a", "KCP"):
        bench[f"#transports [value={name}]"].click()
        bench.rest()
    assert [each["name"] for each in parsed(bench.text())["transports"]] == ["b", "KCP"]
    for choice in Select(bench["#game-choice"]).options[1:]:
        choice.click()
        assert bench.rest()["#problem"].text == "" and choice.is_selected()
    Select(bench["#network-choice"]).select_by_visible_text("4g")
    assert bench.rest()["[name=delay]"].get_attribute("value") == "22"
    assert parsed(bench.slide("delay", 32).text())["Link"]["delay"]["mean"] == "42ms"
    assert all(word in bench.text() for word in ("before", "beside", "within", "last", "of a", "after a"))


def test_typing_completes_is_checked_at_its_line_and_outlasts_a_reload(bench):
    bench.open("mine.json", COMMENTED)
    bench[".cm-content"].send_keys(Keys.CONTROL, Keys.HOME)
    keys = ActionChains(bench.browser)
    keys.send_keys(Keys.DOWN, Keys.END, Keys.ENTER, '"drai').pause(0.6).send_keys(Keys.ENTER).pause(0.5).perform()
    assert '"drain": "30s",' in bench.rest().text()
    ActionChains(bench.browser).send_keys(Keys.END, ' "tik": 1,').pause(0.5).perform()
    assert bench.rest()["#problem"].text.startswith("line 3: tik: ") and bench[".cm-lintRange-error"].text == '"tik": 1'
    typed = bench.text()
    bench.browser.refresh()
    assert '"tik": 1' in bench.rest()[".cm-content"].text and bench.text() == typed
    Select(bench["#scenario-choice"]).select_by_visible_text("tuning")
    assert bench.rest().ask("Object.values(localStorage).map((each) => JSON.parse(each).text)") == [typed]


def test_the_scene_has_the_results_freezes_and_steps_to_each(bench):
    traffic = [{"name": "state", "from": "server", "rate": 20, "size": 9}]
    link = {"timeline": [{"at": "10s", "for": "500ms", "loss": 1}, {"at": "40s", "for": "1s", "loss": 1}]}
    bench.open("s.json", json.dumps({"runs": 1, "transports": [{"type": "udp"}], "link": link, "traffic": traffic}))
    assert json.loads(bench.saved("#save-result", "result.json"))["cells"][0]["flows"][0]["freezes"]["per_minute"] == 2
    assert "udp: 2 freezes" in bench["#screens"].text
    bench["#clock"].send_keys(Keys.HOME)
    for words in ("550 ms. 10 packets", "1050 ms. 20 packets"):
        bench["#next-freeze"].send_keys(Keys.ENTER)
        assert f"udp freezes for {words} to this player were lost" in bench["#story"].text
    assert bench["#play"].text == "Play"


def test_from_a_ping_log_to_a_remedy_that_a_colleague_opens(bench):
    bench.open("player.txt", ping_log())
    assert 5 < float(bench["[name=loss]"].get_attribute("value")) < 8 and "// The controls" in bench.text()
    bench["#explain"].click()
    bench.wait(lambda: bench.browser.find_elements("css selector", ".remedies button"))[0].click()
    change = bench.wait(lambda: re.search("With KCP, .* from (.*) to ([0-9.]+)[.] ", bench["#change"].text))
    assert float(change[1]) > 5 * float(change[2])
    text, answer = bench.rest().text(), bench["#answer"].text
    assert parsed(text)["transports"][0] != {"name": "KCP", "type": "kcp", "preset": "turbo", "flush_on_send": True}

    bench["#copy-link"].click()
    link = bench.wait(lambda: bench["#copied"].get_attribute("value"))
    bench.saved("#save-workbench", "squall.html")
    for address in (link, (bench.directory / "squall.html").as_uri()):
        bench.open("other.json", COMMENTED)
        assert (bench.visit(address).text(), bench["#answer"].text) == (text, answer)
    assert "fitted this network to player.txt" in text and "// Applied for KCP: Not resending" in text
    bench.wait(lambda: change[0] in bench["#change"].text)


def test_a_findings_advice_is_a_button_and_a_pin_outlasts_other_cells(bench):
    Select(bench["#scenario-choice"]).select_by_visible_text("tcp-vs-udp")
    bench.rest()["#advice button"].click()
    bench.wait(lambda: '"minimum": "30s"' in bench.text())
    bench.rest().slide("loss", 2)
    bench.wait(lambda: "other transports or sweep points" in bench["#change"].text)
    assert "kcp-turbo" in bench["#comparison"].text


def test_tunes_winner_is_applied(bench, squall):
    goal = [{"metric": "within.100ms.share", "min": "50%"}]
    bench.open("t.json", squall.read(squall.scenario(link={"loss": "5%"}, expect=goal, tune={"nodelay.1": [10, 40]})))
    bench["#tune"].click()
    bench.wait(lambda: bench.browser.find_elements("css selector", ".remedies button"))[0].click()
    bench.wait(lambda: parsed(bench.text())["transports"][0].get("nodelay") == [-1, 40, -1, -1])


def test_a_log_of_two_hosts_asks_which(bench):
    bench.open("two.txt", ping_log() + ping_log("203.0.113.9"))
    assert "--target" in bench["#notice"].text
    bench["[name=target]"].send_keys("203.0.113.9", Keys.ENTER)
    bench.wait(lambda: "is now that of two.txt" in bench["#notice"].text)


def test_a_result_opens_as_text_and_what_is_saved_is_the_programs(bench, squall):
    name = squall.scenario(
        name=HOSTILE, transports=[TURBO | {"name": HOSTILE}], traffic=[{"name": "<i>", "rate": 9, "size": 9}]
    )
    squall("run", name, "--json", "r.json")
    squall("report", "r.json", "--report", "r.html")
    bench.open("r.json", squall.read("r.json"))
    assert (
        bench["#answer"].text.startswith(HOSTILE)
        and bench.ask("document.querySelectorAll('main img:not([class]), main i').length") == 0
    )
    assert bench.saved("#save-result", "result.json") == squall.read("r.json")
    assert bench.saved("#save-report", "report.html") == squall.read("r.html")
    bench["#copy-command"].click()
    command = bench["#copied"].get_attribute("value").replace("squall", str(SQUALL), 1) + " --json again.json"
    subprocess.run(command, shell=True, cwd=squall.directory, check=True)
    assert squall.read("again.json") == squall.read("r.json")


def test_much_work_waits_to_be_asked_for_and_a_newer_request_ends_it(bench, squall):
    bench.open("big.json", squall.read(squall.scenario(duration="1h", clients=100, runs=50)))
    assert "million messages" in bench["#status-text"].text
    bench["#run-anyway"].click()
    bench.wait(lambda: float(bench["#progress"].get_attribute("value")) > 0)
    assert "turbo delivers" in bench.open("small.json", squall.read(squall.scenario()))["#answer"].text


def test_a_link_that_is_cut_short_says_so(bench):
    assert "cut short" in bench.visit(PAGE.as_uri() + "#scenario=eJyrVkrOz0nNyU")["#notice"].text


def test_a_dark_phone_has_the_answer_first_and_nothing_off_the_screen(bench):
    use_width(bench.browser, 360)
    use_theme(bench.browser, "dark")
    bench.visit()
    assert bench.ask("document.documentElement.scrollWidth") <= 360
    assert bench["#answer"].rect["y"] < 300 and bench["#answer"].rect["y"] < bench["#choices"].rect["y"]
    assert bench.ask("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 31)"


def test_the_keyboard_moves_a_slider_and_is_not_trapped_in_the_editor(bench):
    bench["[name=loss]"].send_keys(Keys.RIGHT * 6)
    bench.wait(lambda: '"loss": "8%"' in bench.text())
    bench.rest()[".cm-content"].send_keys(Keys.TAB)
    assert bench.browser.switch_to.active_element.get_attribute("id") == "play"
