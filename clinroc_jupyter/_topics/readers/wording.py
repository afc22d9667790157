"""What the sentences of a reader study call a way of reading."""

from clinroc_jupyter._report.writer import Writer


def _adverb(say: Writer, name: str) -> str:
    """``with AI`` or ``unaided``; nothing for a noun, such as MRI."""
    title = say.score(name)
    adverbial = title.partition(" ")[0].lower() in say("readers.adverbs").split()
    return title[0].lower() + title[1:] if adverbial and say.sample.scores[name].readers else ""


def mode(say: Writer, name: str, *, beside_a_score: bool = False) -> str:
    """``for MRI``; but ``with AI`` and ``unaided``, which take no preposition."""
    if adverb := _adverb(say, name):
        return say("readers.the_readers", mode=adverb) if beside_a_score else adverb
    numbered = say.sample.scores[name].readers and say.score(name).isdigit()
    return say("readers.numbered_mode" if numbered else "readers.mode", name=say.score(name))


def heading_of(say: Writer, name: str, *, beside_a_score: bool) -> str:
    """For ``AI vs readers with AI``."""
    adverb = _adverb(say, name)
    return say("readers.readers", mode=adverb) if adverb and beside_a_score else say.score(name)
