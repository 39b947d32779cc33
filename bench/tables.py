"""Write the tables that are too large to keep, or that come with a peer, into $PEERS."""

import gzip
import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from feature_tables import write_feature_tables
from programs import PEERS
from sklearn import datasets


def fashion(part: str) -> pd.DataFrame:
    def read(name: str, offset: int) -> np.ndarray:
        with gzip.open(PEERS / f"debian/usr/share/datasets/fashion-mnist/{part}-{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=offset)

    pixels = pd.DataFrame(read("images-idx3", 16).reshape(-1, 784)).add_prefix("p")
    return pixels.assign(label=read("labels-idx1", 8))


def from_r(expression: str) -> pd.DataFrame:
    script = f"write.csv({expression}, row.names = FALSE)"
    return pd.read_csv(io.BytesIO(subprocess.check_output([PEERS / "r-forecast/bin/Rscript", "-e", script])))


def from_mlbench(name: str) -> str:
    """Return the R expression of one of mlbench's tables."""
    return f"get(load('{PEERS}/debian/usr/lib/R/site-library/mlbench/data/{name}.rda'))"


def target_last(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    return frame.drop(columns=target).assign(**{target: frame[target]})


def untuned_tables() -> dict[str, pd.DataFrame]:
    """Public tables that played no part in choosing gnn's defaults."""
    tables = {}
    for name, load in (("cancer", datasets.load_breast_cancer), ("digits", datasets.load_digits)):
        frame = load(as_frame=True).frame
        tables[name] = frame.assign(target="class " + frame["target"].astype(str))
    for name, source, target in (
        ("glass", "MASS::fgl", "type"),
        ("pima", "rbind(MASS::Pima.tr, MASS::Pima.te)", "type"),
        ("crabs", "MASS::crabs[-3]", "sex"),
        ("quakes", "datasets::quakes", "mag"),
        ("chicks", "as.data.frame(datasets::ChickWeight)[c('Time', 'Diet', 'weight')]", "weight"),
        ("soil", "MASS::gilgais", "c80"),
    ):
        tables[name] = target_last(from_r(source), target)
    return tables


def tables_to_read() -> dict[str, pd.DataFrame]:
    """Random tables of the shapes that cost a reader the most."""
    random = np.random.default_rng(0)
    rows = 500_000
    mixed = {
        "id": [f"C{row:07}" for row in range(rows)],
        "date": pd.Timestamp("2010-01-01") + pd.to_timedelta(random.integers(0, 5000, rows), "D"),
        "city": random.choice([f"City {k}" for k in range(40)], rows),
        "agent": random.choice(["Smith, J", "Jones, K", "Lee", ""], rows),
        "age": random.integers(18, 90, rows),
        "amount": random.lognormal(5, 1, rows).round(2),
        "sold": random.choice(["yes", "no"], rows),
    }
    return {
        "long-decimals": pd.DataFrame(random.normal(size=(100_000, 21))).add_prefix("x"),
        "mixed-text": pd.DataFrame(mixed),
        "tall": pd.DataFrame(random.normal(50, 10, (2_000_000, 3)).round(3)).add_prefix("x"),
    }


def friedman(rows: int, inputs: int) -> pd.DataFrame:
    x, y = datasets.make_friedman1(rows, inputs, noise=1, random_state=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y).round(4)


def unseen_tables() -> dict[str, pd.DataFrame]:
    """Public tables that were first run after the rules of the default ensemble were final."""
    wine = datasets.load_wine(as_frame=True).frame
    tables = {"wine": wine.assign(target="class " + wine["target"].astype(str))}
    for name, source, target in (
        ("sonar", from_mlbench("Sonar"), "Class"),
        ("vehicle", from_mlbench("Vehicle"), "Class"),
        ("ozone", from_mlbench("Ozone"), "V4"),
        ("biopsy", "MASS::biopsy[-1]", "class"),
        ("births", "MASS::birthwt[-1]", "bwt"),
        ("cars", "transform(MASS::Cars93[-c(1, 2, 4, 6, 27)], Cylinders = paste('engine', Cylinders))", "Price"),
        ("cpus", "MASS::cpus[2:8]", "perf"),
        ("crash", "MASS::mcycle", "accel"),
        ("students", "MASS::survey", "Sex"),
        ("air", "datasets::airquality", "Ozone"),
        ("maths", "as.data.frame(nlme::MathAchieve)[-1]", "MathAch"),
    ):
        tables[name] = target_last(from_r(source), target).dropna(subset=target)
    return tables


def write_splits(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame = frame.sample(frac=1, random_state=0)
        cut = len(frame) * 7 // 10
        frame[:cut].to_csv(folder / f"{name}-train.csv", index=False)
        frame[cut:].to_csv(folder / f"{name}-test.csv", index=False)


def main() -> None:
    folder = PEERS / "tables"
    folder.mkdir(parents=True, exist_ok=True)
    train = fashion("train")
    train.to_csv(folder / "fashion.csv", index=False)
    train[:10000].to_csv(folder / "fashion10k.csv", index=False)
    fashion("t10k").to_csv(folder / "fashion-test.csv", index=False)
    for name, frame in tables_to_read().items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    for rows, inputs in ((2000, 14), (5000, 12)):
        friedman(rows, inputs).to_csv(folder / f"friedman-{rows}.csv", index=False)
    write_splits(untuned_tables(), folder / "untuned")
    write_splits(unseen_tables(), folder / "unseen")
    write_feature_tables(folder / "features")


if __name__ == "__main__":
    main()
