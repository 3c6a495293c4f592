"""What the tests of tables share."""

import pytest

from pca_exercises.tables import TableError


def summary(table):
    return " ".join(repr(table).split())


def labels(table):
    return {name: values.tolist() for name, values in table.labels.items()}


def refusal(action, *arguments, **options):
    with pytest.raises(TableError) as caught:
        action(*arguments, **options)
    return str(caught.value)
