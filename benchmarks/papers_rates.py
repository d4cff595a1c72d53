"""The five results of Revell (2021), at full design. docs/papers.md holds the outcome."""

import argparse

import numpy as np

from traitscope.inference import studies_rates as study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=100, help="data sets for each scenario")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    branches, mammals = (
        study.rate_study(options.replicates, seed=options.seed),
        study.mammal_rates(),
    )
    tables = {
        "Correlation of true and estimated log rates": study.rate_correlations(branches),
        "Mean estimate in each regime": study.regime_means(branches),
        "Constant rate": study.constant_rate_spread(branches),
        "Mammals: branch rates by order": study.mammal_orders(mammals),
        "Mammals: correlation of log rates across λ": np.log(mammals).corr(),
    }
    for title, table in tables.items():
        print(f"{title}\n{table.to_string(float_format='{:.3g}'.format)}\n")
    print(f"Fits that converged: {branches.converged.mean():.2%}")


if __name__ == "__main__":
    main()
