"""Data to learn with: one real study, and simulated cohorts in English or Chinese."""

from numbers import Integral as _Integral
from typing import TypeAlias as _TypeAlias

import numpy as _np
import pandas as _pd
from numpy.random import Generator as _Generator
from numpy.typing import ArrayLike as _ArrayLike
from numpy.typing import NDArray as _NDArray

from clinroc_jupyter.errors import RocError as _RocError

__all__ = ["breast_cancer", "simulated"]

# Columns are made under their English names; names and labels are translated last.
_Columns: _TypeAlias = dict[str, _ArrayLike]
_READERS = "ABCDE"
_CHINESE = {
    "id": "编号",
    "diagnosis": "诊断",
    "malignant": "恶性",
    "benign": "良性",
    "albumin (g/L)": "白蛋白（g/L）",
    "age": "年龄",
    "sex": "性别",
    "female": "女",
    "male": "男",
    "centre": "中心",
    "North": "北院",
    "South": "南院",
    "East": "东院",
    "cohort": "队列",
    "development": "训练集",
    "validation": "验证集",
    "imaging grade": "影像分级",
    "low": "低",
    "intermediate": "中",
    "high": "高",
    "predicted risk": "预测概率",
    "viral": "病毒性",
    "bacterial": "细菌性",
    "tuberculous": "结核性",
    "CSF protein (g/L)": "脑脊液蛋白（g/L）",
    "CSF glucose (mmol/L)": "脑脊液葡萄糖（mmol/L）",
    "days of symptoms": "病程（天）",
    "basic_viral": "基础模型_病毒性",
    "basic_bacterial": "基础模型_细菌性",
    "basic_tuberculous": "基础模型_结核性",
    "full_viral": "完整模型_病毒性",
    "full_bacterial": "完整模型_细菌性",
    "full_tuberculous": "完整模型_结核性",
    "follow-up (days)": "随访时间（天）",
    "status": "结局",
    "censored": "删失",
    "died": "死亡",
    "transplant": "肝移植",
    "risk score": "风险评分",
    "clinical score": "临床评分",
    "bilirubin (μmol/L)": "总胆红素（μmol/L）",
    "response": "疗效",
    "resistant": "耐药",
    "sensitive": "敏感",
    "truth": "病理",
    "AI": "AI评分",
    **{f"{reader}_alone": f"医师{reader}_独立" for reader in _READERS},
    **{f"{reader}_ai": f"医师{reader}_辅助" for reader in _READERS},
}
_TRANSLATIONS = {"en": {}, "zh": _CHINESE}
_FEWEST = 20


def breast_cancer() -> _pd.DataFrame:
    """The Wisconsin Diagnostic Breast Cancer data: 569 fine-needle aspirates of breast masses.

    ``diagnosis`` is ``malignant`` (212) or ``benign`` (357). Thirty columns, such as
    ``mean radius`` and ``worst concave points``, describe the cell nuclei.

    The data are by Wolberg, Street and Mangasarian, University of Wisconsin (UCI Machine Learning
    Repository, CC BY 4.0), and are read from the copy that comes with scikit-learn.

    >>> datasets.breast_cancer().shape
    (569, 31)
    """
    from sklearn.datasets import load_breast_cancer

    study = load_breast_cancer()
    frame = _pd.DataFrame(study.data, columns=study.feature_names.tolist())
    frame.insert(0, "diagnosis", study.target_names[study.target].tolist())
    frame.attrs["source"] = (
        "Wisconsin Diagnostic Breast Cancer data (Wolberg, Street and Mangasarian), "
        "UCI Machine Learning Repository, CC BY 4.0"
    )
    return frame


def simulated(
    kind: str = "diagnosis", *, n: int | None = None, seed: int = 0, language: str = "en"
) -> _pd.DataFrame:
    """A simulated cohort of ``n`` patients. Nobody in it is real, and it is evidence of nothing.

    The same ``seed`` gives the same numbers, in English (``"en"``) or Chinese (``"zh"``).

    ``"diagnosis"`` (400 patients)
        A pancreatic mass is ``malignant`` or ``benign``: four markers (albumin is lower in
        disease, CEA is weak), an ordered imaging grade, a model's predicted risk, three centres,
        and a development and a validation cohort.
    ``"classes"`` (450)
        Meningitis is ``viral``, ``bacterial`` or ``tuberculous``: predictors, and each class's
        probability by two models, ``basic`` and ``full``.
    ``"survival"`` (500)
        Up to ten years with liver disease; ``status`` is ``censored``, ``died`` or
        ``transplant``, the competing event. Two scores and two markers.
    ``"genes"`` (120)
        A tumour is ``resistant`` or ``sensitive`` to treatment, with the log2 expression of
        2,000 genes. Twelve truly differ; ``attrs["higher"]`` and ``attrs["lower"]`` name them.
    ``"readers"`` (200)
        A lung nodule is ``malignant`` or ``benign``. Five radiologists rate it from 1 to 5, first
        alone (``A_alone``) and then with an AI's help (``A_ai``); ``AI`` is its own score.

    >>> datasets.simulated("readers", n=50)["truth"].value_counts().to_dict()
    {'benign': 30, 'malignant': 20}
    """
    cohorts = {
        "diagnosis": (_diagnosis, 400),
        "classes": (_classes, 450),
        "survival": (_survival, 500),
        "genes": (_genes, 120),
        "readers": (_readers, 200),
    }
    if not isinstance(kind, str) or kind not in cohorts:
        raise _RocError("no_such_dataset", given=kind, kinds=", ".join(cohorts))
    if not isinstance(language, str) or language not in _TRANSLATIONS:
        raise _RocError("no_such_translation", given=language)
    make, usual = cohorts[kind]
    n = usual if n is None else n
    if not isinstance(n, _Integral) or n < _FEWEST:
        raise _RocError("dataset_size", given=n, fewest=_FEWEST)
    if not isinstance(seed, _Integral) or seed < 0:
        raise _RocError("dataset_seed", given=seed)

    words = _TRANSLATIONS[language]
    columns = make(_np.random.default_rng(seed), n)
    frame = _pd.DataFrame(
        {words.get("id", "id"): [f"SIM-{row:04d}" for row in range(1, n + 1)]}
        | {words.get(name, name): _translated(column, words) for name, column in columns.items()}
    )
    frame.attrs["source"] = f"Simulated by clinroc_jupyter with seed {seed}; no real patients"
    if kind == "genes":
        frame.attrs["higher"] = [_gene(k) for k, shift in _SHIFTS.items() if shift > 0]
        frame.attrs["lower"] = [_gene(k) for k, shift in _SHIFTS.items() if shift < 0]
    return frame


def _translated(column: _ArrayLike, words: dict[str, str]) -> _ArrayLike:
    if isinstance(column, _pd.Categorical):
        return column.rename_categories(words)
    values = _np.asarray(column)
    return [words.get(v, v) for v in values.tolist()] if values.dtype.kind == "U" else values


def _allocate(rng: _Generator, n: int, *shares: float) -> _NDArray[_np.int64]:
    """Groups 0, 1, ... in fixed shares and random order, so that none is ever absent."""
    return rng.permutation(_np.searchsorted(_np.cumsum(shares), (_np.arange(n) + 0.5) / n))


def _labels(codes: _ArrayLike, *labels: str) -> _ArrayLike:
    return _np.array(labels)[_np.asarray(codes, dtype=int)]


def _age(standard: _ArrayLike, mean: float, sd: float) -> _ArrayLike:
    return _np.clip(mean + sd * _np.asarray(standard), 18, 92).round().astype(int)


def _diagnosis(rng: _Generator, n: int) -> _Columns:
    case = _allocate(rng, n, 0.62, 0.38)
    # Unit normals, correlated through the patient's general condition and shifted in disease.
    shift = _np.array([1.65, 1.1, 0.85, 0.42, 0.45, 1.1])
    normal = 0.4 * rng.normal(size=(n, 1)) + 0.84**0.5 * rng.normal(size=(n, 6))
    normal += case[:, None] * shift
    antigen, crp, wasting, cea, age, imaging = normal.T
    # The true log odds given the first three markers, so this risk is well calibrated.
    slopes = _np.linalg.solve(0.16 + 0.84 * _np.eye(3), shift[:3])
    log_odds = _np.log(0.38 / 0.62) + (normal[:, :3] - shift[:3] / 2) @ slopes
    return {
        "diagnosis": _labels(case, "benign", "malignant"),
        "CA19-9": _np.exp(2.9 + 1.05 * antigen).round(1).clip(0.6),
        "CRP (mg/L)": _np.exp(1.3 + 0.85 * crp).round(1).clip(0.1),
        "albumin (g/L)": (41.5 - 4.2 * wasting).round(1),
        "CEA": _np.exp(0.85 + 0.6 * cea).round(2),
        "imaging grade": _pd.Categorical.from_codes(
            _np.digitize(imaging, [0.1, 1.1]), ["low", "intermediate", "high"], ordered=True
        ),
        "predicted risk": (1 / (1 + _np.exp(-log_odds))).round(3).clip(0.001, 0.999),
        "age": _age(age, 57, 11),
        "sex": _labels(rng.random(n) < 0.5 + 0.08 * case, "female", "male"),
        "centre": _labels(_allocate(rng, n, 0.45, 0.33, 0.22), "North", "South", "East"),
        "cohort": _labels(_allocate(rng, n, 0.7, 0.3), "development", "validation"),
    }


def _classes(rng: _Generator, n: int) -> _Columns:
    names, shares = ("viral", "bacterial", "tuberculous"), (0.6, 0.27, 0.13)
    cause = _allocate(rng, n, *shares)
    means = _np.array([[0, 0, 0, 0], [1.3, 0.1, 0.9, 1.0], [0.4, 1.2, 1.1, 0.8]])
    normal = means[cause] + rng.normal(size=(n, 4))
    crp, days, protein, low_glucose = normal.T
    columns: _Columns = {
        "diagnosis": _labels(cause, *names),
        "CRP (mg/L)": _np.exp(2.4 + 0.9 * crp).round(1).clip(0.1),
        "days of symptoms": _np.ceil(_np.exp(1.1 + 0.65 * days)).astype(int),
        "CSF protein (g/L)": _np.exp(-0.35 + 0.55 * protein).round(2),
        "CSF glucose (mmol/L)": _np.exp(1.1 - 0.3 * low_glucose).round(1),
        "age": _age(rng.normal(size=n) + 0.4 * (cause > 0), 42, 13),
        "centre": _labels(_allocate(rng, n, 0.45, 0.33, 0.22), "North", "South", "East"),
    }
    for model, used in (("basic", 2), ("full", 4)):  # Bayes' rule, without and with the CSF
        distance = ((normal[:, None, :used] - means[:, :used]) ** 2).sum(axis=2)
        odds = _np.exp(-distance / 2) * shares
        probability = (odds / odds.sum(axis=1, keepdims=True)).round(4)
        columns |= {f"{model}_{name}": probability[:, k] for k, name in enumerate(names)}
    return columns


def _survival(rng: _Generator, n: int) -> _Columns:
    severity, *noise = rng.normal(size=(6, n))
    risk, clinical, bilirubin, wasting, age = (
        share * severity + (1 - share**2) ** 0.5 * error
        for share, error in zip((0.9, 0.68, 0.72, 0.55, 0.3), noise, strict=True)
    )
    days = _np.ceil(
        [
            _np.minimum(rng.uniform(900, 3650, n), rng.exponential(12000, n)),
            2500 * rng.exponential(_np.exp(-1.25 * severity)) ** 0.9,
            rng.exponential(15000 * _np.exp(-0.4 * severity)),
        ]
    )
    return {
        "status": _labels(days.argmin(axis=0), "censored", "died", "transplant"),
        "follow-up (days)": days.min(axis=0).astype(int),
        "risk score": (5 + 1.3 * risk).round(2),
        "clinical score": (8.5 + 2 * clinical).round().clip(5, 15).astype(int),
        "bilirubin (μmol/L)": _np.exp(3.3 + 0.8 * bilirubin).round(1),
        "albumin (g/L)": (35.5 - 4.5 * wasting).round(1),
        "age": _age(age, 54, 10),
        "sex": _labels(rng.random(n) < 0.58, "female", "male"),
        "cohort": _labels(_allocate(rng, n, 0.7, 0.3), "development", "validation"),
    }


# The informative genes, and how many standard deviations higher they are in resistant tumours.
_SHIFTS = {
    117: 1.6, 263: -1.5, 408: 1.3, 592: -1.2, 731: 1.1, 905: 1.0,
    1064: -1.0, 1222: 0.9, 1389: -0.9, 1547: 0.8, 1710: -0.8, 1876: 0.7,
}  # fmt: skip


def _gene(number: int) -> str:
    return f"GENE{number:04d}"


def _genes(rng: _Generator, n: int) -> _Columns:
    case = _allocate(rng, n, 0.6, 0.4)
    columns: _Columns = {"response": _labels(case, "sensitive", "resistant")}
    for number in range(1, 2001):
        standard = rng.normal(size=n) + _SHIFTS.get(number, 0) * case
        columns[_gene(number)] = (rng.uniform(6, 12) + rng.uniform(0.4, 1.2) * standard).round(3)
    return columns


def _readers(rng: _Generator, n: int) -> _Columns:
    case = _allocate(rng, n, 0.6, 0.4)
    # A nodule that misleads one reader tends to mislead the others, and the AI somewhat less.
    look, machine = rng.normal(size=(2, n))
    ai = 0.45 * look + 0.89 * machine + 1.7 * case
    alone: _Columns = {}
    aided: _Columns = {}
    skills, trusts = (1.0, 1.15, 1.3, 1.5, 1.75), (0.42, 0.3, 0.36, 0.22, 0.16)
    for reader, skill, trust in zip(_READERS, skills, trusts, strict=True):
        reader_noise, first, second = rng.normal(size=(3, n))
        seen = 0.7 * look + 0.55 * reader_noise + skill * case
        edges = _np.array([-0.3, 0.55, 1.15, 1.85]) + rng.normal(0, 0.12)
        helped = (1 - trust) * (seen + 0.45 * second) + trust * ai
        alone[f"{reader}_alone"] = 1 + _np.digitize(seen + 0.45 * first, edges)
        aided[f"{reader}_ai"] = 1 + _np.digitize(helped, edges)
    score = (100 / (1 + _np.exp(1.9 - 1.7 * ai))).round(1)
    return {"truth": _labels(case, "benign", "malignant"), **alone, **aided, "AI": score}
