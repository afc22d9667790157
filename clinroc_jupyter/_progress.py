"""A progress bar that appears only when work takes longer than a second, and its Stop button."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TextIO, TypeAlias

from clinroc_jupyter._text.languages import LANGUAGES
from clinroc_jupyter._text.words import Phrase, Words


@dataclass(frozen=True)
class Bar:
    update: Callable[[int], object]


Listener: TypeAlias = Callable[[float | Phrase], None]

_outer: ContextVar[Bar | None] = ContextVar("outer", default=None)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_UNSEEN = 1
_WIDEST = 40  # of a name, so that the bar keeps to one line
_SECONDS_WORTH_SAYING, _SECONDS_OF_LONG_WORK = 15, 120


@contextmanager
def progress(total: int, description: str) -> Iterator[Bar]:
    """Plain text, which leaves no widget behind. Work within work keeps the outer bar alive."""
    if (outer := _outer.get()) is not None:
        yield Bar(lambda _: outer.update(0))
        return
    with _bar(total, description) as bar, stoppable():
        token = _outer.set(bar)
        try:
            yield bar
        finally:
            _outer.reset(token)


def announce(seconds: float) -> None:
    """Say at the start how long the models will take, unless it is a moment."""
    if seconds < _SECONDS_WORTH_SAYING:
        return
    unit, count = "seconds", 5 * round(seconds / 5)
    if seconds >= _SECONDS_OF_LONG_WORK:
        unit, count = "minutes", round(seconds / 60)
    if (listener := _listener.get()) is not None:
        listener(Phrase(f"panel.will_take.{unit}", count=count))
        return
    lines = (Words(language)(f"learners.will_take.{unit}", count=count) for language in LANGUAGES)
    print(*lines, file=_stream(), flush=True)


def _stream() -> TextIO:
    # A notebook paints stderr red, as if something had failed; a script's stdout is its result.
    return sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr


@contextmanager
def reported(listener: Listener) -> Iterator[None]:
    """Give ``listener`` the share that is done, and how long it will take, in place of printing."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def _bar(total: int, description: str) -> Iterator[Bar]:
    if (listener := _listener.get()) is not None:
        yield _reporting(total, listener)
        return
    with ExitStack() as stack:
        yield _printing(total, description, stack)


def _printing(total: int, description: str, stack: ExitStack) -> Bar:
    """Long work says so once its first steps have shown their pace."""
    start, done, warned = time.monotonic(), 0, False
    bar: Any = None
    since: tuple[float, int] | None = None  # the first step also pays for starting
    file = _stream()

    def update(steps: int) -> None:
        nonlocal bar, done, since, warned
        now, done = time.monotonic(), done + steps
        since = since or ((now, done) if done else None)
        if now - start < _SECONDS_UNSEEN:
            return
        if bar is None:
            from tqdm import tqdm

            form = "{desc} {bar:24} {percentage:3.0f}% ({elapsed})"
            looks = {"bar_format": form, "leave": False, "mininterval": 0.25, "miniters": 0}
            bar = stack.enter_context(tqdm(None, description[:_WIDEST], total, file=file, **looks))
        bar.update(done - bar.n)
        if not warned and since and done > since[1] and now - since[0] >= _SECONDS_UNSEEN:
            left = (now - since[0]) / (done - since[1]) * (total - done)
            if warned := left > _SECONDS_OF_LONG_WORK:
                values = {"name": description, "minutes": round(left / 60)}
                bar.write(
                    " ".join(Words(language)("panel.long", **values) for language in LANGUAGES),
                    file,
                )

    return Bar(update)


def _reporting(total: int, listener: Listener) -> Bar:
    done, last = 0, time.monotonic()

    def update(steps: int) -> None:
        nonlocal done, last
        done += steps
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            listener(done / total)

    return Bar(update)


@contextmanager
def stoppable(language: str | None = None) -> Iterator[None]:
    """Have IPython answer Stop with a line, not a traceback; in each language unless given one."""
    try:
        yield
    except KeyboardInterrupt as stop:
        if language or not hasattr(stop, "_render_traceback_"):
            languages = [language] if language else LANGUAGES
            line = " ".join(Words(language)("panel.stopped") for language in languages)
            vars(stop)["_render_traceback_"] = lambda: [line]
        raise
