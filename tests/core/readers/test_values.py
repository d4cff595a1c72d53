"""Every pair of files in values.tsv gives the rate and the likelihood of an independent read."""

import csv

import pytest
from sample_files import INPUTS

import traitscope as ts

CASES = list(csv.DictReader((INPUTS / "values.tsv").read_text().splitlines(), delimiter="\t"))


def load(case):
    words = case["options"].split()
    trait = words[words.index("--trait") + 1] if "--trait" in words else None
    return ts.load(INPUTS / case["tree"], INPUTS / case["traits"], trait, logit="--logit" in words)


def cases(refused):
    chosen = [case for case in CASES if case["tips"].startswith("refuse:") == refused]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["case"])


@cases(refused=False)
def test_the_fit_has_the_expected_values(case):
    fit = ts.fit_bm(load(case), se=None)
    assert fit.data.tree.n_tips == int(case["tips"])
    assert f"{fit.sigma2:.6g}" == case["sigma2"]
    assert f"{fit.log_likelihood:.6g}" == case["log_likelihood"]


@cases(refused=True)
def test_the_refusal_names_its_cause(case):
    with pytest.raises(ts.InputError, match=case["tips"].removeprefix("refuse:")) as refusal:
        load(case)
    assert "swapped" not in str(refusal.value)
