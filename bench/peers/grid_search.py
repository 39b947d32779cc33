"""grid_search.py DATA EPOCHS: times scikit-learn's GridSearchCV on every core, with its workers already started."""

import json
import sys
import warnings

import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from task import timed

warnings.simplefilter("ignore")
x = pd.read_csv(sys.argv[1])
y = x.pop(x.columns[-1])


def search(epochs: int) -> GridSearchCV:
    network = MLPClassifier(batch_size=32, alpha=0, max_iter=epochs, n_iter_no_change=epochs, tol=0, random_state=1)
    grid = {
        "mlpclassifier__hidden_layer_sizes": [(16,), (64,), (64, 64)],
        "mlpclassifier__learning_rate_init": [0.001, 0.01],
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    searcher = GridSearchCV(make_pipeline(StandardScaler(), network), grid, cv=folds, n_jobs=-1)
    return searcher.fit(x.to_numpy("float32"), y.to_numpy(str))


search(1)
seconds, found = timed(lambda: search(int(sys.argv[2])))
print(json.dumps({"seconds": seconds, "quality": found.best_score_}))
