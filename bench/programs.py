"""Run gnn and the peers, and measure them."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
PEERS = Path(os.environ["PEERS"])
SCRATCH = tempfile.TemporaryDirectory()
MODEL = Path(SCRATCH.name) / "model.gnn"

Command = Sequence[str | Path]


@dataclass
class Run:
    printed: Any  # the JSON on standard output
    wall_seconds: float
    megabytes: float


def run(command: Command, prints_json: bool = True) -> Run:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))}\n{errors.read().decode()}")
    return Run(json.loads(output) if prints_json else None, seconds, usage.ru_maxrss / 1024)


def data(name: str) -> Path:
    """Find a table by its name without .csv."""
    folders = (BENCH / "data", BENCH.parent / "fixtures/data", PEERS / "tables")
    return next(path for folder in folders if (path := folder / f"{name}.csv").exists())


def label_of(table: str) -> str:
    with data(table).open() as lines:
        return lines.readline().strip().split(",")[-1]


def gnn(*arguments: str | Path) -> Command:
    return [PEERS / "gnn", *arguments, "--json"]


def python(environment: str, script: str, *arguments: str | Path) -> Command:
    return [PEERS / environment / "bin/python", BENCH / "peers" / script, *arguments]


def rscript(environment: str, script: str, *arguments: str | Path) -> Command:
    return [PEERS / environment / "bin/Rscript", BENCH / "peers" / script, *arguments]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
