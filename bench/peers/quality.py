"""quality.py TRAIN TEST: test scores of scikit-learn's untuned models on standardised inputs.

The last column is the target. Accuracy for classes, R² for numbers; the MLP's is the mean over five seeds.
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn import ensemble, neighbors, neural_network, svm
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

train, test = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])
y, truth = train.pop(train.columns[-1]), test.pop(test.columns[-1])
classes = y.dtype.kind not in "fi"
kind = "Classifier" if classes else "Regressor"


def score(model: BaseEstimator) -> float:
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    if not classes:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    return float(make_pipeline(prepare, model).fit(train, y).score(test, truth))


scores = {
    "MLP": np.mean([score(getattr(neural_network, "MLP" + kind)(random_state=seed)) for seed in range(5)]),
    "SVM": score(svm.SVC() if classes else svm.SVR()),
    "1-NN": score(getattr(neighbors, "KNeighbors" + kind)(1)),
    "Forest": score(getattr(ensemble, "RandomForest" + kind)(random_state=0)),
    "Boosting": score(getattr(ensemble, "HistGradientBoosting" + kind)(random_state=0)),
}
print(json.dumps({"classes": classes, **scores}))
