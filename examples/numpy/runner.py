#!/usr/bin/env python3
"""Runs a TOSA graph of bitwise operators: runner.py DESCRIPTOR OUTPUT_DIR."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

ILLEGAL, UNSUPPORTED = 2, 77
TYPES = {"INT8": np.int8, "INT16": np.int16, "INT32": np.int32}
OPERATORS: dict[str, np.ufunc] = {
    "BITWISE_AND": np.bitwise_and,
    "BITWISE_OR": np.bitwise_or,
    "BITWISE_XOR": np.bitwise_xor,
    "BITWISE_NOT": np.invert,
}


def is_legal(inputs: list[Any], output: Any) -> bool:
    """TOSA broadcasts only between equal ranks, and never converts a type."""
    if any(x.dtype != TYPES[output["type"]] or x.ndim != len(output["shape"]) for x in inputs):
        return False
    try:
        return list(np.broadcast(*inputs).shape) == list(output["shape"])
    except ValueError:
        return False


def evaluate(block: Any, values: dict[str, Any]) -> None:
    tensors = {tensor["name"]: {"shape": [], **tensor} for tensor in block["tensors"]}
    for operator in block["operators"]:
        if operator["op"] != "CONST" and operator["op"] not in OPERATORS:
            print(f"{operator['op']} is not implemented", file=sys.stderr)
            sys.exit(UNSUPPORTED)
        output = tensors[operator["outputs"][0]]
        if output["type"] not in TYPES:
            sys.exit(UNSUPPORTED)
        if operator["op"] == "CONST":
            data = np.frombuffer(bytes(output["data"]), TYPES[output["type"]])
            values[output["name"]] = data.reshape(output["shape"])
            continue
        function = OPERATORS[operator["op"]]
        inputs = [values[name] for name in operator["inputs"]]
        if len(inputs) != function.nin or not is_legal(inputs, output):
            sys.exit(ILLEGAL)
        values[output["name"]] = function(*inputs)


def main() -> None:
    path, output_folder = map(Path, sys.argv[1:])
    descriptor = json.loads(path.read_text())
    # Golden vectors name the flatbuffer, and have the JSON beside it.
    graph = json.loads((path.parent / descriptor["tosa_file"]).with_suffix(".json").read_text())
    for run in descriptor.get("invocations", [descriptor]):
        files = zip(run["ifm_name"], run["ifm_file"], strict=True)
        values = {name: np.load(path.parent / file) for name, file in files}
        evaluate(graph["regions"][0]["blocks"][0], values)
        for name, file in zip(run["ofm_name"], run["ofm_file"], strict=True):
            np.save(output_folder / file, values[name])


if __name__ == "__main__":
    main()
