"""A real Jupyter server for the length of a test."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def jupyter_server(command, cwd, env):
    """Runs a command that starts a server on a free local port. Yields its URL, with the token."""
    with TemporaryDirectory() as own:
        Path(own, "jupyter_server_config.py").write_text("c.ServerApp.port = 0")
        folders = {
            "JUPYTER_CONFIG_DIR": own,
            "JUPYTER_RUNTIME_DIR": own,
            "IPYTHONDIR": own,
            "BROWSER": "true",  # a program that opens nothing
        }
        with subprocess.Popen(command, cwd=cwd, env={**env, **folders}) as process:
            try:
                while not list(Path(own).glob("jpserver-*-open.html")):
                    assert process.poll() is None, "the server stopped"
                    time.sleep(0.1)
                (description,) = Path(own).glob("jpserver-*.json")
                server = json.loads(description.read_bytes())
                yield f"{server['url']}?token={server['token']}"
            finally:
                process.terminate()
