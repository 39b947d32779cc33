"""The timed workloads: for each, the same work as a gnn command and as calls of its peers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from programs import MODEL, PEERS, Command, data, gnn, label_of, python, rscript


def training_score(summary: dict[str, Any]) -> float:
    return next(summary["train"][key] for key in ("quantization_error", "accuracy", "r2") if key in summary["train"])


@dataclass
class Workload:
    name: str
    description: str
    target: float  # the fastest peer's time over gnn's
    gnn: Command
    peers: dict[str, Command]
    quality: Callable[[dict[str, Any]], float] = training_score
    whole_process: bool = False  # time gnn from start to end, and not its training alone


def train(method: str, table: str, flags: str) -> Command:
    label = ["--ignore", label_of(table)] if method == "som" else []
    return gnn("train", method, data(table), *flags.split(), *label, "--scale", "0:1", "--validation", "0", "-o", MODEL)


def peer(environment: str, name: str, table: str, **settings: object) -> Command:
    return python(environment, "timed.py", name, str(data(table)), *(f"{k}={v}" for k, v in settings.items()))


def classic(name: str, table: str, hidden: str, batch: str, epochs: int, rate: float, dtype: str) -> Workload:
    """Logsig units under plain gradient descent."""
    flags = f"--hidden {hidden} --activation logsig --output logsig --loss mse --trainer gd --batch {batch}"
    settings = {"hidden": hidden, "batch": batch, "epochs": epochs, "lr": rate, "dtype": dtype}
    return Workload(
        name,
        f"{table}, logsig {hidden}, gd, batch {batch}, {epochs:,} epochs, {dtype}",
        {"tiny": 4, "by-row": 3.5}[name],
        train("mlp", table, f"{flags} --epochs {epochs} --lr {rate} --dtype {dtype}"),
        {"FANN": peer("openblas", "fann", table, **settings), "JAX": peer("torch", "jax_mlp", table, **settings)},
    )


def modern(name: str, target: float, table: str, hidden: str, batch: int, epochs: int) -> Workload:
    """ReLU units and a softmax under Adam."""
    flags = f"--hidden {hidden} --activation relu --trainer adam --batch {batch} --epochs {epochs} --lr 0.001"
    settings = {"hidden": hidden, "batch": batch, "epochs": epochs, "lr": 0.001, "net": "modern"}
    return Workload(
        name,
        f"{table}, ReLU {hidden}, Adam, batch {batch}, {epochs} ep., float32",
        target,
        train("mlp", table, f"{flags} --dtype float32"),
        {"JAX": peer("torch", "jax_mlp", table, **settings), "PyTorch": peer("torch", "torch_mlp", table, **settings)},
    )


def deep(name: str, width: int, batch: int) -> Workload:
    """A convolutional, a recurrent or a residual network on images, as peers/deep.py describes them."""
    target, layers = {
        "conv": (1.5, f"conv:{width}x3,relu,pool:2,conv:{2 * width}x3,relu,pool:2,dense:128,relu"),
        "gru": (2, f"gru:{width}"),
        "block": (1.5, f"dense:{width}" + 3 * f",res(norm,dense:{width},gelu,dense:{width})"),
    }[name]
    table, epochs = "fashion10k", 3
    flags = f"--shape 28x28 --layers {layers} --trainer adam --batch {batch} --epochs {epochs} --lr 0.001"
    settings = {"net": name, "width": width, "batch": batch, "epochs": epochs, "lr": 0.001}
    return Workload(
        name,
        f"{table}, width {width}, Adam, batch {batch}, {epochs} ep., float32",
        target,
        train("mlp", table, f"{flags} --dtype float32"),
        {
            "JAX": peer("torch", "jax_deep", table, **settings),
            "PyTorch": peer("torch", "torch_deep", table, **settings),
        },
    )


def som(name: str, target: float, table: str, side: int, trainer: str) -> Workload:
    dtype = "float64" if trainer == "online" else "float32"
    flags = f"--grid {side}x{side} --topology rect --trainer {trainer} --epochs 10 --dtype {dtype} --clusters 0"
    if trainer == "online":
        peers = {"R kohonen": rscript("r", "timed.R", "kohonen", data(table), str(side), "10")}
    else:
        flags += f" --init rows --radius {side / 2} --final-radius 0.5 --decay linear"
        peers = {"NumPy": peer("openblas", "numpy_som", table, side=side, epochs=10)}
    return Workload(
        name, f"{table}, {side}×{side}, {trainer}, 10 epochs, {dtype}", target, train("som", table, flags), peers
    )


def lvq(table: str, prototypes: int) -> Workload:
    return Workload(
        "lvq",
        f"{table}, {prototypes} prototypes, lvq1, 10 epochs, float64",
        10,
        train("lvq", table, f"--prototypes {prototypes} --trainer lvq1 --epochs 10 --dtype float64"),
        {"R class": rscript("r", "timed.R", "lvq1", data(table), str(prototypes), "10")},
    )


def rbf(table: str, epsilon: float, greedy: int = 0) -> Workload:
    """The peers' Gaussian is exp(−ε²r²), and gnn's 2^(−r²/spread²)."""
    flags = f"--spread {math.sqrt(math.log(2)) / epsilon} --ridge 0 --dtype float64"
    if greedy:
        command = train("rbf", table, f"{flags} --centres greedy --neurons {greedy}")
        omp = peer("openblas", "sklearn_omp", table, epsilon=epsilon, k=greedy, dtype="float64")
        work = f"{table}, {greedy} centres, float64"
        return Workload("rbf-greedy", work, 2.5, command, {"scikit-learn": omp}, whole_process=True)
    scipy = peer("openblas", "scipy_rbf", table, epsilon=epsilon, dtype="float64")
    command = train("rbf", table, f"{flags} --centres all")
    work = f"{table}, a centre on each row, float64"
    return Workload("rbf-exact", work, 5, command, {"SciPy": scipy}, whole_process=True)


def read(table: str) -> Workload:
    """gnn has no command that only reads, so this one also prepares the columns, trains a little, and saves."""
    command = gnn("train", "mlp", data(table), "--hidden", "1", "--epochs", "1", "-o", MODEL)
    arrow = python("openblas", "timed.py", "arrow_read", data(table))
    return Workload("read", f"{table} as CSV", 1, command, {"Arrow": arrow}, lambda summary: summary["rows"], True)


def read_alone(table: str) -> Workload:
    """The time is that of table.ReadFile."""
    arrow = python("openblas", "timed.py", "arrow_read", data(table))
    command: Command = [PEERS / "api", "read", data(table)]
    return Workload("read-alone", f"{table} as CSV", 1, command, {"Arrow": arrow}, lambda summary: summary["rows"])


def start(table: str) -> Workload:
    command = gnn("train", "mlp", data(table), "-o", MODEL)
    sklearn = python("openblas", "start.py", data(table), MODEL.with_suffix(".pickle"))
    return Workload(
        "start", f"{table}, from start to saved model", 20, command, {"scikit-learn": sklearn}, whole_process=True
    )


def tune(target: float, table: str, epochs: int) -> Workload:
    flags = (
        f"--hidden 16/64/64,64 --lr 0.001,0.01 --trainer adam --activation relu --batch 32 --epochs {epochs} --folds 5"
    )
    return Workload(
        "tune",
        f"{table}, 6 candidates × 5 folds, {epochs} epochs",
        target,
        gnn("tune", "mlp", data(table), *flags.split(), "--full", "-o", MODEL),
        {"GridSearchCV": python("openblas", "grid_search.py", data(table), str(epochs))},
        lambda summary: summary["search"]["trials"][0]["score"],
        whole_process=True,
    )


WORKLOADS = [
    classic("tiny", "unemployment", "10", "full", 20000, 0.2, "float64"),
    classic("by-row", "letter-train", "64", "1", 10, 4, "float32"),
    modern("tabular", 3, "letter-train", "128,128", 32, 10),
    modern("image", 1.5, "fashion", "256", 128, 2),
    modern("wide", 1.25, "fashion", "1024,1024", 256, 1),
    deep("conv", 16, 128),
    deep("gru", 64, 128),
    deep("block", 256, 128),
    som("som-online", 12, "letter-train", 20, "online"),
    som("som-batch", 4, "letter-train", 30, "batch"),
    som("som-image", 2, "fashion10k", 30, "batch"),
    lvq("letter-train", 520),
    rbf("friedman-train", 1),
    rbf("friedman-train", 1, greedy=300),
    read("fashion"),
    start("iris"),
    tune(10, "iris", 200),
    tune(5, "satellite-train", 20),
]

# A kernel for one size is no result, so each kind of work is also timed on other shapes.
OTHER_SHAPES = [
    classic("tiny", "unemployment", "13,6", "full", 20000, 0.2, "float64"),
    classic("tiny", "iris", "9", "full", 2000, 2, "float64"),
    classic("by-row", "satellite-train", "45", "1", 30, 1, "float32"),
    classic("by-row", "friedman-train", "100", "1", 50, 0.1, "float32"),
    modern("tabular", 3, "satellite-train", "100,100", 50, 30),
    modern("tabular", 3, "letter-train", "200", 64, 20),
    modern("image", 1.5, "fashion", "300", 100, 2),
    modern("image", 1.5, "fashion10k", "192,96", 64, 10),
    modern("wide", 1.25, "fashion10k", "1500,700", 200, 3),
    modern("wide", 1.25, "fashion10k", "2000", 500, 4),
    deep("conv", 24, 64),
    deep("conv", 10, 200),
    deep("gru", 100, 64),
    deep("gru", 40, 200),
    deep("block", 160, 64),
    deep("block", 400, 200),
    som("som-online", 12, "satellite-train", 15, "online"),
    som("som-online", 12, "friedman-train", 25, "online"),
    som("som-batch", 4, "satellite-train", 25, "batch"),
    som("som-batch", 4, "friedman-train", 40, "batch"),
    som("som-image", 2, "fashion10k", 18, "batch"),
    som("som-image", 2, "fashion10k", 40, "batch"),
    lvq("satellite-train", 200),
    lvq("letter-train", 1300),
    rbf("friedman-test", 1),
    rbf("friedman-test", 1, greedy=150),
    rbf("friedman-train", 1, greedy=700),
    read("long-decimals"),
    read("mixed-text"),
    read("tall"),
    *map(read_alone, ["fashion", "long-decimals", "mixed-text", "tall"]),
    start("ionosphere-train"),
    start("satellite-train"),
]

# The shapes above were seen while maps, LVQ, RBF networks and the reader were tuned. These were not.
FRESH_SHAPES = [
    som("som-online", 12, "untuned/digits-train", 12, "online"),
    som("som-online", 12, "friedman-5000", 32, "online"),
    som("som-batch", 4, "features/large/numbers", 22, "batch"),
    som("som-batch", 4, "untuned/digits-train", 28, "batch"),
    som("som-image", 2, "fashion-test", 24, "batch"),
    som("som-image", 2, "features/large/images", 34, "batch"),
    lvq("letter-train", 800),
    lvq("untuned/digits-train", 300),
    rbf("friedman-2000", 1),
    rbf("friedman-5000", 1),
    rbf("friedman-2000", 1, greedy=250),
    rbf("friedman-5000", 1, greedy=120),
    *map(read_alone, ["features/large/images", "features/large/orders"]),
]
