"""Reader studies, and markers adjusted for covariates."""

import numpy as np

from clinroc_jupyter import Readers, datasets, roc


def _readers(way, readers="ABCDE"):
    return Readers([f"{reader}_{way}" for reader in readers])


def _study(scores, **options):
    frame = datasets.simulated("readers", n=120)
    frame["B_alone"] = frame["B_alone"].mask(np.arange(120) % 40 == 0)
    return roc("truth", scores, data=frame, positive="malignant", resamples=40, **options)


def long_sheet(n=90):
    """Simulated: one row a rating, of lesions of which a patient has two."""
    wide = datasets.simulated("readers", n=n)
    place = np.arange(n)
    wide = wide.assign(lesion=[f"L{k:04}" for k in place], patient=[f"P{k:04}" for k in place // 2])
    wide = wide.assign(age=40 + place // 2 % 31, size=4 + place * 7 % 13)
    about = [name for name in wide if "_" not in name]
    long = wide.melt(about, var_name="who", value_name="rating")
    reader, way = long.pop("who").str.split("_", expand=True).T.to_numpy()
    return wide, long.assign(
        reader=reader,
        mode=np.where(way == "ai", "with AI", "unaided"),
        experience=np.where(reader < "C", "junior", "senior"),
    )


RATINGS = Readers("rating", reader="reader", modality="mode", case="lesion")

KINDS = {
    "readers long": lambda: roc(
        "truth",
        {"rating": RATINGS, "Software": "AI"},
        data=long_sheet()[1].drop(index=7),
        positive="malignant",
        cutoff={"rating": 3, "Software": 50},
        id="patient",
        unit="lesion",
        describe=["age", "size"],
        subgroups=["experience", "size >= 10"],
        resamples=40,
    ),
    "readers in groups": lambda: _study(
        {"Juniors": _readers("alone", "AB"), "Seniors": _readers("alone", "CDE")},
        cutoff=3,
        paired=False,
    ),
    "readers paired": lambda: _study(
        {"Unaided": _readers("alone"), "With AI": _readers("ai")}, cutoff=3
    ),
    "readers and a score": lambda: _study({"Radiologists": _readers("alone", "AB"), "AI": "AI"}),
    "readers adjusted": lambda: roc(
        "diagnosis",
        ["CA19-9", "CEA"],
        data=datasets.simulated(n=200),
        positive="malignant",
        adjust=["age", "sex"],
        resamples=40,
    ),
}
