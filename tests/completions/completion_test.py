"""Presses Tab in a real shell on a terminal: completion_test.py bash|zsh BUILD_FOLDER"""

import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SHELL, BUILD = sys.argv[1], Path(sys.argv[2]).resolve()
ROOT = Path(__file__).resolve().parents[2]
COMPLETIONS = shlex.quote(str(ROOT / "completions"))
START = {
    "bash": (["bash", "--norc", "--noprofile"], f"source {COMPLETIONS}/bench.bash"),
    "zsh": (
        ["zsh", "-f"],
        f"fpath=({COMPLETIONS} $fpath); autoload compinit; compinit -u -D; bindkey -e;"
        "unsetopt auto_remove_slash",
    ),
}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Terminal:
    def __init__(self, folder):
        command, setup = START[SHELL]
        path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
        variables = {"PATH": path, "HOME": folder, "TERM": "dumb", "BENCH_BUILD_DIR": str(BUILD)}
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            os.chdir(folder)
            os.execvpe(command[0], command, variables)
        self.run(setup)

    def run(self, keys):
        """Types a line, and returns all that is shown until it has run."""
        os.write(self.descriptor, f"{keys}; echo finished-$((6 * 7))\n".encode())
        shown = b""
        while b"finished-42" not in shown:
            assert select.select([self.descriptor], [], [], 60)[0], shown
            shown += os.read(self.descriptor, 4096)
        return shown.decode()

    def words_after_tab(self, typed):
        # Ctrl-A and Ctrl-E move to the ends of the line, which becomes printf's arguments.
        self.run(f"{typed}\t\x01printf '%s\\n' \x05 >~/.words")
        return Path(".words").read_text().splitlines()

    def close(self):
        os.close(self.descriptor)
        os.waitpid(self.process, 0)


class CompletionTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        for name in ("monday", "other-build"):
            Path(name).mkdir()
        for name in ("layers.csv", "my model.yaml", "money.txt", "monday/run.json"):
            Path(name).touch()
        cls.terminal = Terminal(folder.name)
        cls.addClassCleanup(cls.terminal.close)

    def expect(self, *pairs):
        for typed, last_word in pairs:
            with self.subTest(typed):
                self.assertEqual(self.terminal.words_after_tab(typed)[-1], last_word)

    def test_commands_and_their_own_options(self):
        self.expect(
            ("bench self", "self-check"),
            ("bench --back", "--backend"),
            ("bench compare --ga", "--gate"),
            ("bench verify --ga", "--ga"),
            ("bench compare --gate --dr", "--drift"),
            ("bench train --checkp", "--checkpoint-steps"),
            ("bench nonsense --back", "--back"),
        )

    def test_values(self):
        self.expect(
            ("bench --suite resn", "resnet50"),
            ("bench --suite=resn", "--suite=resnet50"),
            ("bench --format prom", "prometheus"),
            ("bench list --format prom", "prom"),
            ("bench --cache c", "cold"),
            ("bench --math f32,b", "f32,bf16"),
            ("bench --head cat", "categorical"),
            ("bench --case ppo:wal", "ppo:walker"),
            ("bench --case model:gpt-", "model:gpt-mini"),
            ("bench --model torchvision:mob", "torchvision:mobilenet_v2"),
            ("bench --case ppo:walker --suite qu", "quick"),
            ("bench --seed lay", "lay"),
        )

    def test_back_ends(self):
        self.expect(
            ("bench --backend al", "all"),
            ("bench --backend onednn,eigen-g", "onednn,eigen-generic"),
            ("bench --name old=fu", "old=fused"),
            ("bench --backend=onednn,fu", "--backend=onednn,fused"),
            ("bench --backend onednn@oth", "onednn@other-build/"),
            ("bench compare onednn fu", "fused"),
        )

    def test_paths(self):
        self.expect(
            ("bench --shapes lay", "layers.csv"),
            ("bench --model lay", "layers.csv"),
            ("bench --shapes=lay", "--shapes=layers.csv"),
            ("bench --shapes my", "my model.yaml"),
            ("bench --shapes my\\ m", "my model.yaml"),
            ("bench --shapes 'my m", "my model.yaml"),
            ("bench --out mon", "monday/"),
            ("bench doctor --python mon", "monday/"),
            ("bench report monday/r", "monday/run.json"),
            ("bench compare onednn mond", "monday/"),
            ("bench verify --vectors layers.csv mone", "money.txt"),
        )

    def test_the_script_of_a_checkout_is_not_run(self):
        scripts = Path("checkout/scripts")
        scripts.mkdir(parents=True)
        (scripts / "setup.sh").write_text("touch ~/set-up; exit")
        shutil.copy(ROOT / "scripts/bench", scripts)
        self.expect(("checkout/scripts/bench veri", "verify"))
        self.assertFalse(Path("set-up").exists())

    def test_nothing_that_bench_names_is_missing(self):
        bench = BUILD / "bin/bench"

        def offered(*words):
            lines = output_of(ROOT / "completions/candidates", bench, *words).splitlines()
            return {line.split("\t")[0] for line in lines}

        listing = json.loads(output_of(bench, "list", "--format", "json"))
        self.assertEqual(offered("--suite", ""), {suite["name"] for suite in listing["suites"]})
        backends = {backend["name"] for backend in listing["backends"]}
        self.assertEqual(offered("--backend", ""), backends | {"all"})
        self.assertLessEqual({"run", "self-check"}, offered(""))
        for command in offered(""):
            help_text = output_of(bench, command, "--help")
            options = re.findall(r"^ {2,8}(?:-h, *)?(--[a-z-]+)", help_text, re.MULTILINE)
            self.assertEqual(offered(command, "--"), set(options))


if not shutil.which(SHELL):
    print(f"{SHELL} is not installed")
    sys.exit(1 if "BENCH_STRICT_TESTS" in os.environ else 77)
unittest.main(argv=sys.argv[:1])
