"""Peers for the methods that place units among the rows: maps and radial basis networks."""

import numpy as np
from task import Result, Task, timed


def numpy_som(task: Task) -> Result:
    """Batch SOM on BLAS: what an expert would write in place of a SOM package."""
    from scipy.sparse import csr_matrix

    x, side = task.x, int(task.settings["side"])
    grid = np.indices((side, side)).reshape(2, -1).T
    apart = ((grid[:, None] - grid) ** 2).sum(2).astype(task.dtype)

    def winners(w: np.ndarray) -> np.ndarray:
        half = (w * w).sum(1) / 2
        return np.concatenate([(block @ w.T - half).argmax(1) for block in np.array_split(x, len(x) // 1000 + 1)])

    def train() -> np.ndarray:
        w = x[np.random.default_rng(0).choice(len(x), side**2, replace=False)]
        for sigma in np.linspace(side / 2, 0.5, task.epochs).astype(task.dtype):
            hits = csr_matrix((np.ones(len(x), task.dtype), (winners(w), np.arange(len(x)))), (side**2, len(x)))
            pull = np.exp(np.maximum(-apart / (2 * sigma**2), -60))
            w = pull @ (hits @ x) / (pull @ np.asarray(hits.sum(1)))
        return w

    seconds, w = timed(train)
    return seconds, float(np.linalg.norm(x - w[winners(w)], axis=1).mean())


def scipy_rbf(task: Task) -> Result:
    from scipy.interpolate import RBFInterpolator

    epsilon = float(task.settings["epsilon"])
    seconds, fitted = timed(lambda: RBFInterpolator(task.x, task.targets, kernel="gaussian", epsilon=epsilon, degree=0))
    return seconds, task.score(fitted(task.x))


def sklearn_omp(task: Task) -> Result:
    """Greedy choice of centres by orthogonal matching pursuit: the nearest open peer of newrb."""
    from sklearn.linear_model import OrthogonalMatchingPursuit
    from sklearn.metrics.pairwise import rbf_kernel

    def train() -> np.ndarray:
        kernel = rbf_kernel(task.x, gamma=float(task.settings["epsilon"]) ** 2)
        pursuit = OrthogonalMatchingPursuit(n_nonzero_coefs=int(task.settings["k"]), precompute=False)
        return pursuit.fit(kernel, task.targets[:, 0]).predict(kernel)

    seconds, fitted = timed(train)
    return seconds, task.score(fitted)
