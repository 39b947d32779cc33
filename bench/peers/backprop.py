"""Peers for backpropagation: logsig, MSE and gradient descent, or with net=modern ReLU, softmax and Adam."""

import os
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from task import Result, Task, timed

# A layer is a pair of arrays, its weights and its bias.
type Layers = list[tuple[np.ndarray, np.ndarray]]
type State = tuple[Layers, Layers, Layers, np.ndarray]


def shape(task: Task) -> tuple[list[int], int, bool]:
    """Return the sizes of the layers, the rows in a batch, and whether the network is the classic one."""
    sizes = [task.x.shape[1], *map(int, task.settings["hidden"].split(",")), task.targets.shape[1]]
    batch = task.settings["batch"]
    return sizes, len(task.x) if batch == "full" else int(batch), task.settings.get("net") != "modern"


def fann(task: Task) -> Result:
    sizes, batch, _ = shape(task)
    with tempfile.TemporaryDirectory() as folder:
        data, outputs = Path(folder, "data"), Path(folder, "outputs")
        header = f"{len(task.x)} {sizes[0]} {sizes[-1]}"
        np.savetxt(data, np.hstack([task.x, task.targets]), "%.8g", header=header, comments="")
        rate = 2 * task.rate / sizes[-1]  # FANN descends ½Σe², not the mean of e²
        arguments = [data, outputs, task.epochs, rate, int(batch > 1), *sizes[1:-1]]
        seconds = subprocess.check_output([f"{os.environ['PEERS']}/fann-train", *map(str, arguments)])
        return float(seconds), task.score(np.fromfile(outputs, np.float32))


def torch_mlp(task: Task) -> Result:
    import torch

    sizes, batch, classic = shape(task)
    layers = []
    for inputs, units in pairwise(sizes):
        layers += [torch.nn.Linear(inputs, units), torch.nn.Sigmoid() if classic else torch.nn.ReLU()]
    x, t = torch.tensor(task.x), torch.tensor(task.targets)
    net = torch.nn.Sequential(*(layers if classic else layers[:-1])).to(x.dtype)
    loss = torch.nn.MSELoss() if classic else torch.nn.CrossEntropyLoss()
    step = (torch.optim.SGD if classic else torch.optim.Adam)(net.parameters(), task.rate, fused=True)

    def train() -> None:
        for _ in range(task.epochs):
            for i in range(0, len(x), batch):
                step.zero_grad()
                loss(net(x[i : i + batch]), t[i : i + batch]).backward()
                step.step()

    loss(net(x[:batch]), t[:batch]).backward()
    return timed(train)[0], task.score(net(x).detach().numpy())


def jax_mlp(task: Task) -> Result:
    """The whole run is one compiled loop, and its compilation is not timed."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", task.dtype == np.float64)
    sizes, batch, classic = shape(task)
    random, tree, rate = np.random.default_rng(0), jax.tree.map, task.rate
    start = [
        (random.uniform(-1, 1, (inputs, units)).astype(task.dtype) / inputs**0.5, np.zeros(units, task.dtype))
        for inputs, units in pairwise(sizes)
    ]

    def forward(layers: Layers, h: np.ndarray) -> np.ndarray:
        for i, (w, b) in enumerate(layers):
            h = h @ w + b
            h = jax.nn.sigmoid(h) if classic else h if i == len(layers) - 1 else jax.nn.relu(h)
        return h

    def loss(layers: Layers, x: np.ndarray, t: np.ndarray) -> np.ndarray:
        y = forward(layers, x)
        return ((y - t) ** 2).mean() if classic else -(jax.nn.log_softmax(y) * t).sum(1).mean()

    def step(state: State, rows: tuple[np.ndarray, np.ndarray]) -> tuple[State, None]:
        p, m, v, k = state
        g = jax.grad(loss)(p, *rows)
        if classic:
            return (tree(lambda p, g: p - rate * g, p, g), m, v, k), None
        m, v, k = tree(lambda m, g: 0.9 * m + 0.1 * g, m, g), tree(lambda v, g: 0.999 * v + 0.001 * g * g, v, g), k + 1
        size = rate * jnp.sqrt(1 - 0.999**k) / (1 - 0.9**k)
        return (tree(lambda p, m, v: p - size * m / (jnp.sqrt(v) + 1e-8), p, m, v), m, v, k), None

    def train(layers: Layers, xs: np.ndarray, ts: np.ndarray) -> Layers:
        zero = tree(jnp.zeros_like, layers)
        state = (layers, zero, zero, jnp.zeros((), task.dtype))
        return jax.lax.fori_loop(0, task.epochs, lambda _, s: jax.lax.scan(step, s, (xs, ts))[0], state)[0]

    whole = len(task.x) // batch * batch
    batches = [rows[:whole].reshape(-1, batch, rows.shape[1]) for rows in (task.x, task.targets)]
    arguments = jax.device_put((start, *batches))
    compiled = jax.jit(train).lower(*arguments).compile()
    seconds, trained = timed(lambda: jax.block_until_ready(compiled(*arguments)))
    return seconds, task.score(np.asarray(forward(trained, task.x)))
