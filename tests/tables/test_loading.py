import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pca_exercises import load_table
from pca_exercises.datasets import wine
from pca_exercises.reference import (
    explained_variance_ratio,
    fit_pca,
    fit_scaler,
    projecteer,
    standardize,
)
from pca_exercises.tables import penguins_path, textfile
from tests.tables.reading import refusal, summary


def test_the_penguins():
    assert "2 of 344 rows, on lines 5, 273" in refusal(load_table, penguins_path())
    table = load_table(penguins_path(), missing="drop")
    assert (table.rows.shape, table.rows.dtype) == ((342, 5), np.float64)
    assert summary(table) == (
        "penguins.csv: 342 rows (separated by commas) "
        "Features (5): bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, year "
        "Labels (3): species, island, sex "
        "Dropped 2 rows with missing values: lines 5, 273. "
        "Check these features: year looks like years. "
        "If they are not measurements, pass exclude=['year']."
    )


def assert_agrees_with_scikit_learn(table, clean):
    n, d = table.rows.shape
    scaled = standardize(table.rows, fit_scaler(table.rows))
    state = fit_pca(scaled, d)
    pipeline = make_pipeline(StandardScaler(), PCA(svd_solver="full"))
    # StandardScaler's variances divide by n, and the course's by n - 1.
    scores = pipeline.fit_transform(clean) * np.sqrt((n - 1) / n)
    pca = pipeline[-1]
    signs = np.sign((state["components"] * pca.components_.T).sum(axis=0))
    for ours, theirs in [
        (state["components"] * signs, pca.components_.T),
        (projecteer(scaled, state) * signs, scores),
        (explained_variance_ratio(state["eigenvalues"]), pca.explained_variance_ratio_),
    ]:
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


@pytest.mark.parametrize("missing", ["drop", "mean"])
def test_pca_of_the_penguins_agrees_with_scikit_learn(missing):
    table = load_table(penguins_path(), exclude=["year"], missing=missing)
    clean = pd.read_csv(penguins_path())[table.features]
    clean = clean.dropna() if missing == "drop" else clean.fillna(clean.mean())
    assert_agrees_with_scikit_learn(table, clean)


def test_pca_of_a_european_file_agrees_with_scikit_learn(load):
    frame = pd.DataFrame(wine().rows, columns=wine().features)
    table = load(("Wines\n\n" + frame.to_csv(sep=";", decimal=",")).encode("utf-16"))
    assert_agrees_with_scikit_learn(table, frame)


def test_paths_as_they_are_pasted(tmp_path):
    (tmp_path / "data.csv").write_bytes(b"a,b\n1,2\n3,4\n")
    assert load_table(f'"{tmp_path / "data.csv"}" ').features == ["a", "b"]
    assert "Did you mean 'data.csv'?" in refusal(load_table, tmp_path / "data")
    assert "folder" in refusal(load_table, tmp_path)
    assert "Put r before it" in refusal(load_table, "C:\new\table.csv")
    assert "not a DataFrame" in refusal(load_table, pd.DataFrame())


@pytest.mark.parametrize(
    "options",
    [{"missing": "zero"}, {"decimal": ";"}, {"sep": "tab"}, {"header": 0}, {"skip": ["x"]}],
)
def test_a_wrong_argument_is_named(load, options):
    assert refusal(load, "a,b\n1,2\n", **options).startswith(*options)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("a,b\n", "no rows"), ("a,b\nx,y\n", "No column of numbers")]
)
def test_files_without_numbers(load, text, cause):
    assert cause in refusal(load, text)


def test_a_file_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(textfile, "MAX_BYTES", 10)
    assert "Save a sample" in refusal(load, "a,b\n1,2\n3,4\n")


def test_ipython_shows_the_message_alone_and_the_import_is_light():
    script = (
        "import sys, IPython; from pca_exercises import load_table, tables;"
        "tables.penguins_path(); assert not {'pandas', 'bs4', 'openpyxl'} & set(sys.modules);"
        "IPython.InteractiveShell().run_cell('import pca_exercises as p; p.load_table(\"absent\")')"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert shown.decode().strip() == "There is no file absent. Put it beside the notebook."


def test_a_constant_feature_is_kept_and_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("x,dose\n1.5,0.1\n2.5,0.1\n1.5,0.1\n")
    table = load_table(tmp_path / "a.csv")
    assert table.features == ["x", "dose"]
    assert table.notes == ("The same in every row, and so of no use to PCA: dose.",)
