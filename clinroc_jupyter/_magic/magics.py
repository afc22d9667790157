"""``%roc`` and ``%%roc``. Whatever takes time to import is imported by the first cell."""

import re
import unicodedata
from typing import Any

from IPython.core import completer
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from clinroc_jupyter._importing import uncollected
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.languages import has_chinese, language_named

_MATCHER = "clinroc_jupyter.roc"
_LANGUAGE = re.compile(r"(?:^|\s)language\s*:(.*)", re.I)


@magics_class
class RocMagics(Magics):
    @line_cell_magic
    @no_var_expand
    def roc(self, line: str, cell: str | None = None) -> None:
        """ROC analysis with a live panel. Tab completes columns, options and labels.

        Markers in a data frame, or in a file (%%roc patients.xlsx)::

            %%roc df
            diagnosis ~ CA19-9, CRP (mg/L), albumin
            positive: malignant
            lower: albumin
            cutoff: sensitivity >= 0.90

        A comma separates curves; + joins the predictors of a model, which is
        validated: logistic, firth, lasso, forest, svm, boosting, xgboost, or @your_estimator::

            %%roc df
            diagnosis ~ CRP (mg/L), logistic(log(CA19-9) + spline(age)) as Combined
            positive: malignant
            into: result

        parallel(A + B) is positive if either test is, and serial(A + B) if both are.
        readers(A + B + C) is the mean of several readers, a column each. For a sheet with
        one row a rating, write readers(Rating) with reader:, case: and perhaps modality:.
        paired: no says that each modality had other readers.

        With no data on the first line, the names are the notebook's variables::

            %%roc
            y_test ~ prob_lr, prob_rf

        One line, or a form in which to choose the columns::

            %roc df diagnosis ~ CA19-9, age; positive: malignant
            %roc df
            %roc patients.xlsx; language: zh

        How many patients a study needs. It also takes cases, versus, correlation,
        sensitivity, specificity, margin, ratio, prevalence, parameters, alpha and alternative::

            %%roc sample size
            auc: 0.75
            power: 90%

        Options, one a line::

            positive: malignant        the label, or labels, that mean disease
            negative: benign           the labels of controls; other rows are left out
            probability: risk          the columns that are predicted risks
            lower: albumin             where a low value means disease, or: all
            order: urine = - < + < ++  grades, lowest first
            classes: mild, severe      the class of each score column
            missing: keep              impute a model's predictors; or drop
            cutoff: 5                  or youden, topleft, f1, specificity >= 90%,
                                       or for each curve: CRP = 5, PCT = youden,
                                       or for one group: CRP / Centre A = 8
            cost: 5                    of a missed case, against a false alarm
            prevalence: 5%             for PPV and NPV
            exploratory: true          or the curves whose cut-off was picked from the data
            partial: specificity >= 0.8   the region of a partial AUC
            alternative: greater       or less, two-sided; for comparisons
            ci: bootstrap              or auto, delong, bca
            level: 95%                 also resamples: 2000 and seed: 0
            zones: 0.3, 0.7            zones; or tertiles, or 100, 160 points
            describe: age, sex         for the baseline table; * for all
            relate: stage, APACHE II   levels by stage, and correlations
            adjust: age, sex           for the covariate-adjusted AUC
            subgroups: sex, BMI >= 30  accuracy by each factor, with tests
            indeterminate: US = equivocal   a third result of a test
            by: centre                 a curve for each group
            train: Centre A            the group that fixes model and cut-off
            split: 7:3                 random training and test sets
            cv: auto                   or 5, 5 x 10, loo, bootstrap, optimism, none, @splitter
            n_jobs: 4                  cores to fit with
            select: backward           or forward < 0.05, univariable < 0.1, lasso
            penalty: 1se               of the lasso; or min, or lambda
            per: age = 10; CRP = sd    the unit of an odds ratio
            tune: true                 search a grid inside every fold; or tune: Forest, SVM
            balanced: true             equal class weights in the models
            recalibrate: sigmoid       or isotonic
            fitted: true               score @estimators as they were trained
            id: patient                for several rows a patient
            weight: w                  with weight_type: sampling or frequency
            time: days                 with horizons: 365, 1095 and competing: transplant
            where: age >= 18 and centre != C   the rows to keep
            define: NLR = NEUT / LYMPH a new column; log(CRP) needs none
            unknown: refused, 999      values that mean "not known"
            recode: nodes = None: 0    other values in place of some
            confirmed: CRP, Patient    columns that are as they look
            categories: blood = O, A   codes that are categories, the reference first
            labels: sex = 1: M, 2: F   how codes are printed
            names: crp = CRP (mg/L)    how columns are printed
            sheet: Sheet2              for a file; also encoding: gbk
            primary: Nomogram          the curve that the paper is about; or best
            condition: sepsis          what the text calls the disease
            unit: lesion               and what it calls a row
            show: plot = pr; band      what the panel opens on
            language: zh               or en
            into: result               keep the Analysis in this variable
        """
        from clinroc_jupyter._progress import stoppable

        language, texts = _language(line, cell), (line, cell)
        stop_in = language or (None if has_chinese(texts) else "en")
        with stoppable(stop_in), speaking(language, texts):
            with uncollected():
                from clinroc_jupyter._magic.running import run

            run(self.shell, line, cell)


def _language(line: str, body: str | None) -> str | None:
    """The language that the cell asks for, found before any of it can fail to be read."""
    first, below = (unicodedata.normalize("NFKC", text) for text in (line, body or ""))
    asked = [_LANGUAGE.search(part) for part in first.split(";")]
    asked += [_LANGUAGE.match(part.strip()) for part in below.splitlines()]
    return next((language_named(match[1].strip(" `\"'“”‘’")) for match in asked if match), None)


def register(shell: Any) -> None:
    """Add the magics and their completion. Doing it again replaces them."""
    shell.register_magics(RocMagics)
    # Before IPython 8.6 a matcher is shown one word, and not the cell that gives it a meaning.
    if hasattr(completer, "context_matcher"):
        _add_completion(shell)


def _add_completion(shell: Any) -> None:
    @completer.context_matcher(identifier=_MATCHER, priority=100)
    def matcher(context: completer.CompletionContext) -> completer.SimpleMatcherResult:
        if "%roc" not in context.full_text:
            return {"completions": []}
        from clinroc_jupyter._magic.completion import complete

        lines, typed = context.full_text.split("\n"), context.text_until_cursor
        fragment, choices = complete(lines, context.cursor_line, typed, shell.user_ns)
        completions = [
            completer.SimpleCompletion(text, type=kind) for text, kind in choices.items()
        ]
        return {
            "completions": completions,
            "matched_fragment": fragment,
            "suppress": True,
            "ordered": True,
        }

    matchers = shell.Completer.custom_matchers
    matchers[:] = [m for m in matchers if getattr(m, "matcher_identifier", None) != _MATCHER]
    matchers.append(matcher)
