#!/usr/bin/env python3
"""Time whole networks beside Caffe2, Arm's model and oneDNN's rate, as a Markdown table.

Exits 1 if an output is wrong or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from processes import Cost, cost_of

ROUNDS = 5
ARM_PRODUCTS = 1e10  # beyond which Arm's model takes minutes


class Result(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: float | None  # the peer's cost over ours
    target: float | None  # at least


class Server:
    """A program that answers each line with a number."""

    def __init__(self, stack: ExitStack, command: list[str], **variables: str) -> None:
        self.log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115 (the stack closes it)
        self.process = stack.enter_context(
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                text=True,
                env=os.environ | variables,
            )
        )

    def read(self) -> float:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            self.log.seek(0)
            sys.exit(f"{self.log.read()}no answer from {self.process.args!r}")
        return float(line)

    def ask(self, request: str) -> float:
        print(request, file=self.process.stdin, flush=True)
        return self.read()

    def infer(self, threads: int) -> float:
        """A short run is repeated, as the first warms the caches."""
        seconds = self.ask(str(threads))
        seconds = self.ask(str(threads)) if seconds < 0.5 else seconds
        time.sleep(0.05)  # until OpenMP's threads stop spinning
        return seconds


def medians(contenders: dict[str, Callable[[], float]]) -> dict[str, float]:
    rounds = [{name: turn() for name, turn in contenders.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(one[name] for one in rounds) for name in contenders}


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f} ms"


def run_arm(case: Path, folder: Path, options: argparse.Namespace) -> Cost:
    """On the converted graph, with outputs named as in the case."""
    descriptor = json.loads((case / "desc.json").read_text())
    cost_of(options.program, "convert", case, "--output", folder / "graph.tosa")
    converted = {key: descriptor[key] for key in ("ifm_name", "ofm_name", "ofm_file")} | {
        "tosa_file": "graph.tosa",
        "ifm_file": [os.path.relpath(case / file, folder) for file in descriptor["ifm_file"]],
    }
    (folder / "desc.json").write_text(json.dumps(converted))
    return cost_of(options.arm, "--test_desc", folder / "desc.json", "--tosa_level=NONE")


def beside_arm(case: Path, inference: float, options: argparse.Namespace) -> Iterator[Result]:
    if not Path(options.arm).is_file():
        yield Result("one inference", ms(inference), "Arm's model is missing", None, None)
        return
    with tempfile.TemporaryDirectory() as folder:
        command = [options.program, "run", case, f"--backend={options.backend}", "--threads=1"]
        command.append(f"--output-dir={folder}/ours")
        runs = [cost_of(*command) for _ in range(3)]
        arm = run_arm(case, Path(folder), options)
        runs += [cost_of(*command) for _ in range(2)]
    seconds = statistics.median(run.seconds for run in runs)
    memory = statistics.median(run.mebibytes for run in runs)
    peer = f"{ms(arm.seconds)}, Arm's model"
    yield Result("one inference", ms(inference), peer, arm.seconds / inference, 100)
    yield Result("whole process", ms(seconds), peer, arm.seconds / seconds, 20)
    peer = f"{arm.mebibytes:.0f} MiB, Arm's model"
    yield Result("peak memory", f"{memory:.0f} MiB", peer, arm.mebibytes / memory, 4)


def measure(case: Path, options: argparse.Namespace) -> Iterator[Result]:
    model = json.loads((case / "desc.json").read_text()).get("model_file", "")
    is_caffe2 = model.endswith((".pb", ".pbtxt", ".prototxt"))
    with ExitStack() as stack:
        ours = Server(stack, [options.bench, f"--backend={options.backend}", f"--serve={case}"])
        products = ours.read()
        contenders: dict[str, Callable[[], float]] = {}
        for threads in (1, 2):
            contenders[f"ours {threads}"] = partial(ours.infer, threads)
            if is_caffe2 and Path(options.caffe2).is_file():
                command = [
                    options.caffe2,
                    str(Path(__file__).with_name("caffe2_peer.py")),
                    str(case),
                ]
                peer = Server(stack, command, OMP_NUM_THREADS=str(threads))
                peer.ask("start")
                contenders[f"Caffe2 {threads}"] = partial(peer.infer, threads)
        if not is_caffe2:
            contenders["rate"] = partial(ours.ask, "rate")
        times = medians(contenders)
        if not options.unchecked:
            ours.ask("check")

    one, two = times["ours 1"], times["ours 2"]
    if "Caffe2 1" in times:
        for work, threads in (("one inference", 1), ("one inference, two threads", 2)):
            seconds, theirs = times[f"ours {threads}"], times[f"Caffe2 {threads}"]
            yield Result(work, ms(seconds), f"{ms(theirs)}, Caffe2", theirs / seconds, 1)
    elif times.get("rate") and products:
        ideal = products / times["rate"]
        words = f"{ms(ideal)}, {products / 1e9:.1f} G products at oneDNN's FP32 rate"
        yield Result("one inference", ms(one), words, ideal / one, 1 / 3)
    elif is_caffe2 or products:
        missing = f"{'Caffe2' if is_caffe2 else 'oneDNN'} is missing"
        yield Result("one inference", ms(one), missing, None, None)
    yield Result("two threads", ms(two), f"{ms(one)}, one thread", one / two, 1.7)
    if products <= ARM_PRODUCTS:
        yield from beside_arm(case, one, options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="tosacheck")
    parser.add_argument("--bench", required=True, help="the program made from bench/*.c")
    parser.add_argument("--backend", default="native")
    parser.add_argument("--arm", default="", help="Arm's tosa_reference_model")
    parser.add_argument("--caffe2", default="", help="a Python that has Caffe2")
    parser.add_argument("--unchecked", action="store_true", help="do not run the reference")
    parser.add_argument("folders", nargs="+", type=Path, help="cases, or folders of them")
    options = parser.parse_args()

    cases = [file.parent for top in options.folders for file in sorted(top.rglob("desc.json"))]
    if not cases:
        sys.exit("no desc.json is in those folders")
    print(f"\n| Network, on `{options.backend}` | Ours | Peer | Peer over ours | At least |")
    print("|---|---|---|---|---|")
    missed = 0
    for case in cases:
        for work, ours, peer, ratio, target in measure(case, options):
            verdict = " | none"
            if ratio and target:
                missed += ratio < target
                verdict = f"{ratio:.2f} | {target:.3g}: {'**missed**' if ratio < target else 'met'}"
            print(f"| {case.name}: {work} | {ours} | {peer} | {verdict} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
