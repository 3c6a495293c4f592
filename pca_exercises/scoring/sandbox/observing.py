"""What the learner's code prints, draws and raises, and what stands in its way."""

import base64
import errno
import io
import re
import sys
import traceback
from collections.abc import Sequence
from typing import Any

from IPython.core.displaypub import DisplayPublisher

from pca_exercises.scoring import limits
from pca_exercises.scoring.sandbox.messages import Obstacle, Reply, capped

CELL_FILES = "<cell ", "<ipython-input-"
QUOTED_MODULE = re.compile(r"'(\w+)")
ERROR_NUMBER = re.compile(r"\[Errno (\d+)\]")
OBSTACLES: dict[str | int, Obstacle] = {  # by an error's class or its number
    "SystemExit": Obstacle.EXIT,
    "FileNotFoundError": Obstacle.MISSING_FILE,
    **dict.fromkeys(["PermissionError", "gaierror", "URLError", errno.EPERM], Obstacle.FORBIDDEN),
    **dict.fromkeys(["MemoryError", errno.ENOMEM, errno.EFBIG, errno.EMFILE], Obstacle.LIMIT),
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT], Obstacle.FULL_DISK),
}
STARTS_A_PROGRAM = {"os.system", "os.fork", "os.posix_spawn", "os.exec", "subprocess.Popen"}


class Observer(io.TextIOBase):
    """Fills in the reply to the request at hand. It is also the stream that cells print to."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.reply = Reply()

    def take_reply(self, token: str) -> Reply:
        reply, self.reply = self.reply, Reply()
        reply.token, reply.printed = token, capped(reply.printed)
        reply.obstacles = list(set(reply.obstacles))
        return reply

    def write(self, text: str) -> int:
        if len(self.reply.printed) <= limits.OUTPUT_CHARACTERS:
            self.reply.printed += text[: limits.OUTPUT_CHARACTERS + 1]
        return len(text)

    def meet(self, obstacle: Obstacle) -> None:
        self.reply.obstacles.append(obstacle)

    def note(self, kinds: Sequence[str], message: str) -> None:
        """`kinds` are the names of an error's class and of those that it derives from."""
        signs: list[str | int] = [*kinds, *map(int, ERROR_NUMBER.findall(message))]
        self.reply.obstacles += [OBSTACLES[sign] for sign in signs if sign in OBSTACLES]
        if "ModuleNotFoundError" in kinds:
            self.reply.missing_modules += QUOTED_MODULE.findall(message)[:1]

    def note_error(self, error: BaseException) -> None:
        for each in filter(None, [error, error.__context__]):
            self.note([kind.__name__ for kind in type(each).__mro__], error_text(each))

    def note_event(self, event: str, arguments: object) -> None:
        """An audit hook: `os.system` fails without an error, and other errors may be caught."""
        if event in STARTS_A_PROGRAM:
            self.meet(Obstacle.SHELL)


class PictureKeeper(DisplayPublisher):
    """Keeps the pictures that a cell displays or leaves open, and prints all else."""

    pictures: tuple[bytes | str, ...] = ()

    def publish(self, data: dict[str, Any], *arguments: Any, **options: Any) -> None:
        if not (png := data.get("image/png")):
            super().publish(data, *arguments, **options)
        elif len(self.pictures) < limits.FIGURES_PER_CELL:
            self.pictures += (png,)

    def figures(self) -> list[str]:
        from matplotlib import pyplot

        pictures = list(self.pictures)
        for number in pyplot.get_fignums()[: limits.FIGURES_PER_CELL]:
            pyplot.figure(number).savefig(file := io.BytesIO(), format="png")
            pictures.append(file.getvalue())
        return [png if isinstance(png, str) else base64.b64encode(png).decode() for png in pictures]

    def forget(self) -> None:
        self.pictures = ()
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and pyplot.get_fignums():
            pyplot.close("all")


def error_text(error: BaseException) -> str:
    """The error, and then the lines of the notebook that led to it."""
    summary = "".join(traceback.format_exception_only(error)).strip().splitlines()
    if isinstance(error, SyntaxError):
        return capped("\n".join([summary[-1], *summary[1:-1]]))
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"    {frame.line}" for frame in frames if frame.filename.startswith(CELL_FILES)]
    return capped("\n".join([*summary, *list(dict.fromkeys(lines))[-3:]]))
