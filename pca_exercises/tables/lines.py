"""Where the lines of a text file end and how many separators they hold, at NumPy's speed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

BLOCK_BYTES = 1 << 20

Opener = Callable[[], BinaryIO]
Found = TypeVar("Found")


class Lines(NamedTuple):
    """One entry for each line."""

    lengths: np.ndarray
    separators: np.ndarray
    is_plain: np.ndarray  # it has no quote, and does not start as an empty line may


def in_each_block(opener: Opener, look: Callable[[bytes], Found]) -> list[Found]:
    """Looks at whole lines, some thousands at a time, on every core."""
    cuts = [0]
    with opener() as stream:
        size = stream.seek(0, os.SEEK_END)
        while cuts[-1] < size:
            stream.seek(cuts[-1] + BLOCK_BYTES)
            stream.readline()
            cuts.append(min(stream.tell(), size))

    def look_between(start: int, stop: int) -> Found:
        with opener() as stream:
            stream.seek(start)
            return look(stream.read(stop - start))

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(look_between, cuts, cuts[1:]))


def survey(opener: Opener, sep: bytes, blank: bytes) -> Lines:
    starts_blank = np.isin(np.arange(256), list(blank))

    def lines_of(block: bytes) -> Lines:
        codes = np.frombuffer(block, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
        separators = np.add.reduceat((codes == ord(sep)).view(np.uint8), starts, dtype=np.uint32)
        is_plain = ~starts_blank[codes[starts]]
        if b'"' in block:
            is_plain &= ~np.logical_or.reduceat(codes == ord('"'), starts)
        return Lines(np.diff(starts, append=len(block)), separators, is_plain)

    none = Lines(np.empty(0, int), np.empty(0, int), np.empty(0, bool))
    return Lines(*map(np.concatenate, zip(none, *in_each_block(opener, lines_of), strict=True)))
