"""Finds the separator, the decimal mark, and where the table starts and ends."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import median_high
from typing import NamedTuple

from pca_exercises.tables.cells import is_number, is_word, read_number
from pca_exercises.tables.table import TableError, listing, quoted

HEAD_ROWS = 300  # how far down the header is looked for
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
TOTAL = re.compile(
    r"\s*((grand |sub-?)?totals?|sum|mean|median|average|sd|std|stdev|"
    r"(gesamt)?summe|gesamt(ergebnis)?|mittelwert|(eind)?totaal|gemiddelde?|合计|总计|平均值?)\s*[:：]?\s*",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(', '.join(self.filled))})"


def find_separator(lines: list[str]) -> str:
    """The separator that leaves the most text in cells that are numbers."""

    def fit(separator: str) -> tuple[int, int]:
        digits: Counter[int] = Counter()  # by the number of cells in the row
        rows: Counter[int] = Counter()
        for line in lines:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            digits[len(cells)] += sum(len(cell.strip()) for cell in cells if is_number(cell))
            rows[len(cells)] += 1
        return max(((digits[width], rows[width]) for width in rows if width > 1), default=(0, 0))

    return max(SEPARATORS, key=fit)


def find_decimal(cells: Iterable[str]) -> str | None:
    """The mark that more of the cells need. None if they do not tell, as 12 and 1,234 do not."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if read_number(cell, mark)]
            votes.update(marks if len(marks) == 1 else [])
            if votes.total() == 200:
                break
    return max(".,", key=votes.__getitem__) if votes else None


def numeric_columns(rows: list[Row]) -> set[int]:
    """The columns that hold mainly numbers."""
    balance: Counter[int] = Counter()
    for row in _later_rows(rows):
        for column, cell in enumerate(row.cells):
            balance[column] += 2 * is_number(cell) or -is_word(cell)
    return {column for column, lead in balance.items() if lead > 0}


def find_header(rows: list[Row], numeric: set[int]) -> Row:
    """The fullest row of words that stands above the numbers."""
    usual = median_high(len(row.filled) for row in _later_rows(rows) or rows)
    header, previous = None, 0
    for row in rows:
        numbers, words = _over(numeric, row)
        # A header that is one cell short belongs over the later columns: R writes those.
        words = max(words, _over({column - 1 for column in numeric}, row)[1] if not numbers else 0)
        if words > numbers and 2 * words >= len(numeric) and len(row.filled) >= min(2, usual):
            after_gap = row.line > previous + 1
            if header is None or len(row.filled) + after_gap > len(header.filled):
                header = row
        elif numbers and len(row.filled) >= usual:
            break
        previous = row.line
    if header:
        return header
    first = next(row for row in rows if 2 * len(row.filled) > usual)
    if numeric:
        raise TableError(
            f"Are these column names or data? Line {first.line} holds {listing(first.filled, 5)}.\n"
            f"If they are names, pass header={first.line} (or the line that has the names). "
            "If the file has no names, pass header=False."
        )
    return first


def units_rows(rows: list[Row], numeric: set[int]) -> Iterator[Row]:
    """The rows straight below the header that describe the columns."""
    for row in rows[:2]:
        numbers, words = _over(numeric, row)
        bracketed = all(cell[0] in "([" for cell in row.filled)
        # A row with a name of its own and "n.d." for its numbers is a failed reading.
        nameless = sum(map(is_word, row.cells)) == words and len(numeric) > 1
        varied = words > 1 and len(set(row.filled)) > 2
        if numbers or not words or not (bracketed or nameless or varied):
            return
        yield row


def footer_rows(rows: list[Row], width: int) -> Iterator[Row]:
    """The totals and remarks that close the table, the last one first."""
    for above, row in reversed(list(zip(rows, rows[1:], strict=False))):
        first, *others = row.filled or [""]
        apart = row.line > above.line + 1 or len(row.cells) < width
        prose = apart or not others and (" " in first or ":" in first)
        remark = prose and is_word(first) and not any(map(is_number, others))
        remark = remark and (len(others) < 2 or len(row.cells) < width)
        # In a table of statistics, "mean" is a row like any other.
        if not remark and not (TOTAL.fullmatch(first) and _occurs_once(first, rows)):
            return
        yield row


def _later_rows(rows: list[Row]) -> list[Row]:
    """Some rows with numbers that are likely to be data: titles and settings stand above them."""
    numbered = [row for row in rows if any(map(is_number, row.cells))]
    return numbered[len(numbered) // 2 :][-10:]


def _occurs_once(cell: str, rows: list[Row]) -> bool:
    return sum(cell in row.cells for row in rows) <= 1


def _over(columns: set[int], row: Row) -> tuple[int, int]:
    """How many numbers and how many words the row has in these columns."""
    cells = [cell for column, cell in enumerate(row.cells) if column in columns]
    return sum(map(is_number, cells)), sum(map(is_word, cells))
