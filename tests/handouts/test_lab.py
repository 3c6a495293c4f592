import json
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

from pca_exercises.cli import main
from pca_exercises.handouts import course
from tests.handouts.commands import bare_environment


def wait_for_server(runtime, process):
    while not (pages := list(runtime.glob("jpserver-*-open.html"))):
        assert process.poll() is None, "JupyterLab stopped"
        time.sleep(0.1)
    return json.loads(pages[0].with_name(f"jpserver-{process.pid}.json").read_bytes())


def test_lab_opens_the_last_edited_notebook_with_this_python(tmp_path):
    folder, edited = tmp_path / "my work", course.source_notebooks()[1].name
    main(["start", str(folder), "--no-lab"])
    (folder / edited).touch()
    rival = tmp_path / "data" / "kernels" / "python3"
    rival.mkdir(parents=True)
    (rival / "kernel.json").write_text(json.dumps({"argv": ["other"], "display_name": "Other"}))
    (tmp_path / "jupyter_server_config.py").write_text("c.ServerApp.port = 0")
    environment = bare_environment(
        JUPYTER_PATH=tmp_path / "data",
        JUPYTER_DATA_DIR=tmp_path / "data",
        JUPYTER_CONFIG_DIR=tmp_path,
        JUPYTER_RUNTIME_DIR=tmp_path / "runtime",
        BROWSER="true",
    )
    before = set(folder.iterdir())
    command = [sys.executable, "-m", "pca_exercises", "start", "my work"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
        try:
            server = wait_for_server(tmp_path / "runtime", process)
            browser = build_opener(ProxyHandler({}))
            browser.addheaders = [("Authorization", f"token {server['token']}")]
            with browser.open(server["url"]) as page:
                assert f"/lab/tree/{edited}" in page.url
            with browser.open(f"{server['url']}api/kernelspecs") as reply:
                kernel = json.load(reply)["kernelspecs"]["python3"]["spec"]
        finally:
            process.terminate()
    assert kernel["argv"][0] == sys.executable
    assert server["root_dir"] == str(folder)
    assert set(folder.iterdir()) == before
