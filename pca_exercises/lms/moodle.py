"""Moodle's grading worksheet. Headings follow the site's language, so cells tell the columns."""

import re
from collections import Counter
from dataclasses import dataclass

from pca_exercises.errors import CourseError
from pca_exercises.grading.table import number
from pca_exercises.lms.ledger import System
from pca_exercises.lms.returns import Export, LeftOut, Roster, Work
from pca_exercises.lms.worksheets import Rows, WorksheetFile, as_text, csv_bytes, points_in

KIND = 'a grading worksheet from Moodle, whose rows start with an id such as "Participant 123"'
IDENTIFIER = re.compile(r"([^\W\d_][^\d,;\t|@]*?)([1-9]\d*)")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
STEPS = [
    'On the assignment\'s submissions page, choose "Upload grading worksheet" and give it the '
    'grades. If Moodle finds a grade "more recently modified", tick "Allow updating records".',
    'Then choose "Upload multiple feedback files in a zip" and give it the feedback.',
]


@dataclass
class Worksheet:
    header: list[str]
    rows: dict[str, list[str]]  # by participant id

    def emails(self) -> dict[str, str]:
        """From the first column of addresses; without those that several participants share."""
        for column in zip(*self.rows.values(), strict=True):
            cells = [cell.strip().casefold() for cell in column]
            if 2 * sum(bool(EMAIL.fullmatch(cell)) for cell in cells) > len(cells):
                uses = Counter(cells)
                pairs = zip(self.rows, cells, strict=True)
                return {k: cell for k, cell in pairs if uses[cell] == 1 and EMAIL.fullmatch(cell)}
        return {}

    def grade_column(self) -> tuple[int, float]:
        """With the maximum, which stands between it and a word such as "Yes" in every row."""
        columns = [[cell.strip() for cell in c] for c in zip(*self.rows.values(), strict=True)]
        found = []
        for at, (grades, maxima, after) in enumerate(
            zip(columns, columns[1:], columns[2:], strict=False)
        ):
            values = set(map(points_in, maxima))
            are_grades = not any(points_in(c) is None and re.search(r"\w", c) for c in grades)
            are_words = all(cell and points_in(cell) is None for cell in after)
            if len(values) == 1 and (maximum := values.pop()) and are_grades and are_words:
                found.append((at, maximum))
        if len(found) != 1:
            raise CourseError(
                "The worksheet needs a column of grades, empty or numbers, and beside it the same "
                "maximum grade in every row. Set the assignment to be graded in points, not on a "
                "scale, and download the worksheet again."
            )
        return found[0]


def read_moodle(file: WorksheetFile) -> Worksheet:
    return file.read(_parse, KIND)


def _parse(rows: Rows) -> Worksheet | None:
    """Titles and remarks that someone added above or below the table are dropped."""
    table = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 3]
    for at in range(min(3, len(table[0]) if table else 0)):
        matches = [IDENTIFIER.fullmatch(row[at].strip()) for row in table]
        words = Counter(match[1] for match in matches if match)
        if not words or 2 * max(words.values()) < len(table) - 1:
            continue
        word = max(words, key=words.__getitem__)
        ids = {n: match[2] for n, match in enumerate(matches) if match and match[1] == word}
        if not min(ids):
            raise CourseError("The worksheet has lost its headings. Download it again.")
        if twice := [key for key, count in Counter(ids.values()).items() if count > 1]:
            raise CourseError(f"The worksheet has {word}{twice[0]} twice. Remove one of the rows.")
        header = table[min(ids) - 1]
        named = [column for column, name in enumerate(header) if name.strip()]
        return Worksheet(
            [header[column].strip() for column in named],
            {key: [table[n][column].strip() for column in named] for n, key in ids.items()},
        )
    return None


def export_moodle(works: list[Work], max_score: float, sheet: Worksheet) -> Export:
    export = Export(steps=STEPS)
    at, maximum = sheet.grade_column()
    # In a download, the underscores of a name are spaces.
    people = {key: row[:at] for key, row in sheet.rows.items()}
    roster = Roster({k: row + [c.replace("_", " ") for c in row] for k, row in people.items()})
    matched = export.match(works, lambda work: _participant(work, sheet, roster))
    rows = [sheet.header]
    for key, cells in sheet.rows.items():
        row = [as_text(cell) for cell in cells]
        # Moodle reads a decimal point in every language, and skips an empty grade.
        row[at], row[at + 1] = number(points_in(cells[at])), number(maximum)
        if work := matched.get(key):
            row[at] = _hand_back(work, key, maximum, export) if work.is_final else ""
        rows.append(row)
    export.table = csv_bytes(rows)
    export.note_scale(max_score, maximum, System.MOODLE)
    if others := len(sheet.rows) - len(matched):
        export.notes.append(
            f"Rows of the worksheet with no work here, left as they were: {others}."
        )
    return export


def _participant(work: Work, sheet: Worksheet, roster: Roster) -> str:
    work.require_origin(System.MOODLE)
    owner = work.learner.owner(System.MOODLE)
    if owner is None:
        return roster.find(work)
    if owner.key not in sheet.rows:
        raise LeftOut(f"the worksheet has no participant {owner.key}")
    # A group's download has the group's id where a participant's would be.
    if (named := roster.having(owner.name)) and owner.key not in named:
        raise LeftOut(f"participant {owner.key} of the worksheet is not {owner.name}")
    return owner.key


def _hand_back(work: Work, participant: str, maximum: float, export: Export) -> str:
    """Adds the feedback, and returns the grade."""
    points = work.points(maximum)
    if points > maximum:  # Moodle would skip the row
        export.note("Extra credit is cut to Moodle's maximum grade", work)
    name = work.student_id.replace("_", "-")  # Moodle looks for the id after the first underscore
    export.feedback[f"{name}_{participant}_assignsubmission_file_feedback.html"] = work.feedback()
    export.exported.append(work.student_id)
    return number(min(points, maximum))
