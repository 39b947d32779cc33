"""Time each feature through the command and through the Go API, on tables that nothing was tuned to."""

import contextlib
import shutil
from pathlib import Path

from programs import PEERS, SCRATCH, print_table, run

# The rows of orders, the number and side of the images, and the number of series.
SIZES = {"small": (400, 200, 12, 5), "large": (100_000, 3000, 36, 500)}

CLASSES = "orders.csv --ignore spend"
NUMBERS = "orders.csv --target spend --ignore returned"
IMAGES = "images.csv --shape {side}x{side} --epochs 3"

# Each feature's name, its command, and the file that the command writes. Later ones read the earlier models.
FEATURES = [
    ("default network, classes", f"train mlp {CLASSES}", "classes.gnn"),
    ("default network, numbers", f"train mlp {NUMBERS}", "numbers.gnn"),
    ("multi-label", "train mlp orders.csv --target gift,rush --ignore spend,returned", "m.gnn"),
    ("groups and row weights", f"train mlp {CLASSES} --hidden 32 --group shop --row-weights weight --folds 3", "m.gnn"),
    ("time, test and repeats", f"train mlp {NUMBERS} --hidden 32 --time day --test 0.2 --repeats 2", "m.gnn"),
    ("fitnet", "train mlp numbers.csv --preset fitnet", "m.gnn"),
    ("patternnet", f"train mlp {CLASSES} --preset patternnet", "m.gnn"),
    ("cascade, traincgb", "train mlp numbers.csv --hidden 8 --cascade --trainer traincgb --epochs 50", "m.gnn"),
    ("perceptron", f"train mlp {CLASSES} --preset perceptron --epochs 20", "m.gnn"),
    ("convolution", f"train mlp {IMAGES} --layers conv:12x5,relu,pool:2,conv:24x3,relu,pool:2", "conv.gnn"),
    ("LSTM", f"train mlp {IMAGES} --layers lstm:48", "m.gnn"),
    ("autoencoder", "train mlp images.csv --autoencoder --ignore direction --epochs 10", "m.gnn"),
    ("default RBF network", f"train rbf {NUMBERS}", "rbf.gnn"),
    ("RBF, learned widths", "train rbf numbers.csv --neurons 40 --centres kmeans --widths learned", "m.gnn"),
    ("default map", f"train som {CLASSES}", "map.gnn"),
    ("selforgmap", "train som numbers.csv --preset selforgmap", "m.gnn"),
    ("competlayer", "train som numbers.csv --preset competlayer --epochs 10", "m.gnn"),
    ("default LVQ", f"train lvq {CLASSES}", "m.gnn"),
    ("lvqnet", f"train lvq {CLASSES} --preset lvqnet --epochs 10", "m.gnn"),
    ("gradcheck", "gradcheck mlp numbers.csv --epochs 2", ""),
    ("tune", "tune som numbers.csv", "m.gnn"),
    ("compare", f"compare {CLASSES}", "m.gnn"),
    ("predict", "predict classes.gnn orders.csv", "p.csv"),
    ("predict intervals, to Parquet", "predict numbers.gnn orders.csv --interval 0.9", "p.parquet"),
    ("predict, RBF", "predict rbf.gnn orders.csv", "p.csv"),
    ("predict, convolution", "predict conv.gnn images.csv", "p.csv"),
    ("eval, with importance", "eval classes.gnn orders.csv", ""),
    ("explain a fiftieth of the rows", "explain classes.gnn some-orders.csv", "p.csv"),
    ("report", "report numbers.gnn orders.csv", "r.html"),
    ("report, map", "report map.gnn orders.csv", "r.html"),
    ("export, ONNX", "export classes.gnn --to onnx", "e.onnx"),
    ("export, C", "export conv.gnn --to c", "e.c"),
    ("forecast", "forecast sales.csv --group item --target sold --inputs offer --horizon 6", ""),
]

FORMATS = ["orders.csv", "orders.csv.gz", "orders.csv.xz", "orders.parquet", "orders.xlsx"]
FORMATS += ["numbers.csv", "numbers.mat", "numbers.arff", "numbers.libsvm"]


def time_feature(command: str, output: str) -> list[str]:
    arguments = command.split()
    by_command = run([PEERS / "gnn", *arguments, *(["-o", output] if output else [])], prints_json=False)
    by_api = run([PEERS / "api", *arguments])
    return [f"{by_command.wall_seconds:.2g}", f"{by_api.printed['seconds']:.2g}", f"{by_command.megabytes:.0f}"]


def time_format(file: str) -> list[str]:
    by_command = run([PEERS / "gnn", "train", "mlp", file, "--hidden", "1", "--epochs", "1", "-o", "m.gnn", "--json"])
    by_api = run([PEERS / "api", "read", file])
    return [f"{by_command.wall_seconds:.2g}", f"{by_api.printed['seconds']:.2g}", f"{by_command.megabytes:.0f}"]


def in_each_size(root: Path, name: str, command: str, output: str) -> list[str]:
    cells = [name]
    for size, (_, _, side, _) in SIZES.items():
        with contextlib.chdir(root / size):
            cells += time_feature(command.format(side=side), output) if command else time_format(output)
    return cells


def print_features(only: set[str]) -> None:
    root = Path(shutil.copytree(PEERS / "tables/features", Path(SCRATCH.name) / "features"))
    features = FEATURES + [(f"read {file}", "", file) for file in FORMATS]
    header = ["Feature", "Small: command (s)", "API (s)", "MB", "Large: command (s)", "API (s)", "MB"]
    chosen = [feature for feature in features if not only or any(word in feature[0] for word in only)]
    print_table(header, (in_each_size(root, *feature) for feature in chosen))
