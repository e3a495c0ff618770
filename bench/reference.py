#!/usr/bin/env python3
"""Time the reference beside Arm's model on one thread, operator family by operator family."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from processes import cost_of

ROUNDS = 5
FAMILY_TARGET = 1.0
OVERALL_TARGET = 2.0

STORAGE = {
    "BOOL": "?",
    "INT8": "i1",
    "INT16": "i2",
    "INT32": "i4",
    "INT48": "i8",
    "FP16": "f2",
    "FP32": "f4",
}
IMAGE = (1, 112, 112, 256)
FEATURES = (1, 56, 56, 64)


@dataclass(frozen=True)
class Data:
    """An input, with random values from `low` to `high`."""

    type: str
    shape: tuple[int, ...] = IMAGE
    low: int = -100
    high: int = 100


@dataclass(frozen=True)
class Constant:
    type: str
    values: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Workload:
    op: str
    operands: list[Data | Constant]
    results: list[Data]
    attributes: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        first, result = self.operands[0].type, self.results[0].type
        name = f"{self.op} {first}" + (f" to {result}" if result != first else "")
        return name + "".join(
            f" {self.attributes[key]}" for key in ("axis", "mode") if key in self.attributes
        )


def convolution(op: str, types: str, image: tuple[int, ...], weight: tuple[int, ...]) -> Workload:
    in_t, weight_t, acc_t, out_t = types.split()
    axes = len(image) - 2
    limit = 100 if in_t.startswith("INT") else 1
    window = {"pad": [1] * 2 * axes, "dilation": [1] * axes}
    if op == "TRANSPOSE_CONV2D":
        window = {"out_pad": [-1] * 4}
    operands: list[Data | Constant] = [
        Data(in_t, image, -limit, limit),
        Data(weight_t, weight, -limit, limit),
        Data(out_t, image[-1:]),
        Constant(in_t),
        Constant(weight_t),
    ]
    return Workload(
        op, operands, [Data(out_t, image)], window | {"stride": [1] * axes, "acc_type": acc_t}
    )


def matmul(in_t: str, out_t: str) -> Workload:
    shape = (1, 512, 512)
    matrix = Data(in_t, shape, -8, 8)
    return Workload(
        "MATMUL", [matrix, matrix, Constant(in_t), Constant(in_t)], [Data(out_t, shape)]
    )


def pool(op: str, in_t: str, acc_t: str = "") -> Workload:
    window: dict[str, Any] = {"kernel": [3, 3], "stride": [2, 2], "pad": [0, 1, 0, 1]}
    zero_points = [Constant(in_t)] * 2 if acc_t else []
    window |= {"acc_type": acc_t} if acc_t else {"nan_mode": "PROPAGATE"}
    return Workload(op, [Data(in_t), *zero_points], [Data(in_t, (1, 56, 56, 256))], window)


def elementwise(op: str, *operands: Data | Constant, to: str = "", **attributes: Any) -> Workload:
    return Workload(op, list(operands), [Data(to or operands[0].type)], attributes)


def reduction(op: str, in_t: str, axis: int, **attributes: Any) -> Workload:
    kept = () if op == "ARGMAX" else (1,)
    result = Data("INT32" if op == "ARGMAX" else in_t, IMAGE[:axis] + kept + IMAGE[axis + 1 :])
    return Workload(op, [Data(in_t)], [result], attributes | {"axis": axis})


def resize(in_t: str, out_t: str, mode: str) -> Workload:
    geometry = [Constant("SHAPE", values) for values in ((4, 2, 4, 2), (-1, -1), (1, 1))]
    return Workload(
        "RESIZE", [Data(in_t, (1, 56, 56, 256)), *geometry], [Data(out_t)], {"mode": mode}
    )


def sizes(*values: int) -> Constant:
    return Constant("SHAPE", values)


I8, I32, F16, F32, BOOL = (
    Data("INT8"),
    Data("INT32"),
    Data("FP16"),
    Data("FP32"),
    Data("BOOL", IMAGE, 0, 1),
)
SMALL, POSITIVE = Data("FP32", IMAGE, -4, 4), Data("FP32", IMAGE, 1, 4)
SPECTRUM = Data("FP32", (2, 32, 32), -1, 1)
PROPAGATE = "PROPAGATE"

FAMILIES = {
    "convolution": [
        convolution("CONV2D", "INT8 INT8 INT32 INT32", FEATURES, (64, 3, 3, 64)),
        convolution("CONV2D", "INT16 INT8 INT48 INT48", FEATURES, (64, 3, 3, 64)),
        convolution("CONV2D", "FP32 FP32 FP32 FP32", FEATURES, (64, 3, 3, 64)),
        convolution("CONV2D", "FP16 FP16 FP16 FP16", (1, 14, 14, 64), (64, 3, 3, 64)),
        convolution("CONV3D", "FP32 FP32 FP32 FP32", (1, 8, 16, 16, 32), (32, 3, 3, 3, 32)),
        convolution("TRANSPOSE_CONV2D", "INT8 INT8 INT32 INT32", (1, 28, 28, 64), (64, 3, 3, 64)),
    ],
    "depthwise": [
        convolution("DEPTHWISE_CONV2D", "INT8 INT8 INT32 INT32", (1, 56, 56, 256), (3, 3, 256, 1)),
        convolution("DEPTHWISE_CONV2D", "FP32 FP32 FP32 FP32", (1, 56, 56, 256), (3, 3, 256, 1)),
    ],
    "matmul": [matmul("INT8", "INT32"), matmul("FP16", "FP32"), matmul("FP32", "FP32")],
    "pooling": [
        pool("AVG_POOL2D", "INT8", "INT32"),
        pool("AVG_POOL2D", "FP32", "FP32"),
        pool("MAX_POOL2D", "INT8"),
        pool("MAX_POOL2D", "FP32"),
    ],
    "FFT": [
        Workload("FFT2D", [SPECTRUM, SPECTRUM], [SPECTRUM, SPECTRUM]),
        Workload("RFFT2D", [SPECTRUM], [Data("FP32", (2, 32, 17))] * 2),
    ],
    "activation": [
        elementwise("CLAMP", I8, min_val=[0], max_val=[6], nan_mode=PROPAGATE),
        elementwise("ERF", SMALL),
        elementwise("SIGMOID", SMALL),
        elementwise("TANH", SMALL),
        elementwise("TANH", Data("FP16", IMAGE, -4, 4)),
    ],
    "elementwise binary": [
        elementwise("ADD", I32, I32),
        elementwise("ADD", F32, Data("FP32", (1, 1, 1, 256))),
        elementwise("MUL", F16, F16, Constant("INT8")),
        elementwise("MAXIMUM", F32, F32, nan_mode=PROPAGATE),
        elementwise("BITWISE_AND", I8, I8),
        elementwise("POW", POSITIVE, SMALL),
        elementwise("TABLE", I8, Constant("INT8", tuple(range(127, -129, -1)))),
    ],
    "elementwise unary": [
        elementwise("ABS", F32),
        elementwise("NEGATE", I8, Constant("INT8"), Constant("INT8")),
        elementwise("FLOOR", F32),
        elementwise("EXP", SMALL),
        elementwise("LOG", POSITIVE),
        elementwise("RSQRT", POSITIVE),
        elementwise("SIN", SMALL),
    ],
    "comparison and select": [
        elementwise("GREATER", F32, F32, to="BOOL"),
        elementwise("EQUAL", I32, I32, to="BOOL"),
        elementwise("SELECT", BOOL, F32, F32, to="FP32"),
    ],
    "reduction": [
        reduction("REDUCE_SUM", "INT32", 3),
        reduction("REDUCE_SUM", "FP32", 1),
        reduction("REDUCE_MAX", "FP32", 3, nan_mode=PROPAGATE),
        reduction("ARGMAX", "INT8", 3, nan_mode=PROPAGATE),
    ],
    "data layout": [
        Workload("CONCAT", [I8, I8], [Data("INT8", (1, 112, 112, 512))], {"axis": 3}),
        Workload(
            "PAD",
            [F32, sizes(0, 0, 1, 1, 1, 1, 0, 0), Constant("FP32")],
            [Data("FP32", (1, 114, 114, 256))],
        ),
        Workload("RESHAPE", [F32, sizes(12544, 256)], [Data("FP32", (12544, 256))]),
        Workload("REVERSE", [F32], [F32], {"axis": 3}),
        Workload(
            "SLICE",
            [F32, sizes(0, 1, 1, 0), sizes(1, 110, 110, 128)],
            [Data("FP32", (1, 110, 110, 128))],
        ),
        Workload("TILE", [Data("FP32", FEATURES), sizes(1, 2, 2, 4)], [F32]),
        Workload("TRANSPOSE", [F32], [Data("FP32", (1, 256, 112, 112))], {"perms": [0, 3, 1, 2]}),
    ],
    "scatter and gather": [
        Workload(
            "GATHER",
            [Data("FP32", (1, 4096, 256)), Data("INT32", (1, 8192), 0, 4095)],
            [Data("FP32", (1, 8192, 256))],
        ),
        Workload(
            "SCATTER",
            [
                Data("FP32", (4096, 2, 256)),
                Data("INT32", (4096, 1), 0, 1),
                Data("FP32", (4096, 1, 256)),
            ],
            [Data("FP32", (4096, 2, 256))],
        ),
    ],
    "image": [
        resize("INT8", "INT32", "BILINEAR"),
        resize("FP32", "FP32", "BILINEAR"),
        resize("FP32", "FP32", "NEAREST"),
    ],
    "type conversion": [
        elementwise("CAST", F32, to="INT8"),
        elementwise("CAST", F32, to="FP16"),
        elementwise("CAST", I8, to="FP32"),
        elementwise(
            "RESCALE",
            I32,
            Constant("INT32", (1 << 30,)),
            Constant("INT8", (31,)),
            Constant("INT32"),
            Constant("INT8"),
            to="INT8",
            scale32=True,
            rounding_mode="SINGLE_ROUND",
        ),
    ],
}


def attribute_table(op: str) -> str:
    irregular = {"ARGMAX": "ArgMax", "MATMUL": "MatMul", "FFT2D": "FFT2d", "RFFT2D": "RFFT2d"}
    return irregular.get(op, "".join(word.capitalize() for word in op.split("_"))) + "Attribute"


def operator(
    op: str, inputs: list[str], outputs: list[str], attributes: dict[str, Any]
) -> dict[str, Any]:
    return {
        "op": op,
        "inputs": inputs,
        "outputs": outputs,
        "attribute_type": attribute_table(op),
        "attribute": attributes,
    }


def random_data(data: Data, random: np.random.Generator) -> np.ndarray:
    if data.type.startswith("FP"):
        return random.uniform(data.low, data.high, data.shape).astype(STORAGE[data.type])
    return random.integers(data.low, data.high, data.shape, endpoint=True).astype(
        STORAGE[data.type]
    )


def write_case(workload: Workload, folder: Path, program: str) -> None:
    random = np.random.default_rng(1)
    operands = {f"in{i}": operand for i, operand in enumerate(workload.operands)}
    results = {f"out{i}": result for i, result in enumerate(workload.results)}
    block: dict[str, Any] = {
        "name": "main",
        "inputs": [],
        "outputs": [*results],
        "operators": [],
        "tensors": [],
        "shapes": [],
    }
    for name, operand in (operands | results).items():
        if isinstance(operand, Data):
            block["tensors"].append({"name": name, "type": operand.type, "shape": operand.shape})
            if name in operands:
                block["inputs"].append(name)
                np.save(folder / name, random_data(operand, random))
        elif operand.type == "SHAPE":
            data = list(np.array(operand.values, "<i8").tobytes())
            block["shapes"].append({"name": name, "rank": len(operand.values), "data": data})
            block["operators"].append(operator("CONST_SHAPE", [], [name], {}))
        else:
            block["tensors"].append(
                {
                    "name": name,
                    "type": operand.type,
                    "shape": [len(operand.values)],
                    "values": operand.values,
                }
            )
            block["operators"].append(operator("CONST", [], [name], {}))
    block["operators"].append(operator(workload.op, [*operands], [*results], workload.attributes))

    graph = {
        "version": {"_major": 1, "_minor": 0, "_patch": 0},
        "regions": [{"name": "main", "blocks": [block]}],
    }
    (folder / "test.json").write_text(json.dumps(graph))
    subprocess.run(
        [program, "convert", folder / "test.json", "--output", folder / "test.tosa"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    descriptor: dict[str, Any] = {"tosa_file": "test.tosa"}
    for kind, names in (("ifm", block["inputs"]), ("ofm", results)):
        descriptor |= {f"{kind}_name": [*names], f"{kind}_file": [f"{name}.npy" for name in names]}
    (folder / "desc.json").write_text(json.dumps(descriptor))


def check_outputs(workload: Workload, ours: Path, theirs: Path) -> None:
    """Only shows that both did the same work; `make crosscheck` judges accuracy."""
    for i, result in enumerate(workload.results):
        got, want = (
            np.load(folder / f"out{i}.npy").astype(np.float64) for folder in (ours, theirs)
        )
        slack = {"FP32": 1e-4, "FP16": 0.02}.get(result.type, 0) * np.abs(want).max()
        if np.abs(got - want).max() > slack:
            sys.exit(f"{workload.name}: the outputs differ")


def measure(workload: Workload, options: argparse.Namespace) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_case(workload, folder, options.program)
        (folder / "arm").mkdir()
        ours = [options.program, "run", name, "--threads", "1", "--output-dir", f"{name}/ours"]
        theirs = [options.arm, "--test_desc", f"{name}/desc.json", "--output_dir", f"{name}/arm"]
        rounds = [(cost_of(*ours).cpu_seconds, cost_of(*theirs).cpu_seconds) for _ in range(ROUNDS)]
        check_outputs(workload, folder / "ours", folder / "arm")
    return statistics.median(pair[0] for pair in rounds), statistics.median(
        pair[1] for pair in rounds
    )


def report(title: str, speedups: list[float], target: float) -> bool:
    mean = statistics.geometric_mean(speedups)
    print(f"{title:<56}{mean:8.1f}  target {target:g}: {'met' if mean >= target else 'MISSED'}")
    return mean >= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="tosacheck")
    parser.add_argument("--arm", required=True, help="Arm's tosa_reference_model")
    parser.add_argument("--family", action="append", choices=FAMILIES, help="only this one")
    options = parser.parse_args()

    print(f"{'The reference beside Arm':<36}{'ours, ms':>10}{'Arm, ms':>10}{'speedup':>8}")
    met, family_means = True, []
    for family in options.family or FAMILIES:
        speedups = []
        for workload in FAMILIES[family]:
            ours, theirs = measure(workload, options)
            speedups.append(theirs / ours)
            print(
                f"  {workload.name:<34}{ours * 1e3:10.1f}{theirs * 1e3:10.1f}{theirs / ours:8.1f}",
                flush=True,
            )
        met &= report(family, speedups, FAMILY_TARGET)
        family_means.append(statistics.geometric_mean(speedups))
    if not options.family:
        met &= report("geometric mean of the families", family_means, OVERALL_TARGET)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
