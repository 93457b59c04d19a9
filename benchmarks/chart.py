"""Draws docs/accuracy-and-speed.png from the tables in docs/benchmarks.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

DOCS = Path(__file__).parent.parent / "docs"
PANELS = {"Truecasing": "truecaser", "Sentiment": "classifier"}


def table(first_heading: str) -> list[list[str]]:
    page = (DOCS / "benchmarks.md").read_text("utf-8").replace("`", "")
    lines = re.search(rf"^\| {first_heading} \|.*(?:\n\|.*)+", page, re.MULTILINE)[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def main() -> None:
    figure = Figure((9, 3.3), layout="constrained")
    for axes, (title, heading) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        header, _, *rows = table(heading)
        for name, quality, speed, *_ in rows:
            if quality:
                point = float(speed.replace(",", "")), float(quality)
                label = "zoo" if name.startswith("zoo") else name
                axes.scatter(*point, s=60, color="#d9480f" if label == "zoo" else "#868e96")
                axes.annotate(label, point, (0, 8), textcoords="offset points", ha="center")
        axes.set(title=title, ylabel=header[1], xlabel=header[2], xscale="log")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.margins(0.3, 0.2)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "accuracy-and-speed.png", dpi=110)


if __name__ == "__main__":
    main()
