"""The steps of notebook 06 from a cohort to its verdict."""

import mirlib as ml


def verdict(cohort, seed, whole_search=False):
    """The verdict's level. Unless `whole_search`, the search is a small one: two repeats, and five miRNAs by t-test."""
    study = ml.evaluate.design_study(cohort)
    small = {"selectors": "t-test", "classifiers": "logistic", "panel_size": 5}
    search = ml.evaluate.plan_search(study, **({} if whole_search else small))
    result = ml.evaluate.nested_cv(study, search, n_repeats=5 if whole_search else 2, seed=seed)
    p = ml.evaluate.permutation_test(result, 99, seed).p
    suspects, added = ml.stats.confounders(study.cohort), None
    # Without a signal, the added value cannot change the verdict.
    if p < 0.05 and (rivals := suspects.query("confounded and adjustable")["column"].tolist()):
        added = ml.evaluate.nested_performance(result).added_value(study.covariates(rivals), seed)
    return ml.panel_verdict(p, suspects, added).level
