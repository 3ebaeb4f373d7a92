import re
from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    """A page's text by section. Each table row is a line, with its cells divided by " | "."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self._texts = html, set(), {"top": ""}
        self._section, self._is_style = "top", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._is_style = tag == "style"
        if tag == "h2":
            self._section = dict(attributes)["id"]
            self._texts[self._section] = ""
        marks = {"tr": "\n", "table": "\n", "article": "\f", "td": "|", "th": "|", "p": " "}
        self._texts[self._section] += marks.get(tag, "")

    def handle_endtag(self, tag):
        self._is_style = False
        self._texts[self._section] += "\n" * (tag == "table")

    def handle_data(self, data):
        if not self._is_style:
            self._texts[self._section] += data.replace("\n", " ")

    def __getitem__(self, section):
        lines = (
            " | ".join(
                filter(None, (re.sub(" +", " ", cell).strip(" ") for cell in line.split("|")))
            )
            for line in self._texts[section].split("\n")
        )
        return "\n".join(lines)

    def pairs(self, section):
        return self[section].split("\f")[1:]


@pytest.fixture
def parsed():
    return Page


@pytest.fixture
def report(tmp_path):
    def written(result):
        result.write(tmp_path / "out")
        return Page((tmp_path / "out/report.html").read_text(encoding="utf-8"))

    return written
