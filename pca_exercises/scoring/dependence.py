"""Whether a test could go otherwise in Jupyter than it went in a quick run.

A test depends on the statements that bind or may change the names that it reads, and in turn on
those that these depend on. If Jupyter would run the same ones in the same order, and each is
plain Python that computes from names alone, then the result is the same.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pca_exercises.scoring.blueprint import CourseCell
from pca_exercises.scoring.notebooks import Role
from pca_exercises.scoring.probes import code_of
from pca_exercises.scoring.repair import Cell
from pca_exercises.scoring.run import Run
from pca_exercises.scoring.sandbox.messages import Assertions
from pca_exercises.scoring.statements import Statement, statements_in

Ingredients = dict[str, set[str]]  # for each name, those that its value may be made from


class Dependence:
    def __init__(self, quick: Run, in_jupyter: list[Cell]) -> None:
        self.quick, self.in_jupyter = quick, in_jupyter
        self._replies = {cell.saved.text: reply for cell, reply in self.quick.replies.items()}
        cells = [*self.in_jupyter, *self.quick.plan.cells]
        self._statements = {cell: self._read(cell) for cell in cells}
        everything = list({each for cell in cells for each in self._statements[cell]})
        ran = [each for cell in self.quick.plan.cells for each in self._statements[cell]]
        self._ingredients = _ingredients(everything)
        self._ingredients_in_run = _ingredients(ran)
        self._libraries = {name for each in everything for name in each.imports}
        self._has_seed = any(each.has_seed for each in everything)
        self._may_change = self._changeable_names_in_reach(everything)

    def may_differ(self, test: CourseCell) -> bool:
        probes = self.quick.plan.probes(test)
        own = [each for probe in probes for each in statements_in(code_of(probe)) or []]
        needed = _reach({name for each in own for name in each.reads}, self._ingredients_in_run)
        in_run = self._needed_statements(test, needed, self.quick.plan.cells)
        if in_run != self._needed_statements(test, needed, self.in_jupyter):
            return True
        if needed & self.quick.changed_names or (self._has_seed and needed & self._libraries):
            return True
        statements = in_run + own if self.quick.tested[test].result.started else in_run
        return any(
            each.looks_outside or each.binds_any_name or each.changes & self._libraries
            for each in statements
        )

    def _read(self, cell: Cell) -> list[Statement]:
        """A cell's statements, in the light of what happened when it ran."""
        if cell.origin and cell.role is Role.TEST:
            codes = [p.code for p in self.quick.plan.probes(cell.origin) if type(p) is Assertions]
            return [each for code in codes for each in statements_in(code) or []]
        if not (cell.saved.is_code and cell.runs):
            return []
        code = cell.saved.text
        statements, reply = statements_in(code), self._replies.get(code)
        if statements is None:
            return [] if reply and reply.is_invalid else [Statement(code, binds_any_name=True)]
        if reply and (reply.went_on or reply.obstacles or reply.missing_modules):
            return [replace(s, always_binds=False, looks_outside=True) for s in statements]
        if reply and reply.error:
            return [*statements[:-1], *(replace(s, always_binds=False) for s in statements[-1:])]
        return statements

    def _changeable_names_in_reach(self, statements: list[Statement]) -> dict[Statement, set[str]]:
        """For each statement, the names whose objects it may change in place."""
        definitions = {name for s in statements if s.is_definition for name in s.binds}
        may_change_data = {
            name for s in statements if s.changes - self._libraries for name in s.binds
        }
        reaches = {s: _reach(s.reads, self._ingredients) for s in statements if not s.is_definition}
        changeable = {
            name for s in statements for name in s.calls_methods_of & s.reads
        } - definitions
        for each in statements:
            changed = each.changes - self._libraries
            if each.is_definition:
                changed &= each.reads | self._ingredients.keys()  # and not its own variables
            changeable |= changed | (_reach(changed, self._ingredients) - definitions)
        for reach in reaches.values():
            if reach & may_change_data & definitions:  # it calls a function that may do so
                changeable |= reach - definitions
        changeable &= self._ingredients.keys()
        return {each: reach & changeable for each, reach in reaches.items()}

    def _needed_statements(
        self, test: CourseCell, names: set[str], cells: list[Cell]
    ) -> list[Statement]:
        """Goes upwards from the test's last copy. An earlier copy counts as one of them."""
        last = max(index for index, cell in enumerate(cells) if cell.origin is test)
        needed, found = set(names), []
        for cell in reversed(cells[:last]):
            if cell.origin is test:
                found.append(Statement(test.text))
            for each in reversed(self._statements[cell]):
                sets_library = each.has_setting or each.changes & self._libraries
                if (
                    needed & (each.binds | self._may_change.get(each, set()))
                    or each.binds_any_name
                    or (sets_library and names & self._libraries & each.reads)
                ):
                    found.append(each)
                    needed -= each.binds if each.always_binds else set()
                    needed |= _reach(each.reads, self._ingredients_in_run)
        return found


def _ingredients(statements: list[Statement]) -> Ingredients:
    ingredients: Ingredients = defaultdict(set)
    for each in statements:
        for name in each.binds:
            ingredients[name] |= each.reads
    return ingredients


def _reach(names: Iterable[str], ingredients: Ingredients) -> set[str]:
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += ingredients.get(name, ())
    return found
