"""A CSV or TSV file as a grid of cells."""

import csv
import re
from itertools import count
from pathlib import Path

from pca_exercises.tables.cells import is_number
from pca_exercises.tables.grid import Grid, Row, some_of
from pca_exercises.tables.table import TableError, on_lines, require_size

MAX_BYTES = 1_000_000_000
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}


def read_text(path: Path, sep: str | None, encoding: str | None) -> Grid:
    require_size(path, path.stat().st_size, MAX_BYTES)
    text, guess = _decoded(path, encoding)
    if "\0" in text:
        raise TableError(
            "The file is not plain text: it has zero bytes in it.",
            'Save it as CSV or .xlsx or, if it is text, pass its encoding: encoding="utf-16-le".',
        )
    has_old_line_ends = re.search("\r[^\n]", text[:100_000])
    lines = re.split("\r\n?|\n", text) if has_old_line_ends else text.split("\n")
    if declared := re.fullmatch(r'(?i)"?sep=([\t -~])"?[,;\t]*\r?', lines[0]):
        sep, lines[0] = sep or declared[1], ""
    sample = some_of([line for line in lines[-5000:] if line.strip(",;\t \r")])
    is_single = len(sample) > 1 and all(map(is_number, sample[1:]))
    if not sep and is_single and (is_number(lines[0]) or not re.search("[,;|\t ]", lines[0])):
        raise TableError(
            "The file has only one column of numbers, and PCA needs at least two.",
            "If a comma or a space in it separates two columns, pass that as sep=.",
        )
    sep = sep or _find_separator([line[:500] for line in sample])
    if sep == " ":
        lines = [" ".join(line.split()) for line in lines]
    elif sep == "\t" and _count_widths(sample, "\t+") < _count_widths(sample, "\t"):
        lines = [re.sub("\t+", "\t", line) for line in lines]  # they were aligned by eye
    # In `1, 2, "a"` the spaces belong to the separator; elsewhere they are part of a label.
    is_spaced = all(sep + " " in line for line in sample if sep in line)
    grid = Grid({}, sep, f"separated by {SEPARATORS.get(sep, repr(sep))}", is_spaced)
    _join_quoted_cells(lines, grid)
    blank = sep + ' \t\r"\x1a'
    grid.texts = {n: line for n, line in enumerate(lines, 1) if line.lstrip(blank)}
    if guess:
        grid.has_doubtful_encoding = True
        grid.notes.append(
            f"Read the text as {guess}. If letters look wrong, name the encoding, such as "
            'encoding="gbk" (Chinese), "cp1250" (Central European) or "mac_roman".'
        )
    return grid


def _decoded(path: Path, encoding: str | None) -> tuple[str, str | None]:
    """The text, and its encoding if that had to be guessed."""
    from bs4 import UnicodeDammit

    if encoding:
        try:
            return path.read_bytes().decode(encoding).removeprefix("\ufeff"), None
        except (LookupError, UnicodeError) as error:
            raise TableError(f"The encoding {encoding} does not fit the file: {error}.") from None
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    used = decoded.original_encoding or "utf-8"
    is_sure = used.startswith("utf") and not decoded.contains_replacement_characters
    return decoded.unicode_markup or "", None if is_sure else used


def _find_separator(lines: list[str]) -> str:
    """The separator that gives the most numbers."""
    numbers, words = {}, {}
    for sep in SEPARATORS:
        texts = [line.expandtabs() if sep == " " else line for line in lines]
        rows = [Row(0, *csv.reader([text], delimiter=sep, skipinitialspace=True)) for text in texts]
        numbers[sep] = sum(len(row.numbers) for row in rows if len(row.cells) > 1)
        words[sep] = sum(len(row.words) for row in rows)
    best = max("\t;,|", key=numbers.__getitem__)
    # Labels have spaces too, as in "2001 Merlot". So spaces must also leave fewer words.
    if numbers[" "] > numbers[best] and (words[" "] < words[best] or not numbers[best]):
        return " "
    return best


def _count_widths(lines: list[str], sep: str) -> int:
    return len({len(re.split(sep, line)) for line in lines})


def _join_quoted_cells(lines: list[str], grid: Grid) -> None:
    """If a quoted cell runs on over several lines, moves them all into the first."""
    starts = []
    for start in [start for start, line in enumerate(lines) if '"' in line]:
        before, quote, _ = lines[start].rpartition('"')
        if not quote or before[-1:] not in grid.sep + ' "':
            continue  # a quote that follows a cell's text cannot leave the cell open
        rest = (lines[i] for i in count(start))
        reader = csv.reader(rest, delimiter=grid.sep, skipinitialspace=grid.is_spaced)
        try:
            next(reader)
        except (IndexError, csv.Error):  # the end of the file, or the limit of a cell's length
            raise TableError(f'Line {start + 1} opens a quote (") but never closes it.') from None
        if (n := reader.line_num) > 1:
            lines[start : start + n] = ["\n".join(lines[start : start + n])] + [""] * (n - 1)
            starts.append(start + 1)
    if starts:
        grid.notes.append(f"A cell runs on over several lines at {on_lines(starts)}.")
