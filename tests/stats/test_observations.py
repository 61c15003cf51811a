import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy

from deepcritical import stats
from deepcritical.errors import InputError

random = np.random.default_rng(7)
DATA = pd.DataFrame({"arm": ["drug", "placebo", "<b>diet"] * 20, "age": random.normal(50, 9, 60)})
DATA["level"] = DATA.age / 3 + 3 * (DATA.arm == "drug") + random.normal(0, 2, 60)
DATA["cured"] = np.where(DATA.level > 17, "yes", "no")
TWO = DATA[DATA.arm != "<b>diet"]


def limits(point):
    return pytest.approx((point.ci_lower, point.ci_upper))


def test_two_groups_match_welch():
    result = stats.compare_groups(TWO, "level", "arm")
    expected = scipy.ttest_ind(*(TWO.level[TWO.arm == arm] for arm in ("drug", "placebo")), equal_var=False)
    assert result.tests["Welch's t"] == pytest.approx(expected.pvalue)
    assert tuple(expected.confidence_interval()) == limits(result.effects["Mean difference, drug − placebo"])


def test_more_groups_match_the_analysis_of_variance():
    result = stats.compare_groups(DATA, "level", "arm")
    samples = [values for _, values in DATA.groupby("arm")["level"]]
    assert result.tests["Welch's ANOVA"] == pytest.approx(scipy.f_oneway(*samples, equal_var=False).pvalue)
    f, explained = scipy.f_oneway(*samples).statistic, result.effects["Variance explained (η²)"]
    assert explained.estimate == pytest.approx(2 * f / (2 * f + 57))
    assert scipy.ncf.cdf(f, 2, 57, 60 * explained.ci_upper / (1 - explained.ci_upper)) == pytest.approx(0.025)
    assert "<b>" not in result._repr_mimebundle_()["text/html"]


def test_correlation_matches_and_counts_missing_rows():
    result = stats.correlate(pd.concat([DATA, pd.DataFrame({"age": [40]})]), "age", "level")
    expected = scipy.pearsonr(DATA.age, DATA.level)
    assert tuple(expected.confidence_interval()) == limits(result.effects["Pearson's r"])
    assert "1 of 61 rows" in str(result)


def test_contingency_matches():
    result = stats.cross_tabulate(TWO, "arm", "cured")
    table = pd.crosstab(TWO.arm, TWO.cured).to_numpy()
    expected = scipy.contingency.relative_risk(table[0, 1], 20, table[1, 1], 20)
    assert tuple(expected.confidence_interval()) == limits(result.effects["Risk ratio"])
    larger = stats.cross_tabulate(DATA, "arm", "cured").effects["Cramér's V"]
    assert larger.estimate == pytest.approx(scipy.contingency.association(pd.crosstab(DATA.arm, DATA.cured)))


@pytest.mark.parametrize(("value", "by"), [("lost", "arm"), ("cured", "arm"), ("level", "age")])
def test_an_unusable_column_is_named(value, by):
    with pytest.raises(InputError, match=f'"({value}|{by})"'):
        stats.compare_groups(DATA, value, by)
