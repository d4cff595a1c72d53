import traitscope as ts
from traitscope.app import Dashboard
from traitscope.app.models.batch import Batch

MAMMALS = ts.example("mammals")


def test_the_rates_follow_a_known_bound_until_it_is_taken_from_the_data_again():
    dashboard = Dashboard(MAMMALS)
    dashboard.bounded.lower = 0
    assert dashboard.multirate.result.lower == 0
    dashboard.bounded.lower = None
    assert dashboard.multirate.result.upper == MAMMALS.values.max()
    dashboard.bounded.lower = 0
    dashboard.bounded.lower = "min"
    assert not dashboard.multirate.result.bounded


def test_bounds_that_code_gives_the_rates_move_the_controls():
    dashboard = Dashboard(MAMMALS)
    dashboard.multirate.upper = 9
    assert (dashboard.analysis.inside, dashboard.bounded.lower) == (True, None)
    assert dashboard.bounded.result.upper == dashboard.multirate.result.upper == 9


def test_the_dashboard_and_its_many_fits_conclude_what_analyse_does():
    analysis = Dashboard(MAMMALS).analysis
    analysis.bounded.lower = 0
    for work in (analysis.rate_test, analysis.bounds_test):
        work.active = True
    found = ts.analyse(MAMMALS, lower=0)
    assert analysis.verdicts.paragraph == found.paragraph
    batch = Batch(analysis)
    batch.start()
    (row,) = batch.result.fits.itertuples()
    assert (row.trait, row.lower, row.rates_p) == ("log(body_mass)", 0, found.rates.p_value)
