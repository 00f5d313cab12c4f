"""Runs random programs natively and as RTL, and names every one that the flow gets wrong."""

import argparse
import enum
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from falcon_hls.build import compiler, sources
from hlsflow import FlowError
from hlsflow.simulate import SimulationError, Simulator
from kernel_bench import WORDS, compile_text, kernel_names, random_words, with_top
from programs import csmith, memories, scalars

GENERATORS = {"scalars": scalars, "memories": memories, "csmith": csmith}
SHARES = {"scalars": 0.1, "memories": 0.6, "csmith": 0.3}
INPUTS = [(n, random_words(n)) for n in (0, 1, 7, 42, 99)]
GROUP = 25  # programs in one simulator
SANITIZED = ["-std=c++14", "-w", "-fsanitize=undefined,address", "-fno-sanitize-recover=all"]
HEAD = "#include <cstdint>\n"
SIMULATORS = sources.build_root() / "simulators"


class Outcome(enum.Enum):
    EQUAL = "equal"
    REFUSED = "refused with a line"
    SKIPPED = "no C++, undefined or endless"
    DIFFERENT = "DIFFERENT"
    BROKEN = "TRACEBACK OR BAD VERILOG"


FAULTS = (Outcome.DIFFERENT, Outcome.BROKEN)


def refusal(text, folder):
    """None for a program that compiles."""
    try:
        compile_text(HEAD + text, folder)
    except FlowError as error:
        if error.reason.startswith("clang failed"):
            return Outcome.SKIPPED, error.reason
        is_proper = error.location and error.location.line and not error.__cause__
        return Outcome.REFUSED if is_proper else Outcome.BROKEN, str(error)
    except Exception as error:
        return Outcome.BROKEN, repr(error)
    return None


def native_answers(text, folder):
    """For each kernel, a row of result and sink for each input; None if it faults."""
    (folder / "native.cpp").write_text(with_top(text))
    main, cxx = Path(__file__).with_name("native_main.cpp"), [*compiler.cxx(), *SANITIZED]
    for command in (
        [*cxx, "-Wno-narrowing", "-fsanitize-coverage=trace-pc", "-c", "native.cpp"],
        [*cxx, f"-DWORDS={WORDS}", main, "native.o", "-o", "native"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    fed = b"".join(n.to_bytes(8, "little") + source.tobytes() for n, source in INPUTS)
    for which in range(len(kernel_names(text))):
        command = [folder / "native", str(which)]
        run = subprocess.run(command, input=fed, capture_output=True, check=False)
        yield (
            None if run.returncode else np.frombuffer(run.stdout, np.uint64).reshape(-1, WORDS + 1)
        )


def compare(simulator, which, answers):
    for (n, source), answer in zip(INPUTS, answers, strict=True):
        sink = np.zeros(WORDS, np.uint64)
        arguments = {"which": which, "n": n, "source": source, "sink": sink}
        try:
            value = simulator.call(arguments, max_cycles=2_000_000).value
        except SimulationError as error:
            return Outcome.DIFFERENT, str(error)
        if [value, *sink.tolist()] != answer.tolist():
            return Outcome.DIFFERENT, f"with n = {n}"
    return Outcome.EQUAL, ""


def run_together(texts, folder, clock_mhz):
    text = HEAD + "".join(texts)
    try:
        design = compile_text(text, folder, clock_mhz)
        (folder / "top.v").write_text(design.verilog)
        simulator = Simulator.build(folder / "top.v", design.report, SIMULATORS)
    except (FlowError, RuntimeError) as error:
        if len(texts) == 1:
            return [(Outcome.BROKEN, str(error))]
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        return [each for half in halves for each in run_together(half, folder, clock_mhz)]
    outcomes = []
    for which, answers in enumerate(native_answers(text, folder)):
        outcome = (Outcome.SKIPPED, "") if answers is None else compare(simulator, which, answers)
        outcomes.append(outcome)
        if outcome[0] in FAULTS:  # it may have stopped in the middle of a burst
            simulator = Simulator.build(folder / "top.v", design.report, SIMULATORS)
    return outcomes


def judge(texts, clock_mhz=250):
    """The outcome of each program, with a word on it."""
    with tempfile.TemporaryDirectory() as name:
        refusals = [refusal(text, Path(name)) for text in texts]
        compiling = [text for text, refused in zip(texts, refusals, strict=True) if not refused]
        outcomes = iter(run_together(compiling, Path(name), clock_mhz) if compiling else [])
    return [refused or next(outcomes) for refused in refusals]


def judge_seeds(generator, seeds):
    clock_mhz = [250, 150][seeds.start // GROUP % 2]
    return judge([GENERATORS[generator].program(seed) for seed in seeds], clock_mhz)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=GENERATORS)
    parser.add_argument("--show", action="store_true", help="print the program of --only --seed")
    args = parser.parse_args()
    if args.show:
        print(HEAD + GENERATORS[args.only].program(args.seed))
        return 0
    groups = []
    for generator, share in ({args.only: 1} if args.only else SHARES).items():
        seeds = range(args.seed, args.seed + round(share * args.count))
        groups += [(generator, seeds[at : at + GROUP]) for at in range(0, len(seeds), GROUP)]
    totals = Counter()
    with ProcessPoolExecutor(args.jobs) as pool:
        judged = pool.map(judge_seeds, *zip(*groups, strict=True))
        for (generator, seeds), outcomes in zip(groups, judged, strict=True):
            for seed, (outcome, word) in zip(seeds, outcomes, strict=True):
                totals[generator, outcome.value] += 1
                if outcome in FAULTS:
                    print(
                        f"--only {generator} --seed {seed}: {outcome.value} {word:.200}", flush=True
                    )
    for (generator, outcome), count in sorted(totals.items()):
        print(f"{generator:10}{count:6} {outcome}")
    return any(Outcome(outcome) in FAULTS for _, outcome in totals)


if __name__ == "__main__":
    sys.exit(main())
