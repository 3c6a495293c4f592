"""Running the real commands as a user would whose environment is not activated."""

import os
import subprocess
import sys


def bare_environment(**extra):
    return {**os.environ, "PATH": os.defpath, **{key: str(value) for key, value in extra.items()}}


def run_python(*arguments, cwd, **environment):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(
        command, cwd=cwd, env=bare_environment(**environment), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def nbgrader(*arguments, cwd):
    return run_python("-m", "nbgrader", *arguments, cwd=cwd)


def snapshot(folder):
    """The content of every file under `folder`, but for the lock."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
