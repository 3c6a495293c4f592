"""Where the lines of a text file end and how many separators they hold, at NumPy's speed."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

BLOCK_BYTES = 1 << 20

Opener = Callable[[], BinaryIO]
Found = TypeVar("Found")


class Lines(NamedTuple):
    """One entry for each line."""

    lengths: np.ndarray
    separators: np.ndarray  # outside quotes
    is_plain: np.ndarray  # it is not empty, and any quotes in it enclose whole cells


def in_each_block(opener: Opener, look: Callable[[bytes], Found]) -> Iterator[Found]:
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
        yield from threads.map(look_between, cuts, cuts[1:])


def survey(opener: Opener, sep: bytes, blank: bytes) -> Lines:
    is_filled = ~np.isin(np.arange(256), list(blank))

    def lines_of(block: bytes) -> Lines:
        codes = np.frombuffer(block, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
        lengths = np.diff(starts, append=len(block))
        is_separator = (codes == ord(sep)).view(np.uint8)
        # Three bytes show it of nearly every line. The others get a closer look.
        probes = codes[[starts, starts + (lengths > 1), starts + lengths // 2]]
        is_plain = np.logical_or.reduce(is_filled[probes])
        lines = Lines(lengths, np.add.reduceat(is_separator, starts, dtype=np.uint32), is_plain)
        if b'"' in block:
            _allow_for_quotes(lines, codes, starts, is_separator)
        return lines

    none = Lines(np.empty(0, int), np.empty(0, int), np.empty(0, bool))
    return Lines(*map(np.concatenate, zip(none, *in_each_block(opener, lines_of), strict=True)))


def _allow_for_quotes(
    lines: Lines, codes: np.ndarray, starts: np.ndarray, is_separator: np.ndarray
) -> None:
    """Takes off the separators in quotes. A quote left open, or as in 5" nail, is not plain."""
    quotes = np.flatnonzero(codes == ord('"'))
    line = starts.searchsorted(quotes, "right") - 1
    opens = (np.arange(len(quotes)) - quotes.searchsorted(starts)[line]) % 2 == 0
    starts_cell = (quotes == starts[line]) | (is_separator[quotes - 1] == 1)
    is_doubled = codes[quotes - 1] == ord('"')
    is_closed = np.diff(line, append=-1) == 0
    sound = opens & is_closed & (starts_cell | is_doubled)
    lines.is_plain[line[opens & ~sound]] = False
    inside = np.add.reduceat(is_separator, quotes, dtype=np.uint32)
    np.subtract.at(lines.separators, line[sound], inside[sound])
