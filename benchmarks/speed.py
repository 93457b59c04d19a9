"""Times every feature beside its peers: python benchmarks/speed.py DATA [PART]..."""

import compileall
import subprocess
import sys
from pathlib import Path

import click
from measure import data_argument

HERE = Path(__file__).parent
#: Each runs in a process of its own, so that none inherits another's threads, caches or memory.
PARTS = {
    "starts": "starts.py",
    "truecase": "truecasing.py DATA",
    "sentiment": "classifying.py DATA",
    "titles": "titling.py speed DATA",
    "chat": "chatting.py speed DATA",
    "interfaces": "interfaces.py running DATA",
    "training": "interfaces.py training DATA",
    "formats": "large_files.py formats DATA",
    "gigabyte": "large_files.py scale DATA",
    "server": "serving.py DATA",
    "loop-dcnn": "trainer.py DATA dcnn-two-conv",
    "loop-lstm": "trainer.py DATA lstm",
}


@click.command()
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    # pip compiles what it installs, but not a checkout.
    for package in [*HERE.parent.glob("zoo_core"), *HERE.parent.glob("plugins/*/zoo_*")]:
        compileall.compile_dir(package, quiet=1)
    for part in parts or PARTS:
        print(f"## {part}\n", flush=True)
        command = [data.absolute() if word == "DATA" else word for word in PARTS[part].split()]
        subprocess.run([sys.executable, *command], cwd=HERE, check=True)


if __name__ == "__main__":
    main()
