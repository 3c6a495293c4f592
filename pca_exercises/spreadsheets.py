"""Keeps text in a CSV file from turning into something else in a spreadsheet."""

import re

# A spreadsheet drops leading zeros, rounds after 15 digits, and reads 2E5 as 200000.
_DAMAGED_AS_NUMBER = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")


def as_spreadsheet_text(text: str) -> str:
    """Keeps a spreadsheet from reading the text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def guard(text: str) -> str:
    """Keeps a spreadsheet from reading a formula or spoiling a code. `unguard` undoes it."""
    bare = text.lstrip("'")
    at_risk = as_spreadsheet_text(bare) != bare or _DAMAGED_AS_NUMBER.fullmatch(bare)
    return f"'{text}" if at_risk else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell
