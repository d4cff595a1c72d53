"""traitscope beside the R packages, on the same data in the same run.

micromamba create -n rpeers -c conda-forge r-phytools r-geiger r-phylolm
micromamba run -n rpeers which Rscript
python benchmarks/peers.py --rscript THAT_PATH
"""

import argparse
import math
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import call_seconds, duration, header, row, unseen

import traitscope as ts
from traitscope.export.newick import newick
from traitscope.export.tables import csv_bytes, data_table

FITS = {
    "multirate": ("phytools::multirateBM", partial(ts.fit_multirate, lam=1, ties="exact", se=None)),
    "bounded": ("phytools::bounded_bm", partial(ts.fit_bounded, se=None)),
    "groups": (
        "make.simmap and brownie.lite, 100 histories",
        partial(ts.group_rates, lam=math.inf, se=None, transitions="equal", replicates=0),
    ),
    "bm": ("phylolm, BM", partial(ts.fit_bm, se=None)),
    "ou": ("phylolm, OU", partial(ts.fit_ou, se=None)),
}
CASES = [
    ("multirate", "mammals"),
    ("bounded", "mammals"),
    ("bounded", "anoles"),
    ("bounded", "liolaemids"),
    ("groups", "liolaemids"),
    ("bm", "liolaemids"),
    ("ou", "liolaemids"),
]


def run_peer(rscript: str, model: str, data: ts.Dataset) -> tuple[float, float]:
    """The peer's seconds, without starting R or reading files, and its log-likelihood."""
    with tempfile.TemporaryDirectory() as folder:
        tree, traits = Path(folder, "tree.nwk"), Path(folder, "traits.csv")
        tree.write_text(newick(data.tree))
        traits.write_bytes(csv_bytes(data_table(data)))
        command = [rscript, Path(__file__).with_suffix(".R"), model, tree, traits]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, log_likelihood = map(float, printed.split()[-2:])
    return seconds, log_likelihood


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--models", nargs="+", choices=FITS, default=list(FITS))
    options = parser.parse_args()
    header("Peer", "Data", "Peer's time", "Ours", "Ratio", "Peer's logL", "Ours")
    for model, name in CASES:
        if model in options.models:
            (peer, fit), data = FITS[model], ts.example(name)
            our_fit = fit(data).log_likelihood
            # The machine's speed wanders, so ours is timed on both sides of the peer.
            before = call_seconds(fit, partial(unseen, data), 1)
            theirs, their_fit = run_peer(options.rscript, model, data)
            ours = statistics.median(before + call_seconds(fit, partial(unseen, data), 1))
            ratio = f"{float(f'{theirs / ours:.2g}'):,.0f}×"
            times = duration(theirs), duration(ours), ratio
            row(peer, f"{name} ({data.tree.n_tips})", *times, f"{their_fit:.4f}", f"{our_fit:.4f}")


if __name__ == "__main__":
    main()
