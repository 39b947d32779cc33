"""Write the made-up tables on which each feature is timed, in a small and a large size."""

from pathlib import Path

import numpy as np
import pandas as pd
from features import SIZES
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file


def orders(rows: int, random: np.random.Generator) -> pd.DataFrame:
    """A table as an office has them, with IDs, dates, categories, blanks and skewed money."""
    numbers = random.normal(size=(rows, 8)).round(3)
    shop, price = random.integers(0, max(8, rows // 400), rows), random.lognormal(3, 1, rows).round(2)
    signal = numbers[:, 0] * numbers[:, 1] + np.sin(2 * numbers[:, 2]) + np.log(price) / 2 + shop % 3 / 2
    frame = pd.DataFrame(np.where(random.random(numbers.shape) < 0.03, np.nan, numbers)).add_prefix("x")
    frame.insert(0, "order", [f"A{row:06}" for row in range(rows)])
    return frame.assign(
        day=pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1000, rows), "D"),
        shop=[f"shop {k}" for k in shop],
        channel=random.choice(["web", "phone", "store"], rows),
        price=price,
        weight=random.integers(1, 4, rows),
        gift=(numbers[:, 3] + random.normal(size=rows) > 0.5).astype(int),
        rush=(numbers[:, 4] + random.normal(size=rows) > 0).astype(int),
        spend=np.exp(signal / 2 + random.normal(0, 0.2, rows)).round(2),
        returned=np.where(signal + random.normal(size=rows) > 3.5, "yes", "no"),
    )


def images(count: int, side: int, random: np.random.Generator) -> pd.DataFrame:
    """Noisy stripes, whose direction is the class."""
    direction = random.integers(0, 4, count)
    y, x = np.divmod(np.arange(side * side), side)
    angle = direction[:, None] * np.pi / 4
    waves = np.sin(x * np.cos(angle) + y * np.sin(angle) + 6 * random.random((count, 1)))
    pixels = (128 + 40 * waves + random.normal(0, 30, waves.shape)).clip(0, 255).astype(int)
    return pd.DataFrame(pixels).add_prefix("p").assign(direction=[f"way {k}" for k in direction])


def sales(series: int, random: np.random.Generator) -> pd.DataFrame:
    """Monthly series with a trend, a season and promotions."""
    months = pd.date_range("2015-01-01", periods=84, freq="MS")
    step, offer = np.tile(np.arange(len(months)), series), (random.random(series * len(months)) < 0.15).astype(int)
    level = np.repeat(random.lognormal(4, 0.5, series), len(months))
    sold = level * (1 + step / 200 + np.sin(step * np.pi / 6) / 5 + offer / 4 + random.normal(0, 0.05, len(step)))
    names = np.repeat([f"item {k}" for k in range(series)], len(months))
    frame = pd.DataFrame({"item": names, "month": np.tile(months, series), "offer": offer, "sold": sold.round(1)})
    return frame.assign(sold=frame["sold"].where(step < len(months) - 6))  # the last rows hold only planned offers


def write_formats(frame: pd.DataFrame, folder: Path) -> None:
    frame.to_parquet(folder / "orders.parquet", index=False)
    frame.to_csv(folder / "orders.csv.gz", index=False)
    frame.to_csv(folder / "orders.csv.xz", index=False)
    frame.to_excel(folder / "orders.xlsx", index=False)
    inputs, target = frame.filter(regex="^x").fillna(0), frame["spend"]
    savemat(folder / "numbers.mat", {"X": inputs.to_numpy(), "T": target.to_numpy()[:, None]}, do_compression=True)
    dump_svmlight_file(inputs, target, str(folder / "numbers.libsvm"), zero_based=False)
    numbers = inputs.assign(spend=target)
    numbers.to_csv(folder / "numbers.csv", index=False)
    attributes = "".join(f"@attribute {name} numeric\n" for name in numbers.columns)
    rows = numbers.to_csv(index=False, header=False)
    (folder / "numbers.arff").write_text(f"@relation numbers\n{attributes}@data\n{rows}")


def write_feature_tables(root: Path) -> None:
    for size, (rows, count, side, series) in SIZES.items():
        folder, random = root / size, np.random.default_rng(rows)
        folder.mkdir(parents=True, exist_ok=True)
        frame = orders(rows, random)
        frame.to_csv(folder / "orders.csv", index=False)
        frame[: rows // 50].to_csv(folder / "some-orders.csv", index=False)
        write_formats(frame, folder)
        images(count, side, random).to_csv(folder / "images.csv", index=False)
        sales(series, random).to_csv(folder / "sales.csv", index=False)
