"""The published data sets that come with the package."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.readers.loading import load

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    """A published data set. The first trait is the usual one.

    `log` says that it needs logging, and `logged` that its file holds logarithms.
    `bounds` are the trait's `lower` and `upper`, where they are known.
    `groups` is the column that puts the species into groups.
    """

    title: str
    traits: tuple[str, ...]
    credit: str
    log: bool = False
    logged: bool = False
    time_unit: str = "Myr"
    bounds: Mapping[str, float] = field(default_factory=dict)
    groups: str | None = None


EXAMPLES = {
    "anoles": Example(
        "Greater Antillean anoles",
        ("SVL", "HL", "HLL", "FLL", "LAM", "TL"),
        "Mahler, Revell, Glor & Losos 2010, Evolution 64:2731; as distributed in phytools",
        logged=True,
        time_unit="",  # The tree is scaled to a height of 6.
        groups="ecomorph",
    ),
    "mammals": Example(
        "Carnivores and ungulates",
        ("body_mass",),
        "Garland, Harvey & Ives 1992, Systematic Biology 41:18; as distributed in phytools",
        log=True,
    ),
    "liolaemids": Example(
        "Liolaemid lizards",
        ("temperature",),
        "Esquerré et al. 2019; as distributed in phytools",
        groups="parity",
    ),
    "turtles": Example(
        "Turtles",
        ("log_size",),
        "Jaffe, Slater & Alfaro 2011, Biology Letters 7:558; as distributed in geiger",
        logged=True,
    ),
    "primates": Example(
        "Primates",
        ("log_size",),
        "Redding, DeWolff & Mooers 2010, Conservation Biology 24:1052; tree by Vos & Mooers 2006; "
        "as distributed in geiger",
        logged=True,
    ),
    "fruit": Example(
        "Fruit in the diet of primates",
        ("fruit_percent",),
        "Wilman et al. 2014, EltonTraits 1.0; tree by Fritz et al. 2009; as distributed in "
        "viralemergence/iceberg",
        bounds={"lower": 0, "upper": 100},
    ),
    "grunts": Example(
        "Grunts on and off coral reefs",
        (
            *("head_height", "body_size", "adductor_mass", "ascending_process", "raker_length"),
            *("eye_width", "buccal_length", "buccal_width", "head_length"),
        ),
        "The case study of May & Moore 2020, Systematic Biology 69:530; as distributed in the "
        "RevBayes tutorials (CC BY 4.0)",
        logged=True,
        time_unit="",  # The tree is scaled.
        groups="habitat",
    ),
}


def example(name: str, trait: str | None = None) -> Dataset:
    """A published data set, ready to fit.

    Parameters
    ----------
    name
        "anoles", "mammals", "liolaemids", "turtles", "primates", "fruit" or "grunts". Fruit is a
        percentage, so fit it with `lower=0, upper=100`. The anoles, liolaemids and grunts have
        groups.
    trait
        One of the set's traits; by default its usual one. The anoles and grunts have several.
    """
    if not isinstance(name, str) or name not in EXAMPLES:
        raise InputError(f'There is no example "{name}". Choose from {", ".join(EXAMPLES)}.')
    traits = EXAMPLES[name].traits
    if trait is not None and trait not in traits:
        raise InputError(f'The {name} have no trait "{trait}". Choose from {", ".join(traits)}.')
    return _load(name, trait or traits[0])


@cache
def _load(name: str, trait: str) -> Dataset:
    source = EXAMPLES[name]
    files = _FOLDER / f"{name}.nwk", _FOLDER / f"{name}.csv"
    data = load(*files, trait, source.log, groups=source.groups)
    scale = "log" if source.logged else data.scale
    return replace(data, scale=scale, credit=source.credit, time_unit=source.time_unit)
