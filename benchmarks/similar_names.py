"""Of the pairs of names that rung 5 of `exhibitors` is about, count those that are compared.

python benchmarks/similar_names.py FILE... --sample 300
"""

import argparse
from pathlib import Path

import numpy as np

import samewise
from samewise.fields.compare.measures import TRIGRAM, measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=300, help="names to try against all")
    args = parser.parse_args()
    (population,) = samewise.resolve(*args.files, preset="exhibitors")._populations
    ruled, (left, right) = population.resolution.packed.ruled, population.resolution.candidates
    names, of_row = ruled.vocabularies["name"].texts, ruled.columns["name"]
    a, b = np.append(of_row[left], of_row[right]), np.append(of_row[right], of_row[left])
    everyone, found = np.arange(len(names), dtype=np.int32), {0.6: [], 0.85: []}
    for name in np.random.default_rng(0).permutation(everyone)[: args.sample]:
        similarity = measured(names, np.full_like(everyone, name), everyone, TRIGRAM)
        for bound, were_compared in found.items():
            similar = everyone[(similarity >= bound) & (everyone != name)]
            were_compared += np.isin(similar, b[a == name]).tolist()
    for bound, were_compared in found.items():
        print(f"similarity {bound} or more: {sum(were_compared):,} of {len(were_compared):,}")


if __name__ == "__main__":
    main()
