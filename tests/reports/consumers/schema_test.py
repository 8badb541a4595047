"""Holds real output against the published schema and against the manual."""

import csv
import io
import json
import re
import unittest

from consumer_support import AWKWARD, KINDS, ROOT, RUNS, STORED, bench, require_module, saved

require_module("jsonschema")
from jsonschema import Draft202012Validator  # noqa: E402

SCHEMA_TEXT = (ROOT / "docs/run.schema.json").read_text()
MANUAL = (ROOT / "docs/results.md").read_text()
MEMBERS = [
    member
    for record in json.loads(SCHEMA_TEXT)["$defs"].values()
    for member in record.get("properties", {}).items()
]


def closed(node):
    """The schema lets later versions add members; today's output may have none that it lacks."""
    is_record = node.get("type") in ("object", ["object", "null"]) and "properties" in node
    return {**node, "additionalProperties": False} if is_record else node


VALIDATOR = Draft202012Validator(json.loads(SCHEMA_TEXT, object_hook=closed))


class Schema(unittest.TestCase):
    def test_describes_every_kind_of_run(self):
        Draft202012Validator.check_schema(json.loads(SCHEMA_TEXT))
        for kind in KINDS:
            with self.subTest(kind):
                VALIDATOR.validate(saved(kind))
        VALIDATOR.validate(json.loads(bench("report", RUNS, STORED, "--format", "json")))

    def test_refuses_a_wrong_row_with_a_time(self):
        run = saved("run")
        run["results"][0]["status"] = "wrong"
        self.assertFalse(VALIDATOR.is_valid(run))

    def test_explains_every_member(self):
        self.assertEqual([name for name, member in MEMBERS if not member.get("description")], [])

    def test_every_column_is_a_member_or_in_the_manual(self):
        columns = set(bench("report", RUNS / "run", "--format", "csv").splitlines()[0].split(","))
        explained = {name for name, _ in MEMBERS} | set(re.findall(r"`(\w+)`", MANUAL))
        self.assertEqual(columns - explained, set())

    def test_csv_of_all_runs_reads_back_as_their_rows(self):
        rows = list(csv.DictReader(io.StringIO(bench("report", RUNS, "--format", "csv"))))
        for kind in KINDS:
            run = saved(kind)
            self.assertEqual(
                [
                    (row["case"], row["seconds"] and float(row["seconds"]))
                    for row in rows
                    if row["run_id"] == run["id"] and row["time"] == run["started"]
                ],
                [
                    (row["case"], row.get("seconds") or "")
                    for row in run["results"] or run["comparisons"]
                ],
            )
        self.assertEqual(json.loads(rows[-1]["labels"]), {"commit": "1a2b3c", "My Note": AWKWARD})


unittest.main()
