"""What fitting yields."""

from typing import Any


class FittedState(dict):
    """A dict that also works by attribute, since learners write both."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the state has no {name!r}, only {', '.join(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
