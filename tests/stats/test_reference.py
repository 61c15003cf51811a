"""Every value that metafor computed for nine published meta-analyses."""

import json

import pytest

from deepcritical import stats
from deepcritical.models import Protocol

TABLES = {
    "axfors2021": ["RR", "OR", "RD", "RR_keep_double_zero", "OR_keep_double_zero"],
    "bcg": ["RR", "OR", "RD"],
    "cannon2006_k2": ["RR", "OR", "RD"],
    "egger2001": ["RR", "OR", "RD"],
    "gibson2002": ["MD", "SMD"],
    "hackshaw1998": ["OR"],
    "hart1999": ["IRR"],
    "molloy2014": ["ZCOR"],
    "pritz1997": ["PLO"],
}


def estimate(value, **more):
    return value.model_dump() | {"statistic": value.estimate / value.se} | more


def limits(interval):
    return interval and {"lower": interval.ci_lower, "upper": interval.ci_upper}


def model(fit):
    result = estimate(fit, Q_df=fit.k - 1)
    if fit.knapp_hartung:
        result["knapp_hartung"] = estimate(fit.knapp_hartung, df=fit.k - 1)
        result["knapp_hartung_modified"] = estimate(fit.knapp_hartung_modified, df=fit.k - 1)
        result["prediction_interval"] = {
            "normal": limits(fit.prediction["normal"]),
            "t_k_minus_2": limits(fit.prediction.get("t")),
            "knapp_hartung_t_k_minus_1": limits(fit.prediction["knapp_hartung"]),
        }
    return result


def in_reference_layout(analysis, rows):
    effects = {effect.study: effect for effect in analysis.effects}
    result = {
        "k": analysis.k,
        "studies": [
            {"study": row.study, "included": bool(effect)}
            | {"yi": effect and effect.yi, "vi": effect and effect.vi}
            | {"weight_percent_REML": effect and effect.weight}
            for row in rows
            for effect in [effects.get(row.study)]
        ],
        "models": {name: model(fit) for name, fit in analysis.models.items()},
        "tau2_ci_q_profile": limits(analysis.tau2_interval),
        "trim_and_fill": {
            name: estimate(fill, k0=len(fill.filled_yi)) for name, fill in analysis.trim_and_fill.items()
        },
        "leave_one_out_REML": [estimate(fit, omitted=fit.study) for fit in analysis.leave_one_out],
        "mantel_haenszel": analysis.mantel_haenszel and estimate(analysis.mantel_haenszel),
        "peto": analysis.peto and estimate(analysis.peto),
    }
    if egger := analysis.egger:
        result["egger"] = {
            "classical": egger.model_dump() | {"t": egger.intercept / egger.se, "df": analysis.k - 2},
            "mixed_effects_REML": {"slope": egger.mixed_slope, "z": egger.mixed_z, "p": egger.mixed_p},
        }
    if split := analysis.subgroups:
        result["subgroup"] = {
            "column": split.column,
            "groups": {name: model(fit) for name, fit in split.groups.items()},
            "between_separate_tau2": split.between.model_dump(),
            "between_shared_tau2": split.between_shared.model_dump() | {"tau2": split.shared_tau2},
        }
    if line := analysis.regression:
        result["meta_regression_REML"] = line.model_dump() | {
            "coefficients": {"intercept": estimate(line.intercept), "slope": estimate(line.slope)},
            "coefficients_knapp_hartung": {
                "intercept": estimate(line.intercept_knapp_hartung),
                "slope": estimate(line.slope_knapp_hartung),
            },
            "QM": (line.slope.estimate / line.slope.se) ** 2,
            "QM_p": line.slope.p,
            "QE": line.residual.Q,
            "QE_p": line.residual.p,
        }
    return result


def differences(ours, theirs, path=""):
    if isinstance(theirs, dict):
        return [found for key in theirs for found in differences(ours[key], theirs[key], f"{path}.{key}")]
    if isinstance(theirs, list):
        pairs = enumerate(zip(ours, theirs, strict=True))
        return [found for index, pair in pairs for found in differences(*pair, f"{path}[{index}]")]
    if isinstance(theirs, int | float):
        same = abs(ours - theirs) <= 1e-6 * abs(theirs) + (1e-4 if path.endswith(("I2", "R2")) else 1e-8)
    else:
        same = ours == theirs
    return [] if same else [f"{path}: {ours} is not {theirs}"]


@pytest.mark.parametrize(("name", "key"), [(name, key) for name, keys in TABLES.items() for key in keys])
def test_every_value_matches_metafor(shared, published, name, key):
    measures = json.loads((shared / "meta-analysis" / f"{name}.json").read_text())["measures"]
    assert list(measures) == sorted(TABLES[name], key=list(measures).index)
    expected, rows, measure = measures[key], published(name), key.split("_")[0]
    del expected["scale"]
    small = expected.pop("small_k", {})
    analysis = stats.meta_analyse(
        rows,
        measure,
        subgroup=expected.get("subgroup", {}).get("column"),
        moderator=expected.get("meta_regression_REML", {}).get("column"),
        keep_double_zero=key != measure,
    )
    assert differences(in_reference_layout(analysis, rows), expected) == []
    included = [row for row in rows if row.study in {effect.study for effect in analysis.effects}]
    for k, case in zip((2, 3), small.values(), strict=False):
        few = in_reference_layout(stats.meta_analyse(included[:k], measure), included[:k])
        assert differences(few["models"], case) == []


def rounded(verdict):
    return [round(getattr(verdict.pooled, name), 2) for name in ("estimate", "ci_lower", "ci_upper")]


def test_bcg_prevents_tuberculosis(published):
    verdict = stats.decide(published("bcg"), Protocol(direction="decrease"))
    assert (verdict.verdict, verdict.pooled.measure, rounded(verdict)) == (
        "supported",
        "RR",
        [0.49, 0.33, 0.73],
    )
    assert any("6 quasi-randomised trials" in caveat for caveat in verdict.caveats)
    reverse = stats.decide(published("bcg"), Protocol(direction="increase"))
    assert (reverse.verdict, reverse.opposite) == ("refuted", True)


def test_hydroxychloroquine_does_not_reduce_deaths(published):
    verdict = stats.decide(published("axfors2021", design="randomised"), Protocol(direction="decrease"))
    assert (verdict.verdict, verdict.opposite, verdict.pooled.k) == ("refuted", False, 18)
    assert verdict.pooled.estimate == pytest.approx(1.06, abs=0.011)
    assert 0.9 < verdict.pooled.ci_lower < 1
    assert verdict.flips_without == ["RECOVERY"]


def test_the_models_disagree_on_magnesium(published):
    verdict = stats.decide(published("egger2001", design="randomised"), Protocol(direction="decrease"))
    assert (verdict.verdict, verdict.deciding_step) == ("inconclusive", "cross-check of the models")
    assert "0.51" in verdict.reason
    assert "1.01" in verdict.reason
    assert verdict.trial_size is None


def test_passive_smoking_is_an_association(published):
    verdict = stats.decide(published("hackshaw1998", measure="OR"), Protocol(direction="increase"))
    assert (verdict.verdict, verdict.certainty, verdict.pooled.k) == ("supported", "low", 37)
    assert rounded(verdict) == [1.24, 1.13, 1.38]
    assert "these data alone do not establish cause" in verdict.reason


def test_warfarin_prevents_stroke(published):
    rows = published("hart1999", measure="IRR", design="randomised")
    verdict = stats.decide(rows, Protocol(direction="decrease"))
    assert (verdict.verdict, verdict.certainty, verdict.pooled.k) == ("supported", "moderate", 6)
