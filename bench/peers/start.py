"""start.py DATA MODEL: what a user of scikit-learn runs to get from a table to a saved network."""

import json
import sys

import joblib
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

frame = pd.read_csv(sys.argv[1])
label = frame.pop(frame.columns[-1])
net = make_pipeline(StandardScaler(), MLPClassifier(random_state=0)).fit(frame, label)
joblib.dump(net, sys.argv[2])
print(json.dumps({"quality": net.score(frame, label)}))
