"""Weights reach every classifier within a user's estimator."""

import numpy as np
import pytest
import sklearn
from modelling import FOLDS, patients, predicted
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clinroc_jupyter import Model, RocError

TABLE, Y = patients(120)
X, WEIGHT = TABLE[["age", "CRP"]], np.linspace(0.1, 3, 120)


def estimators(asking):
    def linear():
        own = LogisticRegression()
        return (
            own.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
            if asking
            else own
        )

    def scaled(last):
        scaler = StandardScaler()
        return make_pipeline(
            scaler.set_fit_request(sample_weight=False) if asking else scaler, last
        )

    def scorer(name):
        return get_scorer(name).set_score_request(sample_weight=True) if asking else name

    return [
        RFECV(linear(), cv=2, scoring=scorer("accuracy") if asking else None),
        scaled(RFECV(linear(), cv=2, scoring=scorer("roc_auc"))),
        StackingClassifier([("a", scaled(linear()))], linear(), cv=2),
        VotingClassifier([("a", scaled(linear())), ("b", linear())], voting="soft"),
    ]


def routed(estimator):
    options = {"cv": FOLDS, "method": "predict_proba", "params": {"sample_weight": WEIGHT}}
    return cross_val_predict(estimator, X, Y, **options)[:, 1]


@pytest.mark.parametrize("which", range(4))
def test_weights_are_routed_whether_or_not_the_user_has_asked(which):
    with sklearn.config_context(enable_metadata_routing=True):
        asking = estimators(True)[which]
        expected = routed(asking)
        np.testing.assert_allclose(
            predicted(Model(estimator=asking), X, Y, weight=WEIGHT).scores, expected
        )
    plain = Model(estimator=estimators(False)[which])
    np.testing.assert_allclose(predicted(plain, X, Y, weight=WEIGHT).scores, expected)


def test_a_step_that_asks_for_the_weights_gets_them():
    with sklearn.config_context(enable_metadata_routing=True):
        steps = (
            step.set_fit_request(sample_weight=True)
            for step in (StandardScaler(), LogisticRegression())
        )
        estimator = make_pipeline(*steps)
        expected = routed(estimator)
    np.testing.assert_allclose(
        predicted(Model(estimator=estimator), X, Y, weight=WEIGHT).scores, expected
    )


def test_a_member_that_takes_no_weights_is_named():
    stack = StackingClassifier([("a", make_pipeline(StandardScaler(), KNeighborsClassifier()))])
    with pytest.raises(RocError, match="KNeighborsClassifier takes no sample_weight"):
        predicted(Model(estimator=stack), X, Y, weight=WEIGHT)
