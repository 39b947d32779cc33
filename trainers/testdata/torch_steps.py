"""Record ten full-batch steps of PyTorch's optimisers on a 3-4-2 network: torch_steps.py > torch_steps.json."""

import json
from collections.abc import Callable, Iterator

import torch

Parameters = Iterator[torch.nn.Parameter]

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
X = torch.randn(6, 3)
TARGETS = torch.eye(2)[torch.tensor([0, 1, 1, 0, 1, 0])]


def flat(net: torch.nn.Module) -> list[float]:
    """List the weights as gnn orders them: inputs by units, then the biases."""
    return [float(w) for p in net.parameters() for w in p.detach().t().flatten()]


def record(make: Callable[[Parameters], torch.optim.Optimizer], cosine: bool = False) -> list[list[float]]:
    """Return the weights at the start and after each step."""
    torch.manual_seed(1)
    net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.GELU("tanh"), torch.nn.Linear(4, 2))
    optimiser = make(net.parameters())
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 10)
    steps = [flat(net)]
    for _ in range(10):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(net(X), TARGETS).backward()
        optimiser.step()
        if cosine:
            schedule.step()
        steps.append(flat(net))
    return steps


def adamw(parameters: Parameters) -> torch.optim.Optimizer:
    """Decay the weights and not the biases."""
    return torch.optim.AdamW([{"params": [p], "weight_decay": 0.3 * (p.dim() - 1)} for p in parameters], 0.05)


RUNS = {
    "adam": record(lambda p: torch.optim.Adam(p, 0.05)),
    "adamw-cosine": record(adamw, cosine=True),
    "momentum": record(lambda p: torch.optim.SGD(p, 0.1, momentum=0.9)),
    "dampened": record(lambda p: torch.optim.SGD(p, 0.1, momentum=0.9, dampening=0.9)),
}
print(
    json.dumps(
        {"torch": torch.__version__, "x": X.flatten().tolist(), "targets": TARGETS.flatten().tolist(), "runs": RUNS}
    )
)
