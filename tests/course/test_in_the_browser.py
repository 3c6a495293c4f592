"""The learner's copies in real JupyterLab, started as a learner starts it."""

import sys

import nbformat
import pytest
from playwright.sync_api import expect

from pca_exercises.cli import main
from pca_exercises.handouts.copies import read_notebook
from tests.handouts.commands import bare_environment
from tests.notebooks import NOTEBOOKS, code_cells, source
from tests.servers import jupyter_server

expect.set_options(timeout=60_000)

ASCENDING = """def fit_pca(rows, k):
    mean, cov = covariance_matrix(rows)
    values, vectors = np.linalg.eigh(cov)
    return {"mean": mean, "components": vectors[:, :k], "eigenvalues": values}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    main(["start", str(folder), "--no-lab"])
    for path in folder.glob("*.ipynb"):
        notebook = read_notebook(path)
        notebook.cells.append(nbformat.v4.new_code_cell("print('the', 'end')"))
        nbformat.write(notebook, path)
    command = [sys.executable, "-m", "pca_exercises", "start", "."]
    with jupyter_server(command, folder, bare_environment()) as url:
        yield url


def open_notebook(page, lab, number):
    address, token = lab.split("?")
    page.set_viewport_size({"width": 1100, "height": 16_000})  # Lab draws only what is in view
    page.goto(f"{address}lab/workspaces/{number}/tree/{NOTEBOOKS[number].name}?reset&{token}")
    # Lab skips cells that are run before it has a kernel, and its toolbar says "idle" even then.
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()


def from_menu(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu-item[data-command='{command}']").click()


def run_all(page):
    from_menu(page, "Run", "runmenu:run-all")
    expect(page.locator(".jp-OutputArea-output", has_text="the end")).to_be_visible()


@pytest.mark.parametrize("number", NOTEBOOKS)
def test_untouched_it_runs_to_the_end_with_every_figure_and_each_explorer_moves(page, lab, number):
    open_notebook(page, lab, number)
    run_all(page)

    cells = code_cells(source(number))
    stored = [x for cell in cells for x in cell.outputs if "image/png" in x.get("data", ())]
    explorers = page.locator(".pca-explorer")
    expect(explorers).to_have_count(sum("_explorer(" in cell.source for cell in cells))
    # A live explorer has no still picture.
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(stored) - explorers.count())
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
    assert errors
    assert all("not started" in text and "\n" not in text.strip() for text in errors)

    for explorer in explorers.all():
        picture = explorer.locator("svg[role=img]")
        before = picture.get_attribute("aria-label")
        handle = explorer.get_by_role("slider").first
        for _ in range(3):
            handle.press("ArrowRight")
        expect(handle).to_have_accessible_name(explorer.locator("label").first.inner_text())
        expect(handle).to_have_css("outline-style", "solid")
        expect(picture).not_to_have_attribute("aria-label", before)
    from_menu(page, "Kernel", "kernelmenu:shutdown")


def test_a_wrong_answer_is_diagnosed_and_the_button_aims_the_axis(page, lab):
    open_notebook(page, lab, "02")
    page.locator(".jp-CodeCell .cm-content", has_text="def fit_pca(rows, k)").fill(ASCENDING)
    run_all(page)

    diagnosis = page.locator(".jp-OutputArea-output", has_text="fit_pca (example): not yet")
    expect(diagnosis).to_contain_text("from the smallest to the largest")
    expect(diagnosis).not_to_contain_text("Traceback")

    explorer = page.locator(".pca-explorer").first
    explorer.get_by_role("button", name="Aim at PCA").click()
    expect(explorer.locator(".widget-readout")).to_have_text("35")
    expect(explorer.locator("svg[role=img]")).to_contain_text("projected variance 3.93")
