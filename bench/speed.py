"""Time gnn and its peers on the same work."""

from dataclasses import dataclass

from programs import Command, print_table, run
from workloads import FRESH_SHAPES, OTHER_SHAPES, WORKLOADS, Workload

TABLES = {"speed": WORKLOADS, "shapes": OTHER_SHAPES, "fresh": FRESH_SHAPES}


@dataclass(order=True)
class Timing:
    seconds: float
    quality: float
    megabytes: float


def own_seconds(printed: dict[str, float]) -> float:
    """Return the time that the command gives for training, or that bench/api gives for its call."""
    return printed["train_seconds" if "train_seconds" in printed else "seconds"]


def time_gnn(work: Workload) -> Timing:
    result = run(work.gnn)
    seconds = result.wall_seconds if work.whole_process else own_seconds(result.printed)
    return Timing(seconds, work.quality(result.printed), result.megabytes)


def time_peer(work: Workload, command: Command) -> Timing:
    result = run(command)
    # A peer that does not time its own work is timed from start to end.
    return Timing(result.printed.get("seconds", result.wall_seconds), result.printed["quality"], result.megabytes)


def compare(work: Workload, repeats: int) -> list[object]:
    ours = [time_gnn(work)]
    first = {name: time_peer(work, command) for name, command in work.peers.items()}
    # A peer that is over twice as slow as another cannot become the fastest by being repeated.
    contenders = [name for name in first if first[name].seconds < 2 * min(first.values()).seconds]
    for _ in range(repeats - 1):
        ours.append(time_gnn(work))
        for name in contenders:
            first[name] = min(first[name], time_peer(work, work.peers[name]))
    fastest, *others = sorted(first, key=lambda name: first[name])
    best, peer = min(ours), first[fastest]
    ratio = peer.seconds / best.seconds
    return [
        work.name,
        work.description,
        f"{best.seconds:.3g}",
        f"{fastest} {peer.seconds:.3g}",
        ", ".join(f"{name} {first[name].seconds:.3g}" for name in others),
        f"**{ratio:.2f}×**",
        f"{work.target:g}×" + ("" if ratio >= work.target else ", missed"),
        f"{best.quality:.4g} / {peer.quality:.4g}",
        f"{best.megabytes:.0f} / {peer.megabytes:.0f}",
    ]


def print_speed(table: str, only: set[str], repeats: int) -> None:
    chosen = [work for work in TABLES[table] if not only or work.name in only]
    header = ["Workload", "Work", "gnn (s)", "Fastest peer (s)", "Others (s)", "Ratio", "Target"]
    print_table([*header, "Quality, gnn / peer", "Peak MB, gnn / peer"], (compare(work, repeats) for work in chosen))
