"""A million-row CSV: the CPU time of ``read_table`` over that of ``pandas.read_csv``."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from timing import peak_megabytes, seconds, times_faster

from clinroc_jupyter import read_table

POOLS = []  # a pool must outlive all that it gave out


def simulated(rows):
    """A laboratory export: an identifier, Chinese labels, three markers, some of them missing."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "诊断": random.choice(["恶性", "良性"], rows),
            "age": random.integers(18, 90, rows),
            "CA19-9": random.lognormal(3, 1, rows).round(2),
            "CRP": np.where(random.random(rows) < 0.05, np.nan, random.gamma(2, 5, rows).round(1)),
            "risk": random.random(rows),
        }
    )


def peak_bytes(path):
    """Python's and NumPy's, and Arrow's, which tracemalloc does not see."""
    usual = pa.default_memory_pool()
    POOLS.append(pool := pa.proxy_memory_pool(usual))
    pa.set_memory_pool(pool)
    try:
        return 1e6 * peak_megabytes(lambda: read_table(path)) + pool.max_memory()
    finally:
        pa.set_memory_pool(usual)


def measure(rows=1_000_000):
    """Rows of (work, peer, figure, target)."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        simulated(rows).to_csv(path, index=False, na_rep="NA")
        pd.testing.assert_frame_equal(read_table(path), pd.read_csv(path))
        cost = 1 / times_faster(
            lambda: read_table(path), lambda: seconds(lambda: pd.read_csv(path)), repeats=7
        )
        small = Path(folder) / "tenth.csv"
        simulated(rows // 10).to_csv(small, index=False, na_rep="NA")
        slower = times_faster(lambda: read_table(small), lambda: seconds(lambda: read_table(path)))
        larger = peak_bytes(path) / peak_bytes(small)
    yield f"Read a CSV of {rows:,} rows: times the cost", "pandas.read_csv", cost, "<= 2"
    work = "Read a CSV of ten times the rows"
    yield f"{work}: growth of time", f"{rows // 10:,} rows", slower, "<= 15"
    yield f"{work}: growth of peak memory", f"{rows // 10:,} rows", larger, "<= 12"
