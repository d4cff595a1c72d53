import math
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import toytree
from distributed import Client, LocalCluster
from sample_files import case_files

import traitscope as ts
from traitscope.export.newick import newick

TREES = [ts.simulate_tree(12, seed=seed) for seed in range(3)]
TEXT = "".join(map(newick, TREES))
TABLE = pd.DataFrame(
    {name: ts.simulate(TREES[0], seed=seed).values for seed, name in enumerate(("x", "y"))},
    index=TREES[0].tip_names,
)
QUICK = {"lam": 0.5, "replicates": 19, "seed": 7}


@pytest.fixture(scope="module")
def many():
    return ts.analyse_many(TEXT, TABLE, **QUICK)


def test_a_row_equals_the_analysis_of_its_tree_alone(many):
    assert many.fits[["tree", "trait"]].values.tolist() == [[n, t] for n in (1, 2, 3) for t in "xy"]
    data, row = ts.load(TREES[2], TABLE, "y"), many.fits.iloc[-1]
    assert row.sigma2 == ts.fit_bounded(data).sigma2
    assert row.rates_verdict == ts.rate_variation_test(data, 19, 7).verdict
    assert row.bounds_p == ts.bounds_test(data, 19, 7).p_value
    rates = many.tip_rates.query("tree == 3 and trait == 'y'").set_index("tip")["rate"]
    assert rates.to_dict() == ts.fit_multirate(data, 0.5).tip_rates.to_dict()


def test_the_summaries_span_the_trees(many):
    rates = sorted(many.tip_rates.query("trait == 'x' and tip == 't1'")["rate"])
    tip = many.tip_summary.query("trait == 'x' and tip == 't1'").iloc[0]
    assert rates[0] < tip["low"] < tip["median"] == rates[1] < tip["high"] < rates[2]
    test = many.verdicts.query("trait == 'y' and test == 'rates'").iloc[0]
    p = many.fits.query("trait == 'y'")["rates_p"]
    assert (test.trees, test.supported, test.p_max) == (3, (p <= 0.05).sum(), p.max())
    assert f"evidence of rate variation: on {test.supported} of 3 trees" in repr(many)


def assert_same(result, reference):
    for table in ("fits", "tip_rates", "failures", "changes"):
        ours, theirs = getattr(result, table), getattr(reference, table)
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize("workers", [1, 3])
def test_the_number_of_threads_changes_nothing(many, workers):
    with ThreadPoolExecutor(workers) as pool:
        assert_same(ts.analyse_many(TEXT, TABLE, **QUICK, executor=pool), many)


def test_a_dask_cluster_gives_the_same_numbers(many):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        assert_same(ts.analyse_many(TEXT, TABLE, **QUICK, executor=client.get_executor()), many)


def test_progress_rises_within_a_tree_and_can_cancel_there():
    shares = []

    def progress(done, total):
        shares.append(done / total)
        if done:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        ts.analyse_many(TREES[0], TABLE, "x", progress=progress)
    assert 0 < shares[-1] < 0.1


def test_bad_trees_are_reported_and_the_rest_are_kept():
    trees = ["no-such.nwk", "((t1:1,t2:1):-1,t3:2);", TEXT, toytree.tree(newick(TREES[0]))]
    result = ts.analyse_many(trees, TABLE, models="bounded", replicates=0)
    assert result.fits["tree"].unique().tolist() == [3, 4, 5, 6]
    assert result.failures["tree"].tolist() == [1, 1, 2, 2]
    assert "negative length" in result.failures["message"].iloc[-1]
    assert "Tree 2, x, failed" in repr(result)


def test_a_model_that_fails_does_not_lose_the_other():
    result = ts.analyse_many(TREES, TABLE, "x", se=None, upper="min", replicates=0)
    assert result.failures["step"].tolist() == ["bounded"] * 3
    assert len(result.tip_rates) == 36


def test_burnin_and_thinning_keep_the_trees_numbers():
    counts = []
    options = {"lam": math.inf, "models": "multirate", "replicates": 0, "burnin": 2, "max_trees": 3}
    result = ts.analyse_many(TEXT * 3, TABLE, "x", **options, progress=lambda *n: counts.append(n))
    assert result.fits["tree"].tolist() == [3, 6, 9]
    assert counts[-1] == (3, 3)
    assert "λ: median ∞" in repr(result)


def test_changes_to_the_data_are_counted_over_the_trees():
    table = case_files("missing-values")[1]
    result = ts.analyse_many(case_files("multi-tree")[0], table, log=True, replicates=0)
    assert result.fits["tree_name"].tolist() == ["STATE_0", "STATE_1000", "STATE_2000"]
    assert result.changes.query("note.str.contains('Lemur_catta')")["trees"].tolist() == [3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lam": -1}, "λ is -1"),
        ({"lower": 99, "models": "bounded"}, "Nothing could be fitted"),
        ({"models": "best"}, "models"),
        ({"burnin": 3}, "burnin"),
        ({"replicates": -1}, "replicates"),
        ({"trait": ["x", "y"], "se": "y"}, "one column of them for each"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.analyse_many(TREES, TABLE, **options)


def test_one_tree_is_summarised_without_a_range():
    data = ts.example("anoles")
    values = dict(zip(data.tree.tip_names, data.values, strict=True))
    summary = ts.analyse_many([data.tree], values, replicates=0).summary()
    assert "fastest tip" in summary
    assert " to " not in summary


def test_the_notes_name_what_any_trait_lost_and_warn_of_too_few_replicates():
    notes = ts.analyse_many(TEXT, TABLE.assign(y=TABLE.y.drop("t3")), lam=1, replicates=3).notes
    assert "y: Dropped 1 tip with no value of y: t3." in notes
    assert "With fewer than 19 replicates, p cannot fall to 0.05." in notes


def test_a_bound_can_belong_to_one_trait():
    table = TABLE.assign(wide=100 * TABLE["x"])
    top = float(TABLE["x"].max() + 1)
    fits = ts.analyse_many(
        TREES[:1], table, ["x", "wide"], se=None, upper={"x": top}, replicates=0
    ).fits
    assert fits["upper"].tolist() == [top, table["wide"].max()]
    with pytest.raises(ts.InputError, match="bound for 'y2'"):
        ts.analyse_many(TREES[:1], table, "x", upper={"y2": top})


def test_editing_a_table_leaves_the_result_as_it_was(many):
    before, fits = many.summary(), many.fits
    fits["sigma2"] = 0.0
    assert many.summary() == before


def test_a_missing_file_is_named_before_the_burnin_is_judged(tmp_path):
    with pytest.raises(ts.InputError, match="No such file"):
        ts.analyse_many(tmp_path / "absent.trees", TABLE, burnin=1000)
