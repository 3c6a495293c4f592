"""Reads what it can from a state that is known to be wrong, one aspect at a time.

Each question ignores the other aspects, so its answer holds whatever else has gone wrong. Each
`show_` method raises the fault that is the evidence for one aspect.
"""

from functools import cached_property
from typing import Any

import numpy as np

from pca_exercises.checking.comparing import ROUGHLY, Fault, close, shape_complaint
from pca_exercises.checking.exercise import Case
from pca_exercises.lessons.shared.states import truth
from pca_exercises.reference import Array


def values_of(state: Any) -> Array:
    """The eigenvalues, real and flat, also if they came on the diagonal of a matrix."""
    values = np.real(np.asarray(state["eigenvalues"]))
    return (np.diag(values) if values.ndim == 2 and min(values.shape) > 1 else values).ravel()


def vectors_of(state: Any) -> Array:
    vectors = np.real(np.asarray(state["components"]))
    return vectors[:, None] if vectors.ndim == 1 else vectors


def is_among(values: Array, spectrum: Array) -> bool:
    misses = np.abs(values[:, None] - spectrum).min(axis=1)
    return bool((misses <= ROUGHLY * (np.abs(values) + abs(spectrum[0]) / 100)).all())


class AbsoluteEntries:
    """The absolute entries of some vectors: as they are, or after scaling them to length 1."""

    def __init__(self, vectors: Array) -> None:
        scaled = [_unit(vectors), _unit(vectors.T).T]
        is_unit = any(close(form, vectors, ROUGHLY) for form in scaled)
        forms = [vectors] if is_unit else [vectors, *scaled]
        self._forms = np.abs(forms).reshape(len(forms), -1, 1)
        is_rounded = np.array_equal(vectors, vectors.round(6))
        self._tolerance = ROUGHLY if is_rounded else 1e-5

    def are_from(self, vectors: Array) -> bool:
        misses = np.abs(self._forms - np.abs(vectors).ravel()).min(axis=2)
        return bool((misses.max(axis=1) < self._tolerance).any())


def _unit(columns: Array) -> Array:
    return columns / np.linalg.norm(columns, axis=0)


class RoughState:
    def __init__(self, value: Any, case: Case) -> None:
        self.value, self.case, self.k = value, case, int(case.args["k"])
        self.cov, self.spectrum = truth(case)
        self.values, self.vectors = values_of(value), vectors_of(value)

    def _is_near(self, got: Array, expected: Array, tolerance: float = ROUGHLY) -> bool:
        return close(got, expected, tolerance, scale=self.spectrum[0])

    # The eigenvalues

    def is_unsorted(self) -> bool:
        leading = self.spectrum[: len(self.values)]
        return is_among(self.values, self.spectrum) and not self._is_near(self.values, leading)

    def ascends(self) -> bool:
        return self.is_unsorted() and bool((np.diff(self.values) >= 0).all())

    def is_cut_at_k(self) -> bool:
        padded = np.pad(self.spectrum[: self.k], (0, len(self.spectrum) - self.k))
        return self._is_near(self.values, padded) and not self._is_near(padded, self.spectrum)

    def lacks_zeros(self) -> bool:
        missing = self.spectrum[len(self.values) :]
        return len(missing) > 0 and self._is_near(missing, 0 * missing, 1e-9)

    # The components

    @cached_property
    def lies_in_rows(self) -> bool:
        d, (rows, columns) = len(self.cov), self.vectors.shape
        if rows != columns:
            return rows != d and columns == d
        return self._are_eigenvectors(self.vectors.T) and not self._are_eigenvectors(self.vectors)

    @cached_property
    def columns(self) -> Array:
        return self.vectors.T if self.lies_in_rows else self.vectors

    def _variances_along(self, columns: Array) -> Array:
        return (_unit(columns) * (self.cov @ _unit(columns))).sum(axis=0)

    def _are_eigenvectors(self, columns: Array, tolerance: float = ROUGHLY) -> bool:
        if len(columns) != len(self.cov):
            return False
        unit = _unit(columns)
        return self._is_near(self.cov @ unit, unit * self._variances_along(unit), tolerance)

    def _has_variances(self, variances: Array) -> bool:
        count = min(self.columns.shape[1], len(variances))
        return self._is_near(self._variances_along(self.columns)[:count], variances[:count])

    def has_eigenvectors(self) -> bool:
        return self._are_eigenvectors(self.columns)

    def has_leading_vectors(self) -> bool:
        return self.has_eigenvectors() and self._has_variances(self.spectrum)

    def is_paired(self) -> bool:
        return self._has_variances(self.values)

    def is_perpendicular(self) -> bool:
        return close(
            _unit(self.columns).T @ _unit(self.columns), np.eye(self.columns.shape[1]), ROUGHLY
        )

    def has_unit_lengths(self) -> bool:
        return close(self.columns, _unit(self.columns), 0.02)

    def is_skewed(self) -> bool:
        return self._are_eigenvectors(self.columns, 1e-7) and not self.is_perpendicular()

    def repeats_a_vector(self) -> bool:
        cosines = np.abs(_unit(self.columns).T @ _unit(self.columns))
        return len(cosines) > 1 and self.has_eigenvectors() and bool(cosines.min() > 1 - ROUGHLY)

    def has_only_the_first_pair(self) -> bool:
        later_misses = np.abs(self.values[1:, None] - np.append(self.spectrum, 0)).min(axis=1)
        return (
            self._is_near(self.values[0], self.spectrum[0], 1e-5)
            and self._are_eigenvectors(self.columns[:, :1])
            and bool(later_misses.max() > 0.01 * self.spectrum[0])
            and not self.has_eigenvectors()
        )

    def is_rearranged(self) -> bool:
        """Whether the entries are those of the eigenvectors, and the vectors are not."""
        eigenvectors = np.linalg.eigh(self.cov)[1]
        return not self.has_eigenvectors() and AbsoluteEntries(self.vectors).are_from(eigenvectors)

    def differs_in_signs_only(self) -> bool:
        leading = np.linalg.eigh(self.cov)[1][:, ::-1][:, : self.columns.shape[1]]
        return close(np.abs(self.columns), np.abs(leading), ROUGHLY) and not self.has_eigenvectors()

    def is_nearly_right(self) -> bool:
        values = np.sort(self.values)[::-1]
        return (
            self._is_near(values, self.spectrum, 0.05)
            and self._is_near(self._variances_along(self.columns), self.spectrum[: self.k], 0.05)
            and self.has_unit_lengths()
        )

    def has_exact_values(self) -> bool:
        return close(self.values, self.spectrum, self.case.tolerance)

    # The evidence

    def show_count(self) -> None:
        got = np.real(np.asarray(self.value["eigenvalues"]))
        raise Fault(f"`eigenvalues` should be all {len(self.cov)} of them.", got, self.spectrum)

    def show_order(self) -> None:
        what = "`eigenvalues` should run from the largest to the smallest."
        raise Fault(what, self.values, self.spectrum)

    def show_shape(self) -> None:
        shape = (len(self.cov), self.k)
        if self.vectors.shape != shape or self.lies_in_rows:
            raise Fault(shape_complaint("`components`", self.vectors, shape), self.vectors)

    def show_directions(self) -> None:
        unit = _unit(self.columns)
        raise Fault(
            "Each component v should be an eigenvector: C @ v should be a multiple of v.",
            unit,
            self.cov @ unit,
            headings=("your v, as columns", "C @ v"),
        )

    def show_variances(self) -> None:
        raise Fault(
            "The variance along each component should be the eigenvalue in the same place.",
            self._variances_along(self.columns),
            self.spectrum[: self.columns.shape[1]],
            headings=("along yours", "eigenvalues"),
        )

    def show_lengths(self) -> None:
        lengths = np.linalg.norm(self.columns, axis=0)
        what = "Each component should have length 1."
        raise Fault(what, lengths, np.ones(len(lengths)), headings=("your lengths", "expected"))

    def show_angles(self) -> None:
        products = self.columns.T @ self.columns
        what = "The dot products of the components, V.T @ V, should be I."
        raise Fault(what, products, np.eye(len(products)), headings=("your V.T @ V", "I"))

    def show_accuracy(self) -> None:
        if not self.has_exact_values():
            raise Fault("These should be the eigenvalues of C.", self.values, self.spectrum)
