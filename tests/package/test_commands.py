"""The package against the real driver."""

import dataclasses
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from in_folder import GEMM, STORED, InFolder

import trainbench
from trainbench import driver
from trainbench.arguments import option_words

FAULTY = f"faulty@{driver.PROGRAM.parents[1]}/tests/workers+FAULT="


class Arguments(InFolder):
    def test_keywords_become_options(self):
        options = {
            "cases": ["a", "b"],
            "max_gflop": 0.5,
            "seed": 0,
            "layers": True,
            "gate": False,
            "time": None,
            "threads": range(1, 3),
            "labels": {"commit": "--1 2"},
            "out": Path("a b"),
        }
        self.assertEqual(
            "|".join(option_words(options)),
            "--case|a|--case|b|--max-gflop|0.5|--seed|0|--layers|--threads|1|--threads|2|"
            "--label|commit=--1 2|--out|a b",
        )

    def test_an_empty_list_does_not_run_the_default(self):
        self.assertRaisesRegex(ValueError, "cases is empty", trainbench.run, [])

    def test_the_format_is_the_packages(self):
        self.assertRaisesRegex(TypeError, "report", trainbench.run, GEMM, format="csv")


class Commands(InFolder):
    def test_a_run_is_what_the_command_saved(self):
        label = "<b>$(x) 'é'"
        run = trainbench.run(
            [GEMM], backends=["eigen-generic", "onednn"], threads=1, time=0.01, labels={"a": label}
        )
        self.assertEqual(run.folder.parent, self.folder / "bench-results")
        saved = json.loads((run.folder / "run.json").read_text())
        self.assertEqual(run.json, saved)
        self.assertEqual(run.labels, {"a": label})
        self.assertEqual([row.backend for row in run.results], ["eigen-generic", "onednn"])
        self.assertEqual(run.results[1].seconds, saved["results"][1]["seconds"])
        self.assertGreater(run.results[1].seconds, 0)
        self.assertEqual(run.comparisons[0].speedup, saved["comparisons"][0]["speedup"])
        self.assertEqual(trainbench.load(run.folder).results, run.results)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_errors_carry_the_commands_message(self):
        refuses = self.assertRaisesBench
        refuses(2, "did you mean 'onednn'?", trainbench.run, GEMM, backends="onedn")
        refuses(2, "did you mean '--suite'?", trainbench.run, suit="quick")
        refuses(2, "No such file", trainbench.load, "-nowhere")
        refuses(2, "No such file", trainbench.compare, Path("onednn"), STORED / "run")
        refuses(2, "No such file", trainbench.doctor, facts="nowhere")
        error = refuses(4, "no Python at", trainbench.verify, GEMM, backends="torch@/nowhere")
        self.assertEqual(pickle.loads(pickle.dumps(error)).exit_code, 4)

    def test_a_bad_row_raises_and_keeps_the_other_rows(self):
        backends = ["eigen-generic", FAULTY + "crash"]
        error = self.assertRaisesBench(
            3, "crash: failed", trainbench.verify, GEMM, backends=backends
        )
        self.assertEqual([row.status for row in error.run.results], ["ok", "failed"])

    def test_compare_takes_runs_and_folders(self):
        run = trainbench.load(STORED / "run")
        slower = json.loads(json.dumps(run.json))
        for row in slower["results"]:
            for name in ("seconds", "seconds_low", "seconds_high"):
                row[name] = row[name] and 9 * row[name]
            row["samples"] = [[9 * each for each in rounds] for rounds in row["samples"]]
        slower = trainbench.Run(slower)
        compared = trainbench.compare(run, slower)
        self.assertEqual(compared.outcome.verdict, "slower")
        self.assertEqual(compared.json["sides"]["baseline"], str(STORED / "run"))
        self.assertAlmostEqual(compared.to_pandas().speedup.max(), 1 / 9)
        self.assertRaisesBench(1, "slower", trainbench.compare, STORED / "run", slower, gate=True)

    def test_a_warning_of_the_command_is_a_warning(self):
        with self.assertWarnsRegex(trainbench.BenchWarning, "same-sides"):
            trainbench.compare("onednn", "onednn", cases=GEMM, threads=1, time=0.01)

    def test_the_doctors_errors_are_its_answer(self):
        facts = {"driver": {"version": "470.57.02", "cuda": "11.4"}, "binary": {"cuda": "12.4"}}
        Path("facts.json").write_text(json.dumps(facts))
        Path("build.log").write_text("CUDA driver version is insufficient for CUDA runtime version")
        for options in ({"facts": "facts.json"}, {"explain": "build.log"}):
            diagnosis = trainbench.doctor(**options)
            self.assertFalse(diagnosis.ok)
            self.assertEqual(diagnosis.findings[0].id, "driver-too-old")
            printed = driver.call(["doctor", *option_words(options)]).stdout
            self.assertEqual(str(diagnosis), printed.strip("\n"))
        self.assertTrue(trainbench.doctor(backends="eigen-generic").ok)

    def test_an_interrupted_run_is_saved(self):
        code = (
            "import signal, trainbench; signal.signal(signal.SIGINT, signal.default_int_handler);"
            f"trainbench.run({GEMM!r}, backends='eigen-generic', time=500, out='cut')"
        )
        with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as python:
            journal = Path("cut/journal.jsonl")
            while python.poll() is None and not (journal.exists() and journal.stat().st_size):
                time.sleep(0.02)
            python.send_signal(signal.SIGINT)
            errors = python.communicate()[1].decode()
        self.assertIn("bench --resume cut", errors)
        self.assertIn("KeyboardInterrupt", errors)
        self.assertTrue(trainbench.load("cut").partial)


class SavedRuns(InFolder):
    def test_every_kind_opens_and_shows_its_table(self):
        runs = trainbench.load_all(STORED)
        self.assertEqual({run.kind for run in runs}, {"run", "compare", "train", "advise"})
        sweep, advised = trainbench.load_all(STORED.with_name("schema-1-sweeps"))
        self.assertEqual(list(sweep.to_pandas()["m"]), [8] * 4 + [16] * 4)
        self.assertEqual([row.joules for row in sweep.results], list(sweep.to_pandas()["joules"]))
        self.assertEqual({gain.base_threads for gain in sweep.thread_scaling}, {1})
        self.assertEqual([advice["unit"] for advice in advised.advice], ["step", "product"])
        for run in runs:
            folder = STORED / ("partial" if run.json["partial"] else run.kind)
            self.assertEqual(repr(run), driver.call(["report", str(folder)]).stdout.strip("\n"))
            page = run._repr_html_()
            self.assertIn(f">{run.results[0].backend}</td>", page)
            self.assertEqual(page.count("<div"), page.count("</div>"))
            self.assertNotIn("<style", page)
        self.assertRaisesBench(2, "holds 5 runs", trainbench.load, STORED)

    def test_the_typed_members_are_in_the_schema(self):
        schema = json.loads((STORED.parents[2] / "docs/run.schema.json").read_text())["$defs"]
        for name in ("Result", "Comparison", "Outcome", "Finding", "Layer"):
            typed = {member.name for member in dataclasses.fields(getattr(trainbench, name))}
            self.assertLessEqual(typed - {"json"}, set(schema[name.lower()]["properties"]))

    def test_a_table_has_the_exact_figures_and_texts(self):
        members = trainbench.load(STORED / "run/run.json").json
        for row, name in zip(members["results"], ["=1+1", "NA", "007", "<i>\n"]):
            row["name"] = name
        run = trainbench.Run(members)
        table = run.to_pandas()
        self.assertEqual(list(table.name), [row.name for row in run.results])
        self.assertEqual(
            list(table.seconds.dropna()), [r.seconds for r in run.results if r.seconds]
        )
        self.assertCountEqual(table.columns, run.report("csv").partition("\n")[0].split(","))
        self.assertNotIn("<i>", run._repr_html_())

    def test_a_run_outlives_its_folder(self):
        run = trainbench.load(shutil.copytree(STORED / "run", "copy"))
        shutil.rmtree("copy")
        self.assertTrue(trainbench.compare(run, run).comparisons)


class Launcher(InFolder):
    def test_the_exit_code_and_the_message_are_the_drivers(self):
        done = self.python("-m", "trainbench", "verfy")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"^bench: .*did you mean 'verify'\?.*\n$")

    def test_a_reader_that_is_gone_ends_it_silently(self):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as pipe:
            command = [sys.executable, "-m", "trainbench", "list"]
            done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_this_python_serves_a_plain_torch_only_if_it_has_a_framework(self):
        self.assertEqual(driver.environment()["TRAINBENCH_PYTHON"], sys.executable)
        with mock.patch.object(driver, "find_spec", return_value=None):
            self.assertNotIn("TRAINBENCH_PYTHON", driver.environment())
        with mock.patch.dict(os.environ, TRAINBENCH_PYTHON="/chosen"):
            self.assertRaisesBench(4, "at '/chosen'", trainbench.verify, GEMM, backends="torch")
            self.assertRaisesBench(
                4, "at '/named'", trainbench.verify, GEMM, backends="torch@/named"
            )
