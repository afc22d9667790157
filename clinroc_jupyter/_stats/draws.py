"""Drawing the resamples of one stratum, and keeping them for the next statistic."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clinroc_jupyter._stats.results import Floats, Ints

# Takes a batch's random numbers, in order, and returns the rest of the work, for any thread to do.
Urn: TypeAlias = Callable[[slice], Callable[[], Floats]]

_TIED = 16  # one binomial variate costs about as much as drawing this many patients
_MOST_SCALED = 2**18
_ROOM = 2**23  # for kept resamples, in numbers of two bytes
_ROOM_IN_BULK = 2**27


class Kept:
    """The resamples that an analysis has drawn, for any curve with as many cases or controls."""

    def __init__(self) -> None:
        self.room = _ROOM
        self.totals: dict[Hashable, NDArray[np.uint16]] = {}

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Keep those of a large sample too, while many statistics are asked for in a row."""
        self.room = _ROOM_IN_BULK
        try:
            yield
        finally:
            self.room = _ROOM
            self.trim()

    def trim(self) -> None:
        """The newest stay."""
        free = self.room
        for key, totals in reversed(self.totals.copy().items()):
            if totals.size > free:
                self.totals.pop(key, None)
            else:
                free -= totals.size


def _heavily_tied(copies: Ints) -> bool:
    return bool(copies.sum() > _TIED * len(copies))


def drawn_width(strata: list[Ints]) -> int:
    return sum(len(stratum) if _heavily_tied(stratum) else int(stratum.sum()) for stratum in strata)


def streams(seed: int, strata: list[Ints]) -> list[np.random.Generator]:
    """A stream to each stratum makes the digits independent of the size of a batch."""
    return np.random.Generator(np.random.SFC64(seed)).spawn(len(strata))


def urn_of(copies: Ints, stream: np.random.Generator) -> Urn:
    """Resamples of one stratum, as the times each unit came up."""
    total, units = int(copies.sum()), len(copies)
    tied = _heavily_tied(copies)
    unit = None if tied or total == units else np.repeat(np.arange(units), copies)

    def counted(drawn: NDArray[Any]) -> Any:
        places = drawn if total > _MOST_SCALED else _places(drawn, total)
        if unit is not None:
            places = unit.take(places, mode="wrap")
        if len(places) > 1:
            places += np.arange(0, len(places) * units, units)[:, None]
        return np.bincount(places.ravel(), minlength=len(places) * units).reshape(-1, units)

    def draw(lines: slice) -> Callable[[], Any]:
        size = lines.stop - lines.start
        if tied:
            times = stream.multinomial(total, copies / total, size)
            return lambda: times
        if total > _MOST_SCALED:
            return partial(counted, stream.integers(total, size=(size, total)))
        return partial(counted, stream.bit_generator.random_raw((size, (total + 1) // 2)))

    return draw


def _places(bits: NDArray[np.uint64], total: int) -> Ints:
    """From each line of random bits, ``total`` places below ``total``.

    Scaling 32 random bits (Lemire, 2019) takes half the time of ``integers``. Without its rejection
    step, two patients' chances differ by at most total / 2^32 of themselves: 1 in 16,000 here.
    """
    places = bits.view(np.uint32)[:, :total].astype(np.int64)
    places *= total
    places >>= 32
    return places


class Totals:
    """Resamples of one stratum, as the number drawn from its cells up to each of ``ends``.

    Counted patient by patient, those numbers depend on nothing but the stratum's size, so they are
    kept for the next statistic and the next score.
    """

    def __init__(
        self, cells: Ints, ends: Ints, stream: np.random.Generator, resamples: int, kept: Kept
    ) -> None:
        total, self._kept = int(cells.sum()), kept
        seeds = stream.bit_generator.seed_seq
        assert isinstance(seeds, np.random.SeedSequence)
        self._key = seeds.entropy, seeds.spawn_key, resamples, total
        self._known = self._new = None
        if not _heavily_tied(cells):
            cells, ends = np.ones(total, np.int64), np.append(0, np.cumsum(cells))[ends]
            self._known = kept.totals.get(self._key)
            fits = total < 2**16 and resamples * total <= kept.room // 2
            if self._known is None and fits:
                self._new = np.empty((resamples, total), np.uint16)
        self._urn, self._total = urn_of(cells, stream), total
        self._last, self._before_any = ends - 1, np.count_nonzero(ends == 0)

    def draw(self, lines: slice) -> Callable[[], Any]:
        if (known := self._known) is not None:
            return lambda: self._read(known[lines])
        drawn = self._urn(lines)

        def finish() -> Ints:
            # One long sum, which each line sets back to 0, holds up other threads least.
            times = drawn()
            times[1:, 0] -= self._total
            totals = times.cumsum().reshape(times.shape)
            if self._new is not None:
                self._new[lines] = totals
            return self._read(totals)

        return finish

    def _read(self, totals: NDArray[Any]) -> Ints:
        running = totals.take(self._last, axis=-1, mode="wrap").astype(np.int64, copy=False)
        running[:, : self._before_any] = 0
        return running

    def keep(self) -> None:
        """Call once every resample is drawn."""
        if self._new is not None:
            self._kept.totals[self._key] = self._new
            self._kept.trim()
