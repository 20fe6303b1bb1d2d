"""Reads a report as its reader would: from the words alone."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from tests.app_driver import go


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def parsed(markup):
    parser = _Parser()
    parser.feed(f"<div>{markup}</div>")
    return parser.builder.close()


def report_of(at):
    """The body of the report, as the Report page previews it."""
    return parsed(re.search("<main>.*</main>", go(at, "report").get("iframe")[0].proto.srcdoc, re.DOTALL)[0])


def sections(at):
    """The words of each section of findings on the page, by heading."""
    bodies = [element.proto.body.partition("</style>")[2] for element in at.get("html")]
    return {each.findtext("h2"): words(each) for body in bodies for each in parsed(body).iter("section")}


def headline_chips(at):
    body = next(each.proto.body for each in at.get("html") if 'class="finding"' in each.proto.body)
    return [words(chip) for chip in parsed(body).findall(".//span[@class='rule who']/span")]


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def _cell_words(cell):
    """A rule's chips are read aloud: "age is 9 or less and sex is male"."""
    chips = cell.findall("div[@class='rule']/span")
    return " and ".join(words(chip).replace(": ", " is ", 1) for chip in chips) or words(cell)


def rows(table):
    return [[_cell_words(cell) for cell in row] for row in table.find("tbody")]
