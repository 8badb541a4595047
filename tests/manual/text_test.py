"""The manual is short, and what it points to exists."""

import re
import unittest
from pathlib import Path

from pages import PAGES, ROOT, prose, snippets, text_of

MOST_WORDS = 17_000
FOLDERS = r"\.ci|\.github|bench|cmake|kernels|python|reports|scripts|system|tests|workloads"
# Within the checkout, unless a part in capitals or a star stands for many.
SOURCE_PATH = re.compile(rf"(?<![\w/.-])(?:{FOLDERS})/[\w./*-]*")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    targets = (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", prose(page)))
    return [
        ((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets
    ]


class Text(unittest.TestCase):
    def test_is_short(self):
        self.assertLessEqual(sum(len(text_of(page).split()) for page in PAGES), MOST_WORDS)

    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for file, anchor in links(page):
                with self.subTest(page=page.name, link=f"{file.name}#{anchor}"):
                    self.assertTrue(file.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(file))

    def test_the_readme_leads_to_every_page(self):
        self.assertEqual(set(PAGES[1:]) - {file for file, _ in links(PAGES[0])}, set())

    def test_named_scripts_and_sources_exist(self):
        for page in PAGES:
            for path in SOURCE_PATH.findall("\n".join(snippets(page))):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue(any(ROOT.glob(re.sub(r"\b[A-Z]{3,}\b", "*", path))))


unittest.main()
