"""run_onnx.py MODEL ROWS: checks an exported model, runs it, and prints what export_test.go expects."""

import json
import sys

import numpy as np
import onnx
import onnxruntime

onnx.checker.check_model(sys.argv[1], full_check=True)
session = onnxruntime.InferenceSession(sys.argv[1])
names = [output.name for output in session.get_outputs()]
results = dict(zip(names, session.run(None, {"inputs": np.loadtxt(sys.argv[2], ndmin=2)}), strict=True))
labels = results.pop("prediction") if "class_index" in results else None
print(json.loads(session.get_modelmeta().custom_metadata_map["inputs"])[0].encode().hex())
for row, numbers in enumerate(np.column_stack(list(results.values()))):
    print("x" + ("" if labels is None else labels[row].encode().hex()), *numbers)
