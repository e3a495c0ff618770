"""Builds small Caffe2 nets, runs them on Caffe2 itself and stores them as cases."""

import importlib
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

CORE = importlib.import_module("caffe2.python.core")
WORKSPACE = importlib.import_module("caffe2.python.workspace")
PROTO = importlib.import_module("caffe2.proto.caffe2_pb2")
# Two products with such weights cannot saturate FBGEMM's 16-bit sums, whatever the CPU.
SAFE_WEIGHTS = (64, 191)
ABSOLUTE, RELATIVE = 2e-5, 1e-4  # for float operators, whose order of summing is free


class Net:
    """A predict net with its weights and inputs, all drawn from one seed."""

    def __init__(self, seed: str, engine: str = "") -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.RandomState(self.random.getrandbits(32))
        self.engine = engine
        self.predict = PROTO.NetDef(name="predict")
        self.weights = PROTO.NetDef(name="weights")
        self.inputs: dict[str, Any] = {}
        self.scales: dict[str, float] = {}

    def op(self, kind: str, inputs: Sequence[str], into: str = "", **arguments: Any) -> str:
        """Arguments that are None are left out."""
        into = into or f"t{len(self.predict.op)}"
        outputs = [into, f"{into}_sizes"] if kind.endswith(("Concat", "Reshape")) else [into]
        given = {name: value for name, value in arguments.items() if value is not None}
        engine = self.engine if kind.startswith("Int8") else ""
        self.predict.op.append(CORE.CreateOperator(kind, inputs, outputs, engine=engine, **given))
        if "Y_scale" in given:
            self.scales[into] = given["Y_scale"]
        return into

    def fill(self, kind: str, shape: Sequence[int], **arguments: Any) -> str:
        name = f"w{len(self.weights.op)}"
        self.weights.op.append(CORE.CreateOperator(kind, [], [name], shape=shape, **arguments))
        self.predict.external_input.append(name)
        return name

    def data(self, shape: Sequence[int], limit: float = 3) -> str:
        name = f"data{len(self.inputs)}"
        self.inputs[name] = self.numbers.uniform(-limit, limit, shape).astype(np.float32)
        self.predict.external_input.append(name)
        return name

    def floats(self, shape: Sequence[int], low: float = -1, high: float = 1) -> str:
        values = self.numbers.uniform(low, high, shape).astype(np.float32)
        return self.fill("GivenTensorFill", shape, values=values.ravel().tolist())

    def quantized_layer(self, x: str, shape: Sequence[int], units: int, scale: float) -> list[str]:
        """The operands of a convolution or fully connected layer over x."""
        low, high = SAFE_WEIGHTS if self.engine else (0, 255)
        codes = self.numbers.randint(low, high + 1, shape).astype(np.uint8).tobytes()
        zero = self.random.randint(120, 135)
        weights = self.fill(
            "Int8GivenTensorFill", shape, values=codes, Y_scale=scale, Y_zero_point=zero
        )
        bias = self.fill(
            "Int8GivenIntTensorFill",
            [units],
            values=self.numbers.randint(-2000, 2000, units).tolist(),
            Y_scale=self.scales[x] * scale,
            Y_zero_point=0,
        )
        return [x, weights, bias]

    def record(self, folder: Path, outputs: Sequence[str], exact: bool) -> None:
        """Writes the case, and then what Caffe2 gives into expected/."""
        self.predict.external_output.extend(outputs)
        (folder / "expected").mkdir(parents=True, exist_ok=True)
        (folder / "predict_net.pbtxt").write_text(str(self.predict))
        (folder / "init_net.pb").write_bytes(self.weights.SerializeToString())
        descriptor = {
            "model_file": "predict_net.pbtxt",
            "weights_file": "init_net.pb",
            "ifm_name": list(self.inputs),
            "ifm_file": [f"{name}.npy" for name in self.inputs],
            "ofm_name": list(outputs),
            "ofm_file": [f"{name}.npy" for name in outputs],
            "float_goldens": "exact" if exact else {"absolute": ABSOLUTE, "relative": RELATIVE},
        }
        (folder / "desc.json").write_text(json.dumps(descriptor, indent=2) + "\n")
        WORKSPACE.ResetWorkspace()
        WORKSPACE.RunNetOnce(self.weights)
        for name, values in self.inputs.items():
            np.save(folder / f"{name}.npy", values)
            WORKSPACE.FeedBlob(name, values)
        WORKSPACE.RunNetOnce(self.predict)
        for name in outputs:
            np.save(folder / "expected" / f"{name}.npy", WORKSPACE.FetchBlob(name))
