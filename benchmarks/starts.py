"""Whole processes, from their start to their first answer and exit."""

import sys

import peers
from measure import ZOO, print_table, whole_process


def main() -> None:
    starts = {
        "`import torch`": whole_process(sys.executable, "-c", "import torch"),
        "`zoo list`": whole_process(ZOO, "list"),
        "`zoo run truecase`": whole_process(ZOO, "run", "truecase", "we met sarah in oslo"),
        "`zoo run sentiment`": whole_process(ZOO, "run", "sentiment", "so good"),
        "`zoo run titles`, ten titles": whole_process(ZOO, "run", "titles"),
        "`zoo run chat`": whole_process(ZOO, "run", "chat", "How was your day?"),
        "the `truecase` package": whole_process(sys.executable, "-c", peers.TRUECASE, repeats=3),
        "the `transformers` pipeline": whole_process(
            sys.executable, "-c", peers.PIPELINE, repeats=3
        ),
    }
    torch, _ = starts["`import torch`"]
    print_table(
        ["whole process", "seconds", "× `import torch`", "MB"],
        [[name, f"{t:.2f}", f"{t / torch:.2f}", f"{mb:.0f}"] for name, (t, mb) in starts.items()],
    )


if __name__ == "__main__":
    main()
