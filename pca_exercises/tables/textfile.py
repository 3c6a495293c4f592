"""A CSV or TSV file as a grid of cells."""

import csv
import re
from collections import Counter
from pathlib import Path

from pca_exercises.tables.cells import is_number
from pca_exercises.tables.grid import Grid, Row, some_of
from pca_exercises.tables.table import TableError, require_size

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
    sample = some_of([line for line in lines[-5000:] if line.lstrip(",;\t \r")] or lines[:20], 20)
    words = "".join([lines[0], *(line for line in lines[:300] if not is_number(line))])
    is_single = sample and all(is_number(line) and " " not in line.strip() for line in sample)
    if not sep and is_single and not re.search("[,;|\t]", words):
        raise TableError("The file has only one column of numbers, and PCA needs at least two.")
    sep = sep or _find_separator(sample)
    # In `1, 2, "a"` the spaces belong to the separator; elsewhere they are part of a label.
    is_spaced = sep == " " or all(sep + " " in line for line in sample if sep in line)
    lines = [" ".join(line.split()) for line in lines] if sep == " " else lines
    grid = Grid(lines, sep, f"separated by {SEPARATORS.get(sep, repr(sep))}", is_spaced)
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
    """The separator that gives the most numbers, in rows of one width."""
    numbers, words = {}, {}
    for sep in SEPARATORS:
        starts = [line[:500].expandtabs() if sep == " " else line[:500] for line in lines]
        rows = [
            Row(0, *csv.reader([text], delimiter=sep, skipinitialspace=True)) for text in starts
        ]
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 for _ in row.numbers)
        numbers[sep] = max(widths.values(), default=0), sum(len(row.cells) > 1 for row in rows)
        words[sep] = sum(len(row.words) for row in rows)
    best = max("\t;,|", key=numbers.__getitem__)
    # Labels have spaces too, as in "2001 Merlot". So spaces must also leave fewer words.
    if numbers[" "][0] > numbers[best][0] and (words[" "] < words[best] or not numbers[best][0]):
        return " "
    return best
