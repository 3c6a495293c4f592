"""Names the mistake behind an error, from its message and from the shapes that met in it."""

import re
from collections.abc import Sequence

import numpy as np

from pca_exercises.checking.calling import Raised
from pca_exercises.checking.exercise import Case, Mistake
from pca_exercises.checking.operands import Operands

Crash = tuple[Raised, Case]

CARET_NOT_POWER = Mistake(
    "caret_not_power", "You write `^`, which is not a power in Python.", "Write `**`."
)
UNDEFINED_NAME = Mistake(
    "undefined_name",
    "Your function uses a name that has no value.",
    "Check its spelling, give it a value inside your function (sizes come from `.shape`), or run "
    "the cell that defines it. A value that is set under an `if` is missing when the test fails.",
)

SOLVER_NOT_UNPACKED = Mistake(
    "tuple_not_unpacked",
    "You use all the results of a function of np.linalg, where one of them is needed.",
    "Unpack them first. qr gives Q and R, eigh gives values and vectors, svd gives U, the "
    "singular values and Vt, and slogdet gives a sign and a logarithm.",
)

# Each of these errors is a mistake in itself, whatever the rest of the function does.
_PLAIN_ERRORS = {
    r"^NameError": UNDEFINED_NAME,
    r"module '[\w.]+' has no attribute|was removed in the NumPy": Mistake(
        "no_such_function",
        "You use a name that this library does not have, or no longer has.",
        "Check its spelling: eigh, svd and norm are in np.linalg. Old tutorials use mat and float "
        "from NumPy. Today, write np.asarray(x, dtype=float), and `@` for products.",
    ),
    r"must be square|expected square matrix": Mistake(
        "not_square",
        "You ask for the eigenvalues or the inverse of a matrix that is not square.",
        "eig and eigh need the covariance matrix, and not the table. Components need no inverse: "
        "their transpose leads back.",
    ),
    r"bitwise_xor|for \^": CARET_NOT_POWER,
    r"'NoneType'": Mistake(
        "none_used",
        "You go on with None, where a value is needed.",
        "`x.sort()` and `x.append(...)` change x and give None, and so does a function without "
        "`return`. np.sort(x) gives the sorted values.",
    ),
    r"'(builtin_function_or_method|method|function)'": Mistake(
        "function_not_called",
        "You use a function as if it were its result.",
        "Call it with round brackets, as in `x.mean(axis=0)`.",
    ),
    r"object is not callable": Mistake(
        "value_called",
        "You put round brackets after something that is not a function.",
        "`.shape` and `.T` take none, an index takes square ones, and a product needs `*`. A "
        "variable called `sum`, `min` or `len` hides the function of that name.",
    ),
    r"(interpreted as an integer|converted to a scalar index)(?s:.*)np\.(max|min)\(": Mistake(
        "value_as_axis",
        "You give two values to np.max or np.min, which take the second for an axis.",
        "For the larger of two numbers, write max(a, b) or np.maximum(a, b).",
    ),
    r"as a data type": Mistake(
        "shape_not_a_tuple",
        "You give NumPy a second size or list where it expects a type.",
        "A shape is one argument, with brackets of its own: np.zeros((n, d)).",
    ),
    r"values to unpack|cannot unpack": Mistake(
        "wrong_count_unpacked",
        "You unpack into more names, or fewer, than there are values.",
        "eig and eigh return two values, and svd returns three. Unpacking a dict gives its keys.",
    ),
    r"as a \Wsequence|(?<!attribute )"
    r"'(zip|map|filter|reversed|enumerate|generator|\w+iterator|dict_\w+)'": Mistake(
        "iterator_not_list",
        "You use an iterator, such as the result of `zip` or `map`, as if it were a list.",
        "An iterator has no index and no length. Go through it with a `for` loop, or take its "
        "next item with `next`. If it is small, `list(...)` makes a list of it.",
    ),
    r"^RecursionError": Mistake(
        "endless_recursion",
        "A function calls itself without end.",
        "An inner function looks a name up only when it is called, so after `f = lambda x: f(x)` "
        "the new f calls itself. Bind the old values as defaults: `lambda x, f=f: f(x)`.",
    ),
    r"^KeyError": Mistake(
        "no_such_key",
        "You ask for a key that is not there.",
        'A state has the keys "mean", "components" and "eigenvalues".',
    ),
    r"SimpleNamespace' object": Mistake(
        "no_such_attribute",
        "You read the model in a way that it does not offer.",
        "Read an attribute with a dot. What was fitted ends in an underscore: `model.mean_`.",
    ),
    r"tuple indices must|'tuple' object|'tuple' and|and 'tuple'": Mistake(
        "tuple_not_unpacked",
        "You use a whole tuple where one of its items is needed.",
        "Unpack it first: `first, second = ...`. A shape is a tuple too: `n, d = x.shape`.",
    ),
    r"(QR|SVD|Eigh?|Slogdet)Result": SOLVER_NOT_UNPACKED,
    r"Input must be 1- or 2-d(?s:.*)diag\(": Mistake(
        "diagonal_of_one_number",
        "You give np.diag something that is neither a flat array nor a matrix.",
        "For the same number x at every place of the diagonal, write `x * np.eye(d)`.",
    ),
    r"ndarray' object has no attribute": Mistake(
        "not_an_array_method",
        "You use a method that a NumPy array does not have.",
        "Lists and DataFrames have other methods than arrays. Look for a NumPy function that "
        "takes the array as its argument.",
    ),
}

NOTHING_FOUND = Mistake(
    "nothing_found",
    "You look for the first entry that passes a test, and no entry passes it.",
    "Print the values that you compare.",
)
SHAPES_DO_NOT_FIT = Mistake(
    "shapes_do_not_fit",
    "You combine two arrays whose shapes do not fit.",
    "Print both `.shape`s. For `@`, the last size on its left must equal the first on its right. "
    "`+`, `-`, `*` and `/` line the shapes up from the right, where the sizes must agree.",
)
NOT_FINITE = Mistake(
    "not_finite",
    "The matrix that you decompose holds nan or infinity.",
    "Look for a division by 0, such as by the standard deviation of a constant column.",
)
GAPS_NOT_FILLED = Mistake(
    "gaps_not_filled",
    "You fit or decompose a table that still holds NaN.",
    "Fill the gaps first, and go on with the filled table. The plain mean of a column with a gap "
    "is NaN too, so use np.nanmean.",
)
REFUSES_VALID_INPUT = Mistake(
    "refuses_valid_input",
    "Your own test of the input refuses input that is valid.",
    "Compare the condition of your test with the rules in the exercise's text. Try it by hand on "
    "the smallest and the largest value that they allow.",
)

# These may follow from an earlier slip, which is then the better one to name.
_LATE_ERRORS = {
    r"^UnboundLocalError": UNDEFINED_NAME,
    r"^AssertionError|\n(if .*: )?raise .*$": REFUSES_VALID_INPUT,
    r"could not be broadcast.*\(2,\)(?s:.*)slogdet\(\w+\)(?!\[|\.)": SOLVER_NOT_UNPACKED,
    r"matmul: Input operand \d does not have enough dimensions": Mistake(
        "matrix_product_with_a_number",
        "You use `@` with a single number.",
        "Multiply by a number with `*`. If you expected an array there, print its `.shape`.",
    ),
    r"solve1?: Input operand 1 has a mismatch": Mistake(
        "not_transposed",
        "The second argument of np.linalg.solve does not have as many rows as the first.",
        "It solves for each column. For each row of a table, write np.linalg.solve(A, table.T).T.",
    ),
    r"boolean index did not match": Mistake(
        "mask_of_wrong_length",
        "You index an axis with a mask that has another length than that axis.",
        "Print both `.shape`s. M[a][b] picks rows twice. For rows and columns, write M[a][:, b].",
    ),
    r"boolean array indexing assignment": Mistake(
        "mask_of_wrong_length",
        "You store values through a mask, and the mask picks another number of places.",
        "np.where(mask, values, table) takes each value from the place where it is needed.",
    ),
    r"matmul: |not aligned|could not (be )?broadcast|shape mismatch": SHAPES_DO_NOT_FIT,
    r"truth value of an array(?s:.*)\bsort(ed)?\(": Mistake(
        "pairs_sorted",
        "You sort pairs that hold arrays, which fails when two eigenvalues are equal.",
        "Sort by the eigenvalue alone: use np.argsort, or `key=lambda pair: pair[0]`.",
    ),
    r"truth value of an? ": Mistake(
        "array_as_one_value",
        "You give a whole array to `if`, `and`, `or`, `min` or `max`, which need single values.",
        "Reduce it with `.all()`, `.any()` or `.max()`, or choose entry by entry with np.where.",
    ),
    r"too many indices for array|^AxisError|requires an array of at least two": Mistake(
        "axis_missing",
        "You ask for an axis that the array does not have.",
        "Print its `.shape`: one row is flat, and has only axis 0. If it comes from a solver, "
        "check the order: eig and eigh return the values first and the vectors second, and svd "
        "returns U, the singular values and Vt.",
    ),
    r"invalid index to scalar|'(numpy.)?(float|int)\d*' (object is not|has no len)": Mistake(
        "axis_missing",
        "You index or loop over a single number, as if it were an array.",
        "Print it. A loop over a table gives rows, and a loop over a row gives single numbers.",
    ),
    r"1-dimensional array given": Mistake(
        "axis_missing",
        "You give a flat array to a function of np.linalg that needs a matrix.",
        "Print its `.shape`. With two masks, M[a, b] picks single entries. A block is M[a][:, b].",
    ),
    r"converted to a scalar index": Mistake(
        "array_as_one_value",
        "You use a whole array where a single integer is needed, such as at the end of a slice.",
        "To pick columns by their positions, write `x[:, positions]`, with the comma.",
    ),
    r"out of bounds for axis \d+ with size 0|^StopIteration": NOTHING_FOUND,
    r"out of bounds for axis|index out of range|indices are not valid": Mistake(
        "index_too_large",
        "You ask for a position beyond the end of an array.",
        "Positions run from 0 to the size minus 1. Check that each index runs over the size of "
        "its own axis. Sizes vary from case to case: a typed position need not exist, and neither "
        "need [j, i] where [i, j] does.",
    ),
    r"'list' object has no attribute|list indices must|'list' and|of type 'list'|for .*: 'list'": (
        Mistake(
            "list_not_array",
            "You use a plain list as if it were an array.",
            "np.asarray(x, dtype=float) makes an array of a plain list.",
        )
    ),
    r"'str' object has no attribute": Mistake(
        "no_such_attribute",
        "You compute with a piece of text, where an array is needed.",
        'Unpacking a dict gives its keys. Read a state by key, as in `state["mean"]`.',
    ),
    r"object has no attribute": Mistake(
        "no_such_attribute",
        "You ask an object for a method or an attribute that it does not have.",
        "Print its `type`. A state is a dict of arrays: it has none of scikit-learn's methods.",
    ),
    r"math domain error|expected a (number in range|nonnegative input)": Mistake(
        "outside_the_domain",
        "You give a function of `math` a number that lies outside its range.",
        "Rounding can push a cosine past 1, or a variance below 0. Limit it first, with np.clip.",
    ),
    r"inhomogeneous shape": Mistake(
        "tuple_not_unpacked",
        "You use several arrays of different shapes as if they were one.",
        "If a function returns a tuple, unpack it first: `first, second = ...`.",
    ),
    r"Cannot cast array data from dtype\('<U|dtype\('<U\d+'\)|convert string": Mistake(
        "names_as_numbers",
        "You compute with values that may be names, and not numbers.",
        "Only compare them, with `==`.",
    ),
    r"cannot reshape array": Mistake(
        "wrong_size_assumed",
        "You reshape an array to a size that it does not have.",
        "Take every size from `.shape`. To swap rows and columns, use `.T`.",
    ),
    r"(length-1|size-1|0-dimensional) arrays can be converted|element with a sequence": Mistake(
        "array_as_one_value",
        "You use a whole array where a single number is needed.",
        "Add it up first if a total is meant. The functions of `math` take one number, and those "
        "of NumPy take arrays.",
    ),
    r"unexpected keyword|positional argument|takes no keyword": Mistake(
        "wrong_call",
        "You call a function with arguments that it does not take.",
        "Compare the call with its definition. Python's own `sum`, `min` and `max` have no `axis`.",
    ),
    r"Cannot cast ufunc": Mistake(
        "integers_in_place",
        "You change an array of integers in place, and it cannot take fractions.",
        "Start from the copy that np.array(x, dtype=float) makes.",
    ),
    r"must be integers|must be of integer|only integers, slices|interpreted as an integer": Mistake(
        "index_not_an_integer",
        "You use something that is not an integer as a position or a size.",
        "Print that value. np.argsort and np.argmax give positions, and np.sort and np.max give "
        "values. `/` always gives a float.",
    ),
    r"must not contain infs or NaNs|did not converge": NOT_FINITE,
}

WRONG_ARGUMENTS = Mistake(
    "wrong_arguments",
    "You call another function of the course with arguments that it cannot work with.",
    "Compare your call with that function's parameters: their order, and the shape of each.",
)


def _wrong_arguments(diagnosis: str, advice: str) -> Mistake:
    return Mistake(WRONG_ARGUMENTS.id, diagnosis, advice)


# By the name of the function that was called, and its error.
_WRONG_ARGUMENTS = {
    r"^fit_pca\w* ValueError: .*\bk\b": _wrong_arguments(
        "You ask `fit_pca` for a number of components that is not an integer from 1 to d.",
        "Print the k that you pass. With 0 components nothing is fitted: only the mean is left.",
    ),
    r"^(fit_\w+|covariance_matrix) ValueError: .*shape": _wrong_arguments(
        "You fit on something that is not a table of at least two rows.",
        "Print the `.shape` of what you pass. It should be (n, d).",
    ),
    r"^reconstrueer ValueError: (matmul|shapes)": _wrong_arguments(
        "You give `reconstrueer` something other than scores, which have k columns.",
        "Rows must go through `projecteer` first, with the same state.",
    ),
    r"^(projecteer|standardize) ValueError: operands": _wrong_arguments(
        "You pass on rows that have other columns than those that were used for fitting.",
        "Print their `.shape`. They need all d features, with one point in each row.",
    ),
}
ROWS_FOR_FEATURES = Mistake(
    "gram_matrix",
    "Your vectors have an entry for each of the n rows, and need one for each of the d features.",
    "np.cov takes rows for features unless you give it rowvar=False, and X @ X.T is (n, n). After "
    "an SVD of the table, the components are in Vt, and not in U.",
)
NOT_TRANSPOSED = Mistake(
    "not_transposed",
    "One of two arrays that you combine has its rows and columns the wrong way round.",
    "Add or remove a `.T`. For `@`, the sizes in the middle must agree: (n, d) @ (d, k). If the "
    "array is a slice, check that you took columns, with `[:, :k]`, and not rows.",
)
FACTORS_SWAPPED = Mistake(
    "factors_swapped",
    "The two factors of your matrix product are in the wrong order.",
    "Swap them, so that the sizes in the middle agree: (n, d) @ (d, k).",
)
ENTRYWISE_PRODUCT = Mistake(
    "entrywise_product",
    "You multiply two tables with `*`, which works entry by entry.",
    "A matrix product is `@`. The last size on its left must equal the first on its right.",
)
ONE_FOR_EACH_ROW = Mistake(
    "one_for_each_row",
    "You combine a table with one number for each row, where NumPy needs one for each column.",
    "If the numbers are means or spreads, take them with axis=0. If they are right, see whether "
    "the table is transposed. `x[:, None]` applies one number to each row.",
)
ROWS_NOT_PAIRED = Mistake(
    "rows_not_paired",
    "You combine two tables row by row, and they have different numbers of rows.",
    "To pair every row of one with every row of the other, loop over one of them, or give it a "
    "new axis with `x[:, None]`.",
)
DIFFERENT_COLUMNS = Mistake(
    "different_columns",
    "You combine two arrays entry by entry, and they have different numbers of columns.",
    "Rows and their mean have d columns, and scores have k. Turn one kind into the other before "
    "you add or subtract them.",
)


def plain_error(raised: Raised) -> Mistake | None:
    return None if raised.helper else _look_up(raised, _PLAIN_ERRORS)


def speaks_for_itself(raised: Raised) -> bool:
    """Whether the mistake is on the line of the error, so that nothing is left to look for."""
    return bool(plain_error(raised)) or "truth value of" in raised.message


def is_about_sizes(raised: Raised) -> bool:
    """Whether a slip with an axis or a slice can be behind this error."""
    return "IndexError" in raised.kinds or _look_up(raised, _LATE_ERRORS) is SHAPES_DO_NOT_FIT


def cause_of(crashes: Sequence[Crash]) -> Mistake | None:
    """Of the first. Sizes can agree by chance, so all that stop on its line must fit."""
    first, first_case = crashes[0]
    if _stops_at_gaps(first, first_case):
        return GAPS_NOT_FILLED
    if first.helper:
        text = f"{first.helper} {first.kinds[0]}: {first.message}"
        return _first_match(text, _WRONG_ARGUMENTS) or WRONG_ARGUMENTS
    found = _look_up(first, _PLAIN_ERRORS | _LATE_ERRORS)
    if found is not SHAPES_DO_NOT_FIT or not first.operands:
        return found
    alike = [(r.operands, case) for r, case in crashes if r.operands and r.line == first.line]
    if any(_takes_rows_for_features(*each) for each in alike):
        return ROWS_FOR_FEATURES
    fitting = [_misfits(operands) for operands, _ in alike]
    return next((each for each in fitting[0] if all(each in others for others in fitting)), found)


def _stops_at_gaps(raised: Raised, case: Case) -> bool:
    rows = case.args.get("rows")
    has_gaps = isinstance(rows, np.ndarray) and rows.dtype.kind == "f" and np.isnan(rows).any()
    is_refused = raised.helper == "fit_pca" and "ValueError" in raised.kinds
    return bool(has_gaps) and (is_refused or _look_up(raised, _LATE_ERRORS) is NOT_FINITE)


def _look_up(raised: Raised, table: dict[str, Mistake]) -> Mistake | None:
    return _first_match(f"{raised.kinds[0]}: {raised.message}\n{raised.line}", table)


def _first_match(text: str, table: dict[str, Mistake]) -> Mistake | None:
    return next((mistake for pattern, mistake in table.items() if re.search(pattern, text)), None)


def _takes_rows_for_features(operands: Operands, case: Case) -> bool:
    """Whether the table's d features meet the n entries of something that is not the table."""
    table = case.args.get("rows")
    if operands.operator != "@" or not isinstance(table, np.ndarray) or "state" in case.args:
        return False
    sides = (operands.left, operands.right[::-1])  # each ends in the size that meets the other
    return any(
        one == table.shape and other[-1] == len(table) and other[::-1] != table.shape
        for one, other in (sides, sides[::-1])
    )


def _misfits(operands: Operands) -> list[Mistake]:
    """The slips that can give these shapes, the likeliest first."""
    left, right = operands.left, operands.right
    share_a_side = left[0] == right[0] or left[-1] == right[-1]
    if operands.operator == "@":
        tests = {NOT_TRANSPOSED: share_a_side, FACTORS_SWAPPED: right[-1] == left[0]}
    else:
        are_tables = len(left) == len(right) == 2
        share_a_size = bool(set(left) & set(right))
        has_a_column = are_tables and 1 in (left[1], right[1])
        tests = {
            NOT_TRANSPOSED: has_a_column and share_a_size,
            ENTRYWISE_PRODUCT: operands.operator == "*" and are_tables and share_a_size,
            ONE_FOR_EACH_ROW: len(left) != len(right) and left[0] == right[0],
            ROWS_NOT_PAIRED: are_tables and left[1] == right[1],
            DIFFERENT_COLUMNS: not operands.operator and are_tables and left[0] == right[0],
        }
        tests[NOT_TRANSPOSED] |= operands.operator != "*" and left == right[::-1]
    return [mistake for mistake, fits in tests.items() if fits]
