"""`recommend` with and without its shortcuts: how much time they save, and whether the frontier is the same.

python benchmarks/search.py [DESIGN] [--only A,B]
"""

import argparse
from pathlib import Path

import railwright

EXAMPLE = Path(__file__).parents[1] / "examples" / "recommend.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("design", nargs="?", default=EXAMPLE)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    walls_s, frontiers = [], []
    for exhaustive in (False, True):
        found = railwright.recommend(options.design, only=options.only, exhaustive=exhaustive).to_dict()
        walls_s.append(found["run"]["wall_s"])
        frontiers.append([(each["cost_usd"], round(each["time_s"], 6)) for each in found["frontier"]])
        print(f"{'exhaustive' if exhaustive else 'default':<10} {walls_s[-1]:6.1f} s  {found['counts']}")
        print(f"{'':<10} {frontiers[-1]}", flush=True)
    same = "the same" if frontiers[0] == frontiers[1] else "another"
    print(f"The shortcuts are {walls_s[1] / walls_s[0]:.1f} times as fast, and give {same} frontier.")


if __name__ == "__main__":
    main()
