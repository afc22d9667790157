"""Simulated identifiers, a simulated sheet that has them, and a search of what was written."""

import html
import io
import re
import zipfile
import zlib

import numpy as np
import pandas as pd

GIVEN = ["Mary", "John", "Ngozi", "Siobhan", "Peter", "Aiko", "Linda", "Tariq", "Grace", "Ivo"]
FAMILY = ["Okafor", "O'Brien", "Smith", "Kowalski", "Haddad", "Taylor", "Lindqvist", "Da Silva"]
SURNAMES, CHARACTERS = "王李张刘陈杨黄赵吴周欧", "伟芳娜敏静丽强磊军洋勇艳杰娟涛"


def drawn(rng, every, n):
    return [every[place] for place in rng.choice(len(every), n, replace=n > len(every))]


def english(rng, n):
    return drawn(rng, [f"{given} {family}" for given in GIVEN for family in FAMILY], n)


def chinese(rng, n):
    return drawn(rng, [s + a + b for s in SURNAMES for a in CHARACTERS for b in "明华玥"], n)


def births(rng, n):
    return pd.Timestamp("1935-01-01") + pd.to_timedelta(rng.integers(0, 18_000, n), "D")


IDENTIFIERS = {
    "six digits": lambda rng, n: rng.integers(100_000, 999_999, n),
    "five digits": lambda rng, n: 52_000 + rng.choice(4 * n, n, replace=False),
    "with repeats": lambda rng, n: np.repeat(rng.integers(3_000_000, 3_900_000, n), 2)[:n],
    "with gaps": lambda rng, n: np.where(rng.random(n) < 0.1, np.nan, rng.integers(1e6, 2e6, n)),
    "by year": lambda rng, n: rng.integers(2018, 2024, n) * 10**6 + rng.integers(0, 90_000, n),
    "padded": lambda rng, n: [f"{number:08}" for number in rng.integers(1000, 999_999, n)],
    "codes": lambda rng, n: [f"P{7000 + number}" for number in rng.permutation(n)],
    "dashed codes": lambda rng, n: [f"ZY-2021-{k:04}" for k in rng.choice(9999, n, replace=False)],
    "english": english,
    "capitals": lambda rng, n: [", ".join(x.upper().split(" ", 1)[::-1]) for x in english(rng, n)],
    "chinese": chinese,
    "mobile": lambda rng, n: rng.integers(13_000_000_000, 18_999_999_999, n),
    "phone": lambda rng, n: [f"(202) 555-{k:04}" for k in rng.choice(9999, n, replace=False)],
    "identity card": lambda rng, n: [f"110105{day:%Y%m%d}002X" for day in births(rng, n)],
    "e-mail": lambda rng, n: [f"p{k}@example.org" for k in rng.choice(9999, n, replace=False)],
    "address": lambda rng, n: [f"{k} Orchard Road" for k in 100 + rng.permutation(n)],
    "chinese address": lambda rng, n: [f"幸福路{k}号3单元" for k in 100 + rng.permutation(n)],
}


def sheet(seed, n=60):
    """A study's own columns, then one of each kind of identifier under a name that hides it."""
    rng = np.random.default_rng(seed)
    ill = np.arange(n) % 2
    study = {
        "ill": ill,
        "CRP": rng.normal(10 + 3 * ill, 2).round(2),
        "age": rng.integers(30, 80, n),
        "sex": drawn(rng, ["female", "male"], n),
        "platelets": rng.normal(250_000, 50_000, n).round(),
    }
    planted = {f"v{place}": make(rng, n) for place, make in enumerate(IDENTIFIERS.values())}
    planted |= {"pid": IDENTIFIERS["codes"](rng, n), "name": english(rng, n)}
    planted |= {"住院号": IDENTIFIERS["six digits"](rng, n), "姓名": chinese(rng, n)}
    planted["dob"] = births(rng, n).strftime("%Y-%m-%d")
    return pd.DataFrame(study | planted, index=[f"IX{k}" for k in 8100 + rng.permutation(n)])


def secrets(frame):
    cells = [*frame.index, *frame.iloc[:, 5:].to_numpy().ravel()]
    return {str(cell).removesuffix(".0") for cell in cells if not pd.isna(cell)}


def leaked(text, values):
    """Those of the values that the text has, other than as digits of a longer number."""
    text = html.unescape(text).casefold()
    present = (value for value in values if value.casefold() in text)
    apart = "(?<![0-9a-z.]){}(?![0-9a-z])"
    return {x for x in present if not x.isdigit() or re.search(apart.format(x), text)}


def text_of(content):
    """Of any file: unzipped and inflated, and without the markup that may split a word."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "\n".join(name + text_of(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"%PDF"):
        streams = re.findall(rb"/FlateDecode.*?stream\n(.*?)endstream", content, re.S)
        shown = (re.findall(rb"\((.*?)\)", zlib.decompress(stream)) for stream in streams)
        content += b"".join(b"".join(texts).replace(b"\0", b"") for texts in shown)
    text = content.decode("utf-8", "replace")
    if text.startswith("<?xml"):
        # Sizes and positions, in attributes, are numbers as long as record numbers.
        return re.sub("<[^>]*>", "", re.sub("</(w:p|c|si|text)>", "\n", text))
    return re.sub('base64,[^"]*', "", text)
