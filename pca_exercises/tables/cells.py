"""What the text of one cell stands for: a number, a missing value or a word."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

CURRENCIES = (*"$€£¥￥₹₩₽₺", "R$", "CHF", "EUR", "USD", "kr", "zł", "Kč")
_CURRENCY = f"(?:{'|'.join(map(re.escape, CURRENCIES))})"
_FLAG = r"(?<= )\(?[bcdefinpruz]{1,3}\)?|\*{1,3}"  # Eurostat's letters, or a footnote's stars
_MISSING = re.compile(
    rf"(?i)|\.{{1,3}}|--?|[–—?…]|: ?({_FLAG})?|\\N|<NA>|N/?A|N\.A\.|NaN|NULL|None|missing|k\.A\."
    r"|n\.v\.t\.|#(N/A|NV|N/B|NAME\?|[A-Z/0]+!)"
)
# Units of one letter need a space: 3m and 2s may be codes.
_UNIT = r"%|°[CF]?|(?:[kcmµ]m|[kmµ]g|m[lLs]|(?<= )[mglLsh])(?:/[a-zA-Z]+[²³]?)?"
_TO_ASCII = str.maketrans("−–－\u00a0\u202f\u2009’．％", "---   '.%")
_RAISED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_TIMES_TEN = re.compile(r"(?<=\d) ?[×x·*] ?10(?:\^|(?=[-+⁻⁺⁰¹²³⁴-⁹]))(.+)")
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_DIGITS = r"(?:\d+(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][+-]?\d+)?"
_USUAL_NUMBER = re.compile(r"-?\d{1,99}([.,]\d+)?")


class Number(NamedTuple):
    value: float
    unit: str = ""  # such as %, € or kg


def _dressed(point: str, group: str) -> re.Pattern[str]:
    thousands = rf"(?!0)\d{{1,3}}(?:(?:[{group} ']\d{{3}})+|(?:[{group}]\d\d)+[{group}]\d{{3}})"
    return re.compile(
        rf"(?P<opening>[(+-]?(?:(?P<before>{_CURRENCY}) *[(-]?)?)"
        rf"(?P<digits>{thousands}(?:[{point}]\d*)?|{_DIGITS.format(point)})"
        rf"(?P<closing>[)-]? ?(?:(?P<after>{_UNIT}|{_CURRENCY})\)?|{_FLAG})?)"
    )


PLAIN = {mark: re.compile(rf"\s*[+-]?{_DIGITS.format(mark)}\s*") for mark in ".,"}
_DRESSED = {".": _dressed(".", ","), ",": _dressed(",", ".")}


def read_number(cell: str, decimal: str) -> Number | None:
    """The finite number in a cell, given the decimal mark."""
    if PLAIN[decimal].fullmatch(cell):
        value = float(cell.strip().replace(",", "."))
        return Number(value) if math.isfinite(value) else None
    text = cell.strip().translate(_TO_ASCII)
    text = _TIMES_TEN.sub(lambda power: "e" + power[1].translate(_RAISED), text)
    if _ACCOUNTING_ZERO.fullmatch(text):
        return Number(0)
    match = _DRESSED[decimal].fullmatch(text)
    if not match or text.count("(") != text.count(")"):
        return None
    if decimal == "," and re.fullmatch(r"[^\d]*[$£¥￥₹]\D*\d+,\d{3}\D*", text):
        return None  # $1,200 is never about 1
    unit = match["after"] or match["before"] or ""
    value = float(re.sub(rf"[^\deE+\-{decimal}]", "", match["digits"]).replace(",", "."))
    if "(" in match["opening"] or "-" in match["opening"] + match["closing"]:
        value = -value
    value = value / 100 if unit == "%" else value
    return Number(value, unit) if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    if cell[:1].isalpha() and not cell.startswith(CURRENCIES):
        return False
    return bool(_USUAL_NUMBER.fullmatch(cell) or read_number(cell, ".") or read_number(cell, ","))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def marks_shown(cells: Iterable[str]) -> list[str]:
    """The decimal mark of each of the first cells that show one. 12 and 1,234 do not."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    readings = ([mark for mark in ".," if read_number(cell, mark)] for cell in marked)
    return list(islice((marks[0] for marks in readings if len(marks) == 1), 200))
