"""The study of Boucher & Démery (2016), at full design. docs/papers.md holds the outcome."""

import argparse
import time

import traitscope as ts
from traitscope.inference import studies_bounds as study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=100, help="for each level and tree size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--csv", help="where to write a row for each data set")
    options = parser.parse_args()

    ts.compare_models(ts.simulate(ts.simulate_tree(15)), replicates=0)  # Compile before timing.
    wall, cpu = time.perf_counter(), time.process_time()
    fits = study.bounds_study(options.replicates, seed=options.seed)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if options.csv:
        fits.to_csv(options.csv, index=False)

    tables = {
        "Median errors of the bounded fit": study.estimation_errors(fits).groupby("H/τ").median()
    }
    for truth in study.LEVELS:
        wins = study.aic_wins(fits, truth)
        tables[f"Share of {truth} data sets won by AIC"] = wins.groupby(level=0).mean()
        tables[f"Share of {truth} data sets that {truth} wins, by size"] = wins[truth].unstack()
    for title, table in tables.items():
        print(f"{title}\n{table.to_string(float_format='{:.3g}'.format)}\n")
    print(f"Bounded fits that converged: {fits.converged.sum():,} of {len(fits):,}")
    print(f"{len(fits):,} data sets, three models each: {wall:.0f} s, and {cpu:.0f} s of CPU")


if __name__ == "__main__":
    main()
