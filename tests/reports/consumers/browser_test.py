"""The page in headless Chromium."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from consumer_support import (
    AWKWARD,
    KINDS,
    RUNS,
    STORED,
    bench,
    require_module,
    require_program,
    saved,
)

require_module("selenium")
from selenium import webdriver  # noqa: E402
from selenium.webdriver.chrome.service import Service  # noqa: E402

CHROMIUM = require_program("chromium")
DRIVER = require_program("chromedriver")
CLIPPED_TEXT = Path(__file__).with_name("clipped_text.js").read_text()
NO_TABLE_IS_STACKED = (
    "return [...document.querySelectorAll('thead')].every((it) => it.offsetHeight)"
)
os.environ["no_proxy"] = "localhost,127.0.0.1"


def make_nights(folder):
    """Copies of a run, of which the last four have a slower first row."""
    for day in range(1, 17):
        run = {**saved("run"), "id": f"night-{day}", "started": f"2026-03-{day:02}T02:00:00Z"}
        if day > 12:
            row = run["results"][0]
            row.update({end: 3 * row[end] for end in ("seconds", "seconds_low", "seconds_high")})
            row["peak_fraction"] /= 3
        (folder / run["id"]).mkdir(parents=True)
        (folder / run["id"] / "run.json").write_text(json.dumps(run))


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        options.add_argument("--headless=new")
        options.add_argument("--disable-dev-shm-usage")
        # The browser's own services stay offline; a request by the page would still be logged.
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_argument("--no-proxy-server")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = cls.enterClassContext(
            webdriver.Chrome(service=Service(DRIVER), options=options)
        )
        cls.history = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "history.html")
        bench("report", RUNS / "run", RUNS / "next-night", "--output", cls.history)
        cls.stored = {name: cls.history.with_stem(name) for name in ("sweep", "advise")}
        for name, page in cls.stored.items():
            bench("report", STORED / name, "--output", page)
        cls.nightly = cls.history.with_stem("nightly")
        make_nights(cls.history.parent / "nights")
        bench("history", cls.history.parent / "nights", "--output", cls.nightly)

    def open(self, page):
        self.browser.get_log("performance")
        self.browser.get(page.as_uri())

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)"
        return self.browser.execute_script(script, selector)

    def requests(self):
        events = (
            json.loads(it["message"])["message"] for it in self.browser.get_log("performance")
        )
        sent = (it["params"] for it in events if it["method"] == "Network.requestWillBeSent")
        return {it["request"]["url"] for it in sent if it["documentURL"].startswith("file:")}

    def show_in(self, width, media="screen"):
        size = {"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})

    def setUp(self):
        self.show_in(1280)

    def test_every_kind_loads_alone_without_errors_and_clips_nothing(self):
        kinds = (RUNS / kind / "report.html" for kind in KINDS)
        for page in [self.history, self.nightly, *self.stored.values(), *kinds]:
            with self.subTest(page):
                self.show_in(1280)
                self.open(page)
                self.assertEqual(self.requests() - {"data:,"}, {page.as_uri()})
                self.assertTrue(self.texts("h1")[0] and self.texts(".answer h2")[0])
                self.assertTrue(self.browser.execute_script(NO_TABLE_IS_STACKED))
                # A desk, a phone, and US Letter within its margins.
                for width, media in [(1280, "screen"), (360, "screen"), (965, "print")]:
                    self.show_in(width, media)
                    self.assertEqual(self.browser.execute_script(CLIPPED_TEXT), [], width)
                    whole = "return document.documentElement.scrollWidth"
                    self.assertLessEqual(self.browser.execute_script(whole), width)
                self.assertEqual(self.browser.get_log("browser"), [])

    def test_the_check_finds_a_clipped_column(self):
        self.open(RUNS / "run/report.html")
        self.browser.execute_script("document.querySelector('table').style.width = '3000px'")
        self.assertIn("Kernel", self.browser.execute_script(CLIPPED_TEXT))

    def test_each_kind_has_its_charts(self):
        for kind, section, shape in [
            ("run", "Speed-ups", ".whisker"),
            ("run", "Share-of-the-peak", ".bar"),
            ("compare-saved", "Speed-ups", ".whisker"),
            ("train", "Learning-curves", ".line"),
            ("advise", "Time-against-batch-size", ".line"),
            ("layers", "Where-a-step-goes", ".part"),
            ("sweep", "Sweeps", ".line"),
        ]:
            self.open(RUNS / kind / "report.html")
            self.assertGreater(self.find(f"#{section} {shape}")[0].size["width"], 0)

    def test_a_model_has_its_total_and_its_skipped_lines(self):
        self.open(RUNS / "model/report.html")
        self.assertIn(
            "Sum of the products and convolutions on 1 thread", self.texts(".answer .topic")
        )
        self.assertIn("1 line skipped", self.texts(".answer h2"))
        self.assertIn(saved("model")["skipped"][0]["reason"], self.texts("td"))

    def test_history_marks_the_upgrade_and_the_wrong_row(self):
        self.open(self.history)
        self.assertRegex(self.texts("#History .mark title")[0], "eigen-generic: Eigen: .* → 99.0")
        self.assertEqual(len(self.find("#History use[href='#cross']")), 1)

    def test_users_text_stays_text(self):
        self.open(self.history)
        self.assertIn(f"My Note={AWKWARD}", self.texts(".labels li"))
        self.assertEqual(self.texts(".notices pre"), [AWKWARD])
        self.assertEqual(self.find("#planted"), [])
        self.open(RUNS / "sweep/report.html")
        (name,) = saved("sweep")["short_names"].values()
        self.assertIn(name.replace("\n", " "), self.texts(".legend li"))
        self.assertEqual(self.find("#planted"), [])

    def test_opens_with_the_regression_or_the_advice(self):
        self.open(self.nightly)
        self.assertRegex(self.texts("h1")[0], "^eigen-generic is 3.00x slower since 2026-03-13")
        self.open(self.stored["advise"])
        self.assertIn("What a GPU must reach", self.texts(".answer .topic"))
        self.assertTrue(self.find("#Thread-scaling .bar"))

    def test_sorts_by_value_and_filters_by_words(self):
        self.open(RUNS / "run/report.html")
        table = "[aria-label=Results]"
        shown = f"{table} tbody tr:not([hidden]) td:first-child"
        by_time = sorted(saved("run")["results"], key=lambda row: row["seconds"])
        button = self.find(f"{table} th button")[self.texts(f"{table} th").index("Time")]
        for rows in (by_time, by_time[::-1]):
            button.click()
            self.assertEqual(self.texts(shown), [row["case"] for row in rows])
        self.find(f".table:has({table}) input")[0].send_keys("note CARTPOLE")
        self.assertEqual(self.texts(shown), ["ppo:cartpole"])
        self.assertEqual(sum(row.is_displayed() for row in self.find(f"{table} tbody tr")), 1)

    def test_follows_the_dark_setting(self):
        self.open(self.history)
        colours = set()
        for scheme in ("dark", "light"):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            colours.add(self.find("body")[0].value_of_css_property("background-color"))
        self.assertEqual(len(colours), 2)


unittest.main()
