"""GitHub's own Markdown renderer."""

import html
import re
import unittest

from consumer_support import AWKWARD, KINDS, RUNS, bench, output_of, require_program, saved

CMARK = require_program("cmark-gfm")


def rendered(*names):
    text = bench("report", *(RUNS / name for name in names), "--format", "markdown")
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    return output_of(CMARK, "--unsafe", *extensions, given=text)


class Markdown(unittest.TestCase):
    def test_every_kind_has_an_answer_and_tables(self):
        for kind in KINDS:
            self.assertRegex(rendered(kind), r"(?s)<h2>trainbench.*<li><strong>.*<table>", kind)

    def test_users_text_stays_text(self):
        page = rendered("run", "next-night")
        tags = "h2 h3 p ul li strong code table thead tbody tr th td details summary"
        self.assertEqual(set(re.findall(r"<(\w+)", page)), set(tags.split()))
        self.assertNotIn("@", re.sub(r"<code>.*?</code>", "", page))
        text = html.unescape(re.sub(r"<[^>]*>", "", page))
        self.assertIn(
            f"eigen-generic+NOTE=<i>&|` on ppo:cartpole: {' '.join(AWKWARD.split())}", text
        )

    def test_a_short_name_stays_text(self):
        (name,) = saved("sweep")["short_names"].values()
        page = rendered("sweep")
        self.assertIn(
            name.replace("\n", " "), map(html.unescape, re.findall(r"<td><code>(.*?)</code>", page))
        )
        self.assertNotRegex(re.sub(r"<code>.*?</code>", "", page), "@|<b |<a |<em>")

    def test_a_bar_in_a_name_does_not_split_its_cell(self):
        name = html.escape(saved("run")["results"][1]["backend"])
        self.assertIn(f"<td><code>{name}</code></td>", rendered("run"))


unittest.main()
