"""Score gnn's default maps beside those of R's kohonen, on the same grid."""

from collections.abc import Iterator
from statistics import fmean

from programs import MODEL, data, gnn, label_of, print_table, rscript, run

ERRORS = ["quantization_error", "topographic_error"]


def map_rows(only: set[str]) -> Iterator[list[str]]:
    for table in ("iris", "satellite-train", "letter-train", "friedman-train", "diabetes-train"):
        if only and table not in only:
            continue
        command = gnn("train", "som", data(table), "--ignore", label_of(table), "--clusters", "0", "-o", MODEL)
        ours = [run([*command, "--seed", str(seed)]).printed for seed in range(1, 6)]
        grid = ours[0]["settings"]["grid"]
        peer = run(rscript("r", "maps.R", data(table), *grid.split("x"))).printed
        yield [table, grid, *(f"{fmean(one['train'][key] for one in ours):.3f} / {peer[key]:.3f}" for key in ERRORS)]


def print_maps(only: set[str]) -> None:
    print_table(["Table", "Grid", "Quantization error, gnn / R", "Topographic error, gnn / R"], map_rows(only))
