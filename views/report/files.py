"""The report's Office files. Their libraries are slow to import, so that waits until one is asked for."""

from collections.abc import Callable

from core.act.listing import Listing
from core.findings.result import Findings
from views.report.parts import Report


def slides(report: Report, template: bytes | None = None) -> bytes:
    from views.report.deck.slides import deck

    return deck(report, template)


def check_template(template: bytes) -> None:
    """Raise `InputError` unless slides can be made on it."""
    slides(Report("", (), (), (), str), template)


def workbook_writer(found: Findings, report: Report) -> Callable[[], bytes]:
    """The writer asks no cache, so it can run on any thread."""
    listing = Listing(report.plan) if report.plan else None

    def write() -> bytes:
        from views.report.workbook import workbook

        return workbook(found, report, listing.table() if listing else None)

    return write
