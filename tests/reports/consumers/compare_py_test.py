"""Google Benchmark's own compare.py, on two exports."""

import json
import sys
import tempfile
import unittest
from pathlib import Path

from consumer_support import RUNS, bench, output_of, require_module, require_program, saved

COMPARE = require_program("compare.py", "/usr/share/benchmark")
require_module("scipy")


class ComparePy(unittest.TestCase):
    def test_runs_its_u_test_on_every_series_that_has_times(self):
        with tempfile.TemporaryDirectory() as folder:
            before, after, dump = (Path(folder, f"{name}.json") for name in "abc")
            bench("report", RUNS / "run", "--format", "google-benchmark", "--output", before)
            bench("report", RUNS / "next-night", "--format", "google-benchmark", "--output", after)
            text = output_of(sys.executable, COMPARE, "-d", dump, "benchmarks", before, after)
            rows = [row for row in json.loads(dump.read_text()) if row["name"] != "OVERALL_GEOMEAN"]

        timed = [row for row in saved("next-night")["results"] if row["status"] == "ok"]
        self.assertEqual(
            [row["name"] for row in rows],
            [f"{row['case']}/threads=1/{row['backend']}" for row in timed],
        )
        self.assertEqual(text.count("U Test, Repetitions"), len(timed))
        for row, result in zip(rows, timed, strict=True):
            self.assertEqual(row["utest"]["nr_of_repetitions"], len(result["samples"]))
            self.assertLess(row["utest"]["time_pvalue"], 1)
            for measurement in row["measurements"]:
                self.assertAlmostEqual(measurement["time"], 1)


unittest.main()
