"""Gives the wheel the dependencies that environment.yml lists, so each is stated once."""

from pathlib import Path
from typing import Any

import yaml
from hatchling.metadata.plugin.interface import MetadataHookInterface


class DependenciesFromEnvironment(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        environment = yaml.safe_load(Path(self.root, "environment.yml").read_bytes())
        python, _pip, *from_conda, from_pip = environment["dependencies"]
        metadata["requires-python"] = python.removeprefix("python")
        metadata["dependencies"] = from_conda + [
            line for line in from_pip["pip"] if not line.startswith("-")
        ]
