"""Score gnn with no flags, beside scikit-learn's untuned models and R's forecasters."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, geometric_mean

from programs import BENCH, MODEL, PEERS, data, gnn, print_table, python, rscript, run

COMMANDS = ["train mlp", "train rbf", "train lvq", "compare"]
RIVALS = ["MLP", "SVM", "1-NN", "Forest", "Boosting"]


def test_score(command: str, train: Path, test: Path) -> tuple[float, float]:
    seconds = run(gnn(*command.split(), train, "-o", MODEL)).wall_seconds
    scores = run(gnn("eval", MODEL, test)).printed
    return scores.get("accuracy", scores.get("r2")), seconds


def accuracy_rows(trains: list[Path]) -> Iterator[list[str]]:
    columns: dict[str, list[float]] = {name: [] for name in COMMANDS + RIVALS}
    for train in trains:
        test = train.with_name(train.name.replace("-train", "-test"))
        peer = run(python("openblas", "quality.py", train, test)).printed
        row = [train.name.removesuffix("-train.csv") + ("" if peer["classes"] else " (R²)")]
        for command in COMMANDS:
            if command == "train lvq" and not peer["classes"]:
                row.append("")
                continue
            score, seconds = test_score(command, train, test)
            columns[command].append(score)
            row.append(f"{score:.3f} ({seconds:.1f} s)")
        for rival in RIVALS:
            columns[rival].append(peer[rival])
            row.append(f"{peer[rival]:.3f}")
        yield row
    yield ["mean", *(f"**{fmean(scores):.3f}**" if len(scores) == len(trains) else "" for scores in columns.values())]


def print_accuracy(untuned: bool, only: set[str]) -> None:
    trains = sorted((PEERS / "tables/untuned" if untuned else BENCH / "data").glob("*-train.csv"))
    trains = [train for train in trains if not only or train.name.removesuffix("-train.csv") in only]
    print_table(["Table", *(f"`{command}`" for command in COMMANDS), *RIVALS], accuracy_rows(trains))


def forecast_rows() -> Iterator[list[object]]:
    errors = []
    for name, period, horizon in (("airline", 12, 24), ("sunspots", 1, 22), ("co2", 12, 24)):
        lines = data(name).read_text().splitlines()
        past = MODEL.with_name("past.csv")
        past.write_text("\n".join(lines[:-horizon]))
        ours = run(gnn("forecast", past, "--horizon", str(horizon)))
        actual = [float(line.split(",")[1]) for line in lines[-horizon:]]
        error = fmean(
            abs(point["value"] - value) for point, value in zip(ours.printed["forecast"], actual, strict=True)
        )
        peers = run(rscript("r-forecast", "forecast.R", data(name), str(period), str(horizon))).printed
        errors.append([error, *peers.values()])
        yield [name, horizon, f"{error:.3g} ({ours.wall_seconds:.1f} s)", *(f"{e:.3g}" for e in peers.values())]
    yield ["geometric mean", "", *(f"**{geometric_mean(column):.3g}**" for column in zip(*errors, strict=True))]


def print_forecasts() -> None:
    print_table(["Series", "Horizon", "`forecast`", "Seasonal naive", "nnetar", "ETS", "ARIMA"], forecast_rows())
