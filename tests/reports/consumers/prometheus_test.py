"""promtool, and a Prometheus that scrapes our file through a node exporter."""

import json
import re
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

from consumer_support import AWKWARD, KINDS, ROOT, RUNS, STORED, bench, require_program, saved

PROMTOOL = require_program("promtool")
PROMETHEUS = require_program("prometheus")
NODE_EXPORTER = require_program("prometheus-node-exporter")
DASHBOARD = json.loads((ROOT / "docs/grafana-dashboard.json").read_text())
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Promtool(unittest.TestCase):
    def test_has_nothing_to_say(self):
        for run in [RUNS, STORED, *(RUNS / kind for kind in KINDS)]:
            result = subprocess.run(
                [PROMTOOL, "check", "metrics"],
                input=bench("report", run, "--format", "prometheus"),
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""), run)

    def test_accepts_the_alerts_of_the_recipe(self):
        rules = re.search(
            r"(?s)```yaml\n(groups:.*?)```", (ROOT / "docs/dashboards.md").read_text()
        )
        with tempfile.NamedTemporaryFile("w") as file:
            print(rules[1], file=file, flush=True)
            result = subprocess.run([PROMTOOL, "check", "rules", file.name], check=False)
        self.assertEqual(result.returncode, 0)


class Scrape(unittest.TestCase):
    def start(self, *command):
        server = self.enterContext(subprocess.Popen([*command, "--log.level=warn"]))
        self.addCleanup(server.kill)

    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = folder / "trainbench.prom"
        self.address, exporter = free_address(), free_address()
        job = {"job_name": "node", "static_configs": [{"targets": [exporter]}]}
        configuration = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}
        (folder / "prometheus.yml").write_text(json.dumps(configuration))
        self.start(
            NODE_EXPORTER,
            f"--web.listen-address={exporter}",
            "--collector.disable-defaults",
            "--collector.textfile",
            f"--collector.textfile.directory={folder}",
        )
        self.start(
            PROMETHEUS,
            f"--web.listen-address={self.address}",
            f"--config.file={folder}/prometheus.yml",
            f"--storage.tsdb.path={folder}/data",
        )

    def query(self, expression):
        """Pairs of labels and value, with each of the dashboard's variables set to All."""
        parameters = urllib.parse.urlencode({"query": re.sub(r"\$\w+", ".*", expression)})
        with WITHOUT_PROXY.open(f"http://{self.address}/api/v1/query?{parameters}") as reply:
            samples = json.load(reply)["data"]["result"]
        return [(sample["metric"], float(sample["value"][1])) for sample in samples]

    def publish(self, *names, until):
        bench("report", *(RUNS / name for name in names), "--output", self.file)
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            try:
                if self.query(until):
                    return
            except OSError:
                pass  # It is still starting.
            time.sleep(0.1)
        self.fail(f"{until} never arrived")

    def panel(self, title):
        (panel,) = (panel for panel in DASHBOARD["panels"] if panel["title"] == title)
        return self.query(panel["targets"][0]["expr"])

    def assert_panel_shows(self, title, rows, field, backend="backend"):
        self.assertEqual(
            {(labels["case"], labels["backend"]): value for labels, value in self.panel(title)},
            {(row["case"], row[backend]): row[field] for row in rows},
        )

    def test_the_dashboard_shows_our_values_before_and_after_an_upgrade(self):
        self.publish("run", "train", until="trainbench_run_info")
        run = saved("run")
        self.assertEqual(self.query("node_textfile_scrape_error")[0][1], 0)
        empty = [panel["title"] for panel in DASHBOARD["panels"] if not self.panel(panel["title"])]
        for variable in DASHBOARD["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            self.assertIn(label, self.query(series)[0][0])
        self.assert_panel_shows("Time", run["results"], "seconds")
        self.assert_panel_shows("Share of the peak", run["results"], "peak_fraction")
        self.assert_panel_shows("Speed-up", run["comparisons"], "speedup", "candidate")
        self.assert_panel_shows("Training speed", saved("train")["results"], "steps_per_second")
        self.assertEqual(self.panel("Wrong or failed rows")[0][1], 0)
        labels = self.query('trainbench_run_info{kind="run"}')[0][0]
        self.assertEqual((labels["label_commit"], labels["label_my_note"]), ("1a2b3c", AWKWARD))

        self.publish("run", "next-night", until='trainbench_library_info{version="99.0"}')
        self.assert_panel_shows("Time", saved("next-night")["results"][:-1], "seconds")
        self.assertEqual(self.panel("Wrong or failed rows")[0][1], 1)
        upgrades = self.query(DASHBOARD["annotations"]["list"][0]["expr"])
        self.assertIn("99.0", [labels["version"] for labels, _ in upgrades])
        ever_seen = self.query("count_over_time(trainbench_duration_seconds[1h])")
        self.assertEqual(len(ever_seen), len(run["results"]), "the upgrade broke a series")

        self.publish(STORED, until="trainbench_energy_joules")
        for title in empty:
            self.assertTrue(self.panel(title), title)
        rows = json.loads((STORED / "sweep/run.json").read_text())["results"]
        self.assertLessEqual(
            {row["joules"] for row in rows}, {value for _, value in self.panel("Energy")}
        )


unittest.main()
