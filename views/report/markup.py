"""A report's parts as HTML, for the file and for Present."""

from views.findings import html
from views.findings.blocks import Table
from views.markup import Html, tag
from views.report.parts import Part, Report


def cover(report: Report) -> Html:
    about = (tag("p", line) for line in report.about)
    return tag("section", tag("h2", report.title), *about, kind="findings cover")


def section(part: Part, picture: html.Picture = lambda _: Html()) -> Html:
    """The topic stands small above the message, unless it is the message."""
    if part.label:
        words = tag("p", tag("b", part.heading, kind="message"), " ", part.detail, kind="lead")
        head = [tag("h2", part.label, kind="topic"), words]
    else:
        head = [tag("h2", part.heading, kind="message"), tag("p", part.detail, kind="lead")]
    return tag(
        "section", *head, *(html.block(each, picture) for each in part.blocks), remark(part), kind="findings"
    )


def summary(part: Part) -> Html:
    """For the top of the file."""
    rows = [row for block in part.blocks if isinstance(block, Table) for row in block.rows]
    points = [f"{topic} {words}" if str(topic).endswith("?") else str(words) for topic, words in rows]
    finding = tag("p", tag("b", part.heading), " ", part.detail, kind="headline")
    return tag(
        "section", finding, tag("ul", *(tag("li", each) for each in points)), remark(part), kind="summary"
    )


def card(part: Part) -> Html:
    """For a driver, which shares a row with its neighbours."""
    words = tag("p", tag("b", part.heading), " ", part.detail)
    return tag("div", tag("h3", part.topic), words, html.block(part.blocks[0]), remark(part), kind="card")


def remark(part: Part) -> Html:
    return tag("p", part.note, kind="own-note") if part.note else Html()
