"""The manual's pages, and the code that stands in them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
# The program, under any path, where a command may start; and the rest of its line.
PROGRAM = re.compile(r"(?:^|[|(;&:]) *(?:\w+=\S* +)*(?:\S*/)?bench +(.*)", re.MULTILINE)


@dataclass
class Command:
    words: list[str]  # after the program's name
    stdout: str = ""  # the file that it is redirected to

    def __str__(self) -> str:
        return shlex.join(["bench", *self.words])


def text_of(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def prose(page: Path) -> str:
    return FENCED.sub("", text_of(page))


def blocks(page: Path, *languages: str) -> list[str]:
    return [code for language, code in FENCED.findall(text_of(page)) if language in languages]


def snippets(page: Path) -> list[str]:
    """Each block that a shell or a CI service would run, and each piece of inline code."""
    inline = [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose(page))]
    return blocks(page, "sh", "yaml") + inline


def commands(snippet: str) -> Iterator[Command]:
    for line in PROGRAM.findall(snippet.replace("\\\n", " ")):
        # A variable stands for its own name.
        line = re.sub(r"\$(\w+)", lambda found: found[1].lower(), line).replace("2>&1", "")
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        command = Command([])
        for word in lexer:
            if word in (">", ">>"):
                command.stdout = next(lexer)
            elif set(word) <= set("|&;)"):
                break
            else:
                command.words.append(word)
        yield command
