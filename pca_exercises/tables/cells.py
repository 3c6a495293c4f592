"""What the text of one cell stands for: a number, a missing value or a word."""

import math
import re
from typing import NamedTuple

_MISSING_MARKS = (
    *("", ".", "..", "-", "--", "–", "—", "?", "\\N", "<NA>", "NA", "N/A", "N.A.", "NaN", "NULL"),
    *("None", "missing", "k.A.", "n.v.t.", "#N/A", "#NV", "#N/B"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
_MISSING = {mark.lower() for mark in _MISSING_MARKS}
CURRENCIES = "$€£¥￥₹₩₽₺"
_CURRENCY = f"[{CURRENCIES}]"
# Units of one letter need a space: 3m and 2s may be codes.
_UNIT = r"%|[kcmµ]m|[kmµ]g|m[lLs]|°[CF]?|(?<= )[mglLsh]"
_TO_ASCII = str.maketrans("−–－\u00a0\u202f\u2009’．％", "---   '.%")


class StoredNumber(str):
    """The text of a cell that a workbook holds as a number: its decimal mark is not in doubt."""


class Number(NamedTuple):
    value: float
    unit: str = ""  # such as %, € or kg
    plain: bool = True  # False if it took more than reading the digits


def _patterns(point: str, group: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    fraction = rf"(?:\d+(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?"
    thousands = rf"(?!0)\d{{1,3}}(?:(?:[{group} ']\d{{3}})+|(?:[{group}]\d\d)+[{group}]\d{{3}})"
    dressed = (
        rf"(?P<bracket>\()?(?P<sign>[+-]?)(?:(?P<before>{_CURRENCY}) *(?P<late_sign>-?))?"
        rf"(?P<digits>{thousands}(?:[{point}]\d*)?|{fraction})"
        rf"(?P<last_sign>-?) ?(?P<after>{_UNIT}|{_CURRENCY})?(?(bracket)\))"
    )
    return re.compile(rf"\s*[+-]?{fraction}\s*"), re.compile(dressed)


_PATTERNS = {".": _patterns(".", ","), ",": _patterns(",", ".")}
_USUAL_NUMBER = re.compile(r"-?\d{1,99}([.,]\d+)?")
_COULD_BE_NUMBER = re.compile(rf"(?:[\s(+\-−–－.,]|{_CURRENCY})*\d")


def read_number(cell: str, decimal: str) -> Number | None:
    """The finite number in a cell, given the file's decimal mark."""
    plain, dressed = _PATTERNS["." if isinstance(cell, StoredNumber) else decimal]
    if plain.fullmatch(cell):
        number = Number(float(cell.strip().replace(",", ".")))
    elif match := dressed.fullmatch(cell.strip().translate(_TO_ASCII)):
        digits = re.sub(rf"[^\deE+\-{decimal}]", "", match["digits"]).replace(",", ".")
        unit = match["after"] or match["before"] or ""
        value = float(digits) / (100 if unit == "%" else 1)
        negative = match["bracket"] or "-" in (
            match["sign"],
            match["late_sign"],
            match["last_sign"],
        )
        number = Number(-value if negative else value, unit, plain=False)
    else:
        return None
    return number if math.isfinite(number.value) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    if _USUAL_NUMBER.fullmatch(cell):
        return True
    return bool(_COULD_BE_NUMBER.match(cell) and (read_number(cell, ".") or read_number(cell, ",")))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)
