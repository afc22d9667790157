"""A simulated sheet with gaps, for the tests of imputation and of stepwise selection."""

import numpy as np
import pandas as pd
from scipy.special import expit


def sheet(n=300, *, gaps=True):
    """Whether CRP and the ward are known depends on age and on the outcome."""
    random = np.random.RandomState(1)
    age, noise, other = random.normal(size=(3, n))
    level = 0.5 * age + random.normal(size=n)
    ward = np.digitize(0.5 * age + random.normal(size=n), [-0.4, 0.6])
    linear = 0.4 * age + 0.8 * level + 0.6 * ward + 0.22 * other - 1
    event, censoring = random.exponential(np.exp(-linear)), random.exponential(3, n)
    data = pd.DataFrame(
        {
            "age": 60 + 10 * age,
            "CRP": np.exp(level),
            "ward": np.array(["a", "b", "c"], dtype=object)[ward],
            "noise": noise,
            "other": other,
            "ill": 1 * (random.random(n) < expit(linear)),
            "days": np.minimum(event, censoring),
            "died": 1 * (event < censoring),
        }
    )
    for name in ("CRP", "ward") if gaps else ():
        data.loc[random.random(n) < expit(0.6 * age + 0.6 * data["ill"] - 1.2), name] = np.nan
    return data
