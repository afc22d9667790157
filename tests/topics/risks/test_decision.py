"""Which stretches of a decision curve are worth a reader's attention."""

import numpy as np
import pytest

from clinroc_jupyter._topics.risks.decision import stretches


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([(1, 60, 0.001), (20, 50, 0.05)], [(0.2, 0.5)]),  # its ends are too small to matter
        ([(20, 50, 0.05), (30, 31, 0.001)], [(0.2, 0.5)]),
        ([(20, 50, 0.05), (30, 31, -0.001)], [(0.2, 0.29), (0.32, 0.5)]),
        ([(25, 27, 0.05), (92, 99, 0.3)], []),
        ([(1, 3, 0.05)], [(0.01, 0.03)]),  # a rare outcome
    ],
)
def test_scraps_are_left_out(leads, expected):
    lead = np.zeros(99)
    for first, last, size in leads:
        lead[first - 1 : last] = size
    assert stretches(lead, np.ones(99, dtype=bool), 0.01) == expected
