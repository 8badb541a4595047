"""What the commands return and raise. Every table and figure in them is the driver's."""

from __future__ import annotations

import csv
import html
import io
import json
import re
import tempfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from . import driver
from .records import Comparison, Finding, Json, Outcome, Result, ThreadScaling, read

if TYPE_CHECKING:
    import pandas

# pandas prints the ends of a wide table, so the columns that matter most are put there.
FIRST_COLUMNS = ["case", "backend", "threads", "status", "reason"]
LAST_COLUMNS = ["speedup_low", "speedup_high", "seconds_low", "seconds_high", "speedup", "seconds"]
TEXT_COLUMNS = {
    *("run_id", "time", "machine", "cpu", "kind", "labels", "case", "name", "scaling", "cache"),
    *("backend", "status", "reason", "kernel", "baseline", "verdict"),
    *("workload", "preset", "math", "data", "optimizer", "pass", "hidden", "activation", "head"),
    *("other_keys", "short_name", "joules_of"),
}


class BenchError(RuntimeError):
    """The command failed. The message is its own, and `run` is what it still gave, if anything."""

    def __init__(self, message: str, exit_code: int = 2, run: Run | None = None) -> None:
        super().__init__(message)
        self.exit_code = exit_code
        self.run = run


class BenchWarning(UserWarning):
    """The command found something that may distort the times."""


class Run:
    """A run of any command. It prints as its table; `json` is all of it, as in run.json."""

    def __init__(self, members: Json, folder: Path | None = None) -> None:
        self.json = members
        self.folder = folder
        self.id: str = members["id"]
        self.kind: str = members["kind"]
        self.started: str = members["started"]
        self.command: str = members["command"]
        self.partial: bool = members["partial"]
        self.labels: dict[str, str] = members["labels"]
        self.environment: Json = members["environment"]
        self.results = [read(Result, row) for row in members["results"]]
        self.comparisons = [read(Comparison, row) for row in members["comparisons"]]
        self.findings = [read(Finding, finding) for finding in members["findings"]]
        self.outcome = read(Outcome, members["outcome"]) if members.get("outcome") else None
        self.thread_scaling = [
            read(ThreadScaling, row) for row in members.get("thread_scaling", [])
        ]
        self.sweeps: list[Json] = members.get("sweeps", [])
        self.short_names: dict[str, str] = members.get("short_names", {})
        first = [members["advice"]] if members.get("advice") else []
        self.advice: list[Json] = first + members.get("further_advice", [])

    def report(self, format: str = "table") -> str:
        """The run in a format of `bench report`, such as "markdown", "html" or "csv"."""
        return render(self.json, "report", "--format", format)

    def to_pandas(self) -> pandas.DataFrame:
        """One row a result, with the columns of results.csv."""
        try:
            import pandas
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("to_pandas needs pandas: pip install pandas") from error

        rows = csv.DictReader(io.StringIO(self.report("csv"), newline=""))
        table = pandas.DataFrame(
            [{column: cell_value(column, cell) for column, cell in row.items()} for row in rows],
            columns=rows.fieldnames,
        )
        others = [name for name in table if name not in FIRST_COLUMNS + LAST_COLUMNS]
        return table[FIRST_COLUMNS + others + LAST_COLUMNS]

    def __repr__(self) -> str:
        return self._table

    @cached_property
    def _table(self) -> str:
        return self.report().strip("\n")

    def _repr_html_(self) -> str:
        """The tables of the HTML report, without the styles that would change a notebook."""
        page = self.report("html")
        notices = re.findall(r"<ul class='notices card'>.*?</ul>", page.partition("<nav>")[0], re.S)
        section = page.partition("<section id='Tables'>")[2].partition("</section>")[0]
        tables = re.findall(r"<div class='table card'>.*?</table></div></div>", section, re.S)
        return "\n".join(tables + notices) or f"<pre>{html.escape(self._table)}</pre>"


class Diagnosis:
    """What `bench doctor` found. It prints as the command's table."""

    def __init__(self, members: Json, text: str) -> None:
        self.json = members
        self.facts: Json = members["facts"]
        self.findings = [read(Finding, finding) for finding in members["findings"]]
        self.ok = all(finding.severity != "error" for finding in self.findings)
        self._text = text.strip("\n")

    def __repr__(self) -> str:
        return self._text


def cell_value(column: str, cell: str) -> str | float:
    if column not in TEXT_COLUMNS and re.fullmatch(r"(-?\d[-+.e\d]*)?", cell):
        return int(cell) if cell.isdigit() else float(cell or "nan")
    # The apostrophe is only there to keep a spreadsheet from running the text.
    return re.sub(r"^'(?= *[-=+@\t\r\n])", "", cell)


def render(members: Json, *words: str) -> str:
    """What the driver prints, given these words and then a file that holds the members."""
    with tempfile.NamedTemporaryFile("w", prefix="trainbench-", suffix=".json") as file:
        json.dump(members, file)
        file.flush()
        done = driver.call([*words, file.name])
    if not done.stdout:
        raise BenchError(done.stderr.strip(), done.returncode)
    return done.stdout
