"""Set gnn beside its peers. Run nothing else meanwhile."""

import argparse

import accuracy
import features
import maps
import speed


def main() -> None:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    tables = ["speed", "shapes", "fresh", "features", "accuracy", "untuned", "maps", "forecast"]
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)} (default: all)")
    parser.add_argument("--only", default="", help="the workloads or data sets to run, separated by commas")
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of this many")
    options = parser.parse_args()
    only = set(options.only.split(",")) - {""}
    for table in options.tables or tables:
        match table:
            case "speed" | "shapes" | "fresh":
                speed.print_speed(table, only, options.repeats)
            case "features":
                features.print_features(only)
            case "accuracy" | "untuned":
                accuracy.print_accuracy(table == "untuned", only)
            case "maps":
                maps.print_maps(only)
            case "forecast":
                accuracy.print_forecasts()
            case _:
                parser.error(f"there is no table {table}")


if __name__ == "__main__":
    main()
