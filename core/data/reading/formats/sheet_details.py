"""What python-calamine does not report about a sheet. Rows and columns are counted from 0."""

import datetime
from dataclasses import dataclass, field

Address = tuple[int, int]
Range = tuple[Address, Address]


@dataclass
class SheetDetails:
    merged: list[Range] = field(default_factory=list)
    percentages: list[Address] = field(default_factory=list)
    """The cells with a percentage format."""
    formulas: dict[Address, str] = field(default_factory=dict)
    """The cells with a formula whose result is not text, each with its name, such as B4."""
    recalculates_on_load: bool = False
    """Set by programs that write formulas without calculating them."""
    early_dates: dict[Address, datetime.datetime] = field(default_factory=dict)
    """Dates with a negative serial number, which the library gives as a time of day."""
    hidden_rows: list[int] = field(default_factory=list)
