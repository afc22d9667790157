"""What could mislead in a reader study."""

from collections.abc import Iterator

from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.accuracy.readers import modalities, reader_curve
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.findings import Finding

FEWEST_READERS = 3


def reader_findings(study: Study) -> Iterator[Finding]:
    if not (names := modalities(study)):
        return
    columns = [study.sample.scores[name].readers for name in names]
    if len(columns[0]) < FEWEST_READERS:
        yield Finding("few_readers", {"count": len(columns[0])})
    reversed_ = [
        column
        for name, reader_columns in zip(names, columns, strict=True)
        for column, reader in zip(reader_columns, reader_curve(study, name).readers, strict=True)
        if reader.area < 0.5 <= reader_curve(study, name).area
    ]
    if reversed_:
        yield Finding("reader_below_half", {"names": reversed_})
    keys = [Key(name) for name in names]
    derived = any(isinstance(study.cutoff_rule(key), Rule) for key in keys)
    if derived and len({study.point(key).text for key in keys}) > 1:
        yield Finding("readers_cutoffs_differ", {"keys": keys})
