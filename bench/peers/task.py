"""A table and the settings of one timed run, as every Python peer takes them."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

Result = tuple[float, float]  # seconds, and the quality reached


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def unit_range(values: np.ndarray) -> np.ndarray:
    span = np.ptp(values, axis=0)
    return (values - values.min(0)) / np.where(span > 0, span, 1)


class Task:
    """Inputs and numeric targets lie in [0, 1]. Text, and the digits of a column named label, are classes."""

    def __init__(self, path: str, settings: dict[str, str]) -> None:
        frame = pd.read_csv(path)
        self.settings = settings
        self.label = frame.pop(frame.columns[-1])
        self.dtype = np.dtype(settings.get("dtype", "float32"))
        self.x = np.ascontiguousarray(unit_range(frame.to_numpy(float)), self.dtype)
        if self.label.dtype.kind in "fi" and self.label.name != "label":
            self.targets = unit_range(self.label.to_numpy(float))[:, None].astype(self.dtype)
        else:
            self.targets = pd.get_dummies(self.label).to_numpy(self.dtype)
        self.epochs, self.rate = int(settings.get("epochs", 1)), float(settings.get("lr", 0))

    def score(self, outputs: np.ndarray) -> float:
        """Accuracy for classes, R² for numbers."""
        outputs = outputs.reshape(self.targets.shape)
        if self.targets.shape[1] > 1:
            return float((outputs.argmax(1) == self.targets.argmax(1)).mean())
        return float(1 - ((outputs - self.targets) ** 2).mean() / self.targets.var())
