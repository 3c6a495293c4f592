"""Opening JupyterLab with this Python as its kernel, whatever else is installed or activated."""

import os
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from pca_exercises.errors import CourseError

OPTIONS = [
    "--allow-root",  # the only user in many containers
    # The course needs no network, and a beginner needs no offers of updates.
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]


def open_lab(notebook: Path) -> None:
    """Serves the notebook's folder until the learner stops the server."""
    try:
        from ipykernel.kernelspec import write_kernel_spec
        from jupyterlab.labapp import LabApp
    except ImportError as error:
        raise CourseError(
            f"JupyterLab cannot start ({error}). Open {notebook} in your own editor."
        ) from error

    with TemporaryDirectory(prefix="pca-course-") as jupyter_data:
        write_kernel_spec(Path(jupyter_data, "kernels", "python3"))
        _search_first("JUPYTER_PATH", jupyter_data)
        _search_first("PATH", sysconfig.get_path("scripts"))  # `pca-course` in Lab's terminal
        url = f"/lab/tree/{quote(notebook.name)}"
        os.chdir(notebook.parent)
        LabApp.launch_instance(
            [f"--ServerApp.root_dir={Path.cwd()}", f"--LabApp.default_url={url}", *OPTIONS]
        )


def _search_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))
