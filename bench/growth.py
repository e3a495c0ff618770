#!/usr/bin/env python3
"""Show what ten times the operators costs in each command, as a Markdown table.

Exits 1 if anything grows so fast that it cannot be the caches' doing.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from processes import Cost, cost_of

LIMIT = 25.0  # linear is 10, and quadratic 100

Step = tuple[str, list[str], str]  # an operator, its inputs and its output


def chain(count: int) -> Iterator[Step]:
    """Each step takes the last one's result, and every fourth ends a fused group."""
    for i in range(count):
        op = ("ADD", "ABS", "SUB", "REVERSE")[i % 4]
        yield op, [f"t{i}", "t0"][: 1 + (op in ("ADD", "SUB"))], f"t{i + 1}"


def wide(count: int) -> Iterator[Step]:
    """Half of the results are alive at once."""
    half = count // 2
    for i in range(half):
        yield "REVERSE", ["t0"], f"w{i}"
    for i in range(half):
        yield "ADD", [f"t{i}", f"w{i}"], f"t{i + 1}"


def write_tosa(path: Path, steps: Callable[[int], Iterator[Step]], count: int) -> None:
    """Piece by piece, since this process's memory is a floor under its children's peaks."""
    with path.open("w") as file:
        file.write('{version: {_major: 1, _minor: 0, _patch: 0}, regions: [{name: "main", ')
        file.write('blocks: [{name: "main", inputs: ["t0"], operators: [\n')
        for op, inputs, output in steps(count):
            axis = ', attribute_type: "ReverseAttribute", attribute: {axis: 0}' * (op == "REVERSE")
            file.write(
                f'{{op: "{op}", inputs: {json.dumps(inputs)}, outputs: ["{output}"]{axis}}},\n'
            )
        file.write(
            f'], outputs: ["{output}"], tensors: [{{name: "t0", type: "FP32", shape: [8]}},\n'
        )
        for _, _, output in steps(count):
            file.write(f'{{name: "{output}", type: "FP32", shape: [8]}},\n')
        file.write("]}]}]}\n")


def write_caffe2(path: Path, count: int) -> None:
    """Every operator writes the same blob, and each pool stands between two transposes."""
    pool = 'type: "MaxPool" arg { name: "kernel" i: 1 }'
    with path.open("w") as file:
        for i in range(count):
            kind = (pool, 'type: "Relu"', 'type: "Add" input: "x"')[i % 3]
            file.write(f'op {{ input: "{"y" if i else "x"}" output: "y" {kind} }}\n')
        file.write('external_input: "x" external_output: "y"\n')


def write_mil(path: Path, count: int) -> None:
    tensor = "tensor<fp32, [1, 2, 2, 2]>"
    with path.open("w") as file:
        file.write(f"program(1.0)\n{{\n  func main<ios16>({tensor} t0) {{\n")
        for i in range(count):
            call = (
                f"add(x = t{i}, y = tensor<fp32, []>(0x1p+0))",
                f"relu(x = t{i})",
                f"transpose(x = t{i}, perm = tensor<int32, [4]>([0, 2, 3, 1]))",
            )[i % 3]
            file.write(f'    {tensor} t{i + 1} = {call}[name = tensor<string, []>("n{i}")];\n')
        file.write(f"  }} -> (t{count});\n}}\n")


def costs(program: str, folder: Path, count: int) -> Iterator[tuple[str, Cost]]:
    def run(model: Path, backend: str, *more: str) -> Cost:
        options = ["--threads=1", f"--backend={backend}", f"--output-dir={folder}/out"]
        return cost_of(program, "run", model, *options, *more)

    text, binary, mlir = (folder / f"graph.{suffix}" for suffix in ("json", "tosa", "mlir"))
    for steps in (chain, wide):
        write_tosa(text, steps, count)
        name = steps.__name__
        for source, result in ((text, binary), (binary, mlir), (mlir, text)):
            cost = cost_of(program, "convert", source, "--output", result)
            yield f"{name}: `convert` {source.suffix} to {result.suffix}", cost
        yield f"{name}: `inspect`", cost_of(program, "inspect", binary)
        for backend in ("ref", "native"):
            yield f"{name}: `run` on {backend}", run(binary, backend)
        yield f"{name}: `test`", cost_of(program, "test", binary, "--backend=native", "--exact")
    write_caffe2(folder / "net.pbtxt", count)
    yield "Caffe2: `run` on native", run(folder / "net.pbtxt", "native", "--input-shape=x=1x2x2x2")
    write_mil(folder / "model.mil", count)
    yield "MIL: `run` on native", run(folder / "model.mil", "native")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="tosacheck")
    parser.add_argument("--operators", type=int, default=100_000, help="of the larger graphs")
    options = parser.parse_args()

    print(f"| {options.operators:,} operators | Seconds | Times a tenth | MiB | Times a tenth |")
    print("|---|---|---|---|---|")
    worst = 0.0
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        for (name, small), (_, large) in zip(
            costs(options.program, Path(one), options.operators // 10),
            costs(options.program, Path(other), options.operators),
            strict=True,
        ):
            time, memory = large.cpu_seconds / small.cpu_seconds, large.mebibytes / small.mebibytes
            worst = max(worst, time, memory)
            figures = f"{large.cpu_seconds:.2f} | {time:.1f} | {large.mebibytes:.0f} | {memory:.1f}"
            print(f"| {name} | {figures} |", flush=True)
    return 0 if worst <= LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
