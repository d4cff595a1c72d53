"""The registry. A model that is listed here reaches every interface."""

from importlib import import_module

from traitscope.declarations import Analysis, Model, Scenario, Setting

_FOLDERS = (
    "multirate",
    "bounded",
    "landscape",
    "gaussian",
    "groups",
    "trend",
    "shifts",
)

MODELS: dict[str, Model] = {
    model.key: model
    for folder in _FOLDERS
    for model in import_module(f"traitscope.{folder}.model").MODELS
}
ANALYSES: dict[str, Analysis] = {
    analysis.name: analysis for m in MODELS.values() for analysis in (m.fit, *m.analyses)
}
SCENARIOS: dict[str, Scenario] = {s.name: s for m in MODELS.values() for s in m.scenarios}


def settings_of(*analyses: Analysis) -> dict[str, Setting]:
    """Their settings by name. Where defaults differ, one that is not None is taken."""
    found: dict[str, Setting] = {}
    for setting in (setting for analysis in analyses for setting in analysis.settings):
        if setting.name not in found or found[setting.name].default is None:
            found[setting.name] = setting
    return found


def shared_by(analysis: Analysis, chosen: dict, inside: tuple) -> dict:
    """The settings of one analysis among several that are run with one set of options.

    The options' bounds are those of the bounded model. A model that is free by default gets the
    bounds `inside` instead.
    """
    optional = {s.name for s in analysis.settings if s.default is None}
    within = {
        side: bound
        for side, bound in zip(("lower", "upper"), inside, strict=True)
        if side in optional
    }
    return analysis.pick(chosen | within)


def batch_of(model: str) -> list[Analysis]:
    """What `analyse_many` runs of a model: its fit, and its tests."""
    declared = MODELS[model]
    return [declared.fit, *(analysis for analysis in declared.analyses if analysis.finding)]


def lineage(analysis: Analysis) -> list[Analysis]:
    """The analyses that lead from the data to this one, which is last."""
    return [analysis] if analysis.of == "data" else [*lineage(ANALYSES[analysis.of]), analysis]
