"""From a tree and a table to a `Dataset`."""

import csv
from pathlib import Path

import numpy as np

from traitscope.data.dataset import Dataset
from traitscope.data.newick import parse_newick
from traitscope.data.pruning import prune
from traitscope.data.tree import Tree


def load(tree, traits, trait=None, log=False, se=None):
    """Match a Newick tree to a CSV table or a dict."""
    if not isinstance(tree, Tree):
        text = tree if str(tree).startswith("(") else Path(tree).read_text()
        tree = parse_newick(text.strip().rstrip(";"), {}).tree
    if isinstance(traits, str | Path):
        header, *rows = csv.reader(Path(traits).read_text().splitlines())
        trait = trait or header[1]
        traits = {row[0]: float(row[header.index(trait)]) for row in rows}
    tree = prune(tree, np.array([name in traits for name in tree.tip_names])).tree
    values = np.array([traits[name] for name in tree.tip_names])
    trait = trait or "trait"
    errors = None if se is None else [se[name] for name in tree.tip_names]
    return Dataset(
        tree, np.log(values) if log else values, errors, f"log({trait})" if log else trait
    )
