#!/usr/bin/env python3
"""Runs the Caffe2 case in a folder once for each line read, and prints the seconds.

Run it with the Python that has Caffe2. OMP_NUM_THREADS sets its threads.
"""

import importlib
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

WORKSPACE = importlib.import_module("caffe2.python.workspace")
PROTO = importlib.import_module("caffe2.proto.caffe2_pb2")
TEXT_FORMAT = importlib.import_module("google.protobuf.text_format")


def read_net(path: Path) -> Any:
    if path.suffix == ".pb":
        return PROTO.NetDef.FromString(path.read_bytes())
    return TEXT_FORMAT.Parse(path.read_text(), PROTO.NetDef())


def main() -> None:
    folder = Path(sys.argv[1])
    descriptor = json.loads((folder / "desc.json").read_text())
    threads = os.environ["OMP_NUM_THREADS"]
    WORKSPACE.GlobalInit(["caffe2", f"--caffe2_omp_num_threads={threads}"])
    if "weights_file" in descriptor:
        WORKSPACE.RunNetOnce(read_net(folder / descriptor["weights_file"]))
    for name, file in zip(descriptor["ifm_name"], descriptor["ifm_file"]):  # noqa: B905 (Python 3.9)
        WORKSPACE.FeedBlob(name, np.load(folder / file))
    net = read_net(folder / descriptor["model_file"])
    net.name = "timed"
    del net.external_input[:]  # a net may list some that it never uses
    WORKSPACE.CreateNet(net)
    for _ in sys.stdin:
        start = time.perf_counter()
        WORKSPACE.RunNet(net.name)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
