"""Mistakes that several exercises share. Each says what was done, so it holds beside others."""

from pca_exercises.checking.exercise import Mistake

WRONG_AXIS = Mistake(
    "wrong_axis",
    "Your means are taken within each row, and they should be taken down each column.",
    "axis=0 runs down the rows, and leaves one mean for each feature.",
)
GLOBAL_MEAN = Mistake(
    "global_mean",
    "You use one mean of all the entries in place of the mean of each column.",
    "Without `axis`, a mean runs over the whole table. Give it axis=0.",
)
SUM_NOT_MEAN = Mistake(
    "sum_not_mean",
    "You take the total of each column in place of its mean.",
    "Divide by the number of rows, or use `mean` in place of `sum`.",
)
NOT_CENTRED = Mistake(
    "not_centred",
    "Your result comes from uncentred rows, so it measures distance from the origin, not spread.",
    "Subtract each column's mean first, and go on with the centred rows.",
)
SUBTRACTED_BACKWARDS = Mistake(
    "subtracted_backwards",
    "Every sign is reversed: you take the mean minus the value.",
    "A deviation is the value minus the mean.",
)
CORRELATION_NOT_COVARIANCE = Mistake(
    "correlation_not_covariance",
    "You scale the columns to variance 1, which gives correlations in place of covariances.",
    "Only centre the columns. Dividing by the standard deviation is a choice that 07 covers.",
)
GRAM_MATRIX = Mistake(
    "gram_matrix",
    "Your matrix is (n, n), as if it compared the rows. It should compare the d features.",
    "Follow the shapes: X @ X.T is (n, n) and X.T @ X is (d, d). np.cov takes rows for "
    "features unless you give it rowvar=False.",
)
DIVIDES_BY_N = Mistake(
    "divides_by_n",
    "For a variance you divide by n, and this course divides by n - 1.",
    "Divide by n - 1. np.var, np.std and np.mean divide by n; the first two take ddof=1.",
)
NO_DIVISOR = Mistake(
    "no_divisor",
    "Your result comes from sums of squares and products that are not divided by n - 1.",
    "A variance is an average. Divide by n - 1, where n is the number of rows.",
)
DIVIDES_BY_D = Mistake(
    "divides_by_d",
    "Your divisor comes from the number of features, and not from the number of rows.",
    "A variance averages over the rows: divide by n - 1, where n is the number of rows.",
)
SINGULAR_VALUES_NOT_SQUARED = Mistake(
    "singular_values_not_squared",
    "Your eigenvalues grow like lengths, and not like their squares, so they are not variances.",
    "A singular value σ of the centred table gives the eigenvalue σ² / (n - 1). An eigenvalue "
    "of C is a variance as it is, so take no square root.",
)
VECTORS_NOT_REORDERED = Mistake(
    "vectors_not_reordered",
    "Your eigenvalues descend, but the eigenvectors did not move with them.",
    "Column j belongs to eigenvalue j. Apply one order to both.",
)
ROOT_TAKEN = Mistake(
    "root_taken",
    "This is the distance, and the question asks for its square.",
    "Add up the squared differences, and take no root.",
)
POSITION_NOT_COUNT = Mistake(
    "position_not_count",
    "Your k is a position, which counts from 0, and k counts from 1.",
    "The entry at position 0 belongs to k = 1. Add 1.",
)
GOAL_MUST_BE_EXCEEDED = Mistake(
    "goal_must_be_exceeded",
    "Your function does not accept a value that is exactly as large as it needs to be.",
    '"At least" includes equality: compare with >=.',
)
FEATURES_LEFT_OUT = Mistake(
    "features_left_out",
    "You use only the first one or two coordinates.",
    "There can be any number of coordinates, and all of them count.",
)
RECENTRES = Mistake(
    "recentres_new_data",
    "You use the mean of the rows that are passed in, and not the mean that the state has stored.",
    'The state is fitted once and then fixed. Use state["mean"] and state["components"] for all '
    "rows, new ones too: a single row minus its own mean would always be 0.",
)
