"""A command that knows nothing of bench: plain_resnet18.py MODEL RUNS"""

import sys

import numpy
import onnxruntime

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
image = numpy.ones((1, 3, 224, 32), "float32")
for _ in range(int(sys.argv[2])):
    session.run(None, {"image": image})
