"""Does a landscape give the simpler models that it holds, on real data?

    python benchmarks/landscape_identities.py [--hard FOLDER]

Prints how far its log-likelihood is from bounded BM's, and from dense matrices for OU and a trend.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import header, row

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.readers.loading import trait_columns

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from landscape_reference import normal_log_likelihood


def misses(data: ts.Dataset) -> list[float]:
    flat = ts.fit_landscape(data, shape=(0, 0, 0)).log_likelihood
    bm, mean, height = ts.fit_bm(data), data.values.mean(), data.tree.height
    known = replace(data, se=np.full(data.tree.n_tips, bm.fitted_se or 0.0))
    sigma2, alpha, trend = bm.sigma2, 2 / height, data.values.std() / height
    far = mean + 6 * np.ptp(data.values) * np.array([-1, 1])
    shapes = (lambda x: alpha / sigma2 * (x - mean) ** 2), (lambda x: -2 * trend / sigma2 * x)
    ou, line = (ts.fit_landscape(known, *far, v, sigma2, None).log_likelihood for v in shapes)
    return [
        flat - ts.fit_bounded(data).log_likelihood,
        ou - normal_log_likelihood(known, sigma2, alpha, mean),
        line - normal_log_likelihood(known, sigma2, trend=trend),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hard", type=Path)
    folder, sets = parser.parse_args().hard, {name: ts.example(name) for name in EXAMPLES}
    for tree in sorted(folder.glob("*.nwk")) if folder else ():
        table = tree.with_suffix(".csv")
        sets[tree.stem] = ts.load(tree, table, trait=trait_columns(tree, table)[0])
    header("Data", "Flat", "Parabola", "Slope")
    for name, data in sets.items():
        row(f"{name} ({data.tree.n_tips:,})", *(f"{abs(miss):.4f}" for miss in misses(data)))


if __name__ == "__main__":
    main()
