"""`zoo serve` under load, beside the transformers pipeline."""

import asyncio
import json
import re
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from statistics import quantiles
from time import perf_counter

import click
import peers
from measure import ZOO, data_argument, listening, print_table, read_rows

CLIENTS = 32
PLAIN_ROUTE = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()

@app.post("/models/sentiment")
def answer(body: dict):
    return [classify(body["inputs"])]

uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
"""


async def load(port: int, texts: list[str], duration: float) -> tuple[list[float], int]:
    """Latencies, and the count of errors. Bare sockets leave most of the machine to the server."""
    bodies = cycle(json.dumps({"inputs": text}).encode() for text in texts)
    head = b"POST /models/sentiment HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    latencies, errors, end = [], 0, perf_counter() + duration

    async def client() -> None:
        nonlocal errors
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := perf_counter()) < end:
            body = next(bodies)
            writer.write(b"%s\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
            headers = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            latencies.append(perf_counter() - start)
            errors += not headers.startswith(b"HTTP/1.1 200")
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return latencies, errors


def megabytes(server: subprocess.Popen) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])) // 1000


def trial(command: list[str], texts: list[str], duration: float) -> list[str]:
    with listening(*command) as (server, port):
        asyncio.run(load(port, texts, 3))
        before, start = megabytes(server), perf_counter()
        latencies, errors = asyncio.run(load(port, texts, duration))
        rate, cuts = len(latencies) / (perf_counter() - start), quantiles(latencies, n=100)
        times = [f"{1000 * cuts[place]:.1f}" for place in (49, 98)]
        return [f"{rate:,.0f}", *times, str(errors), f"{before} to {megabytes(server)}"]


@click.command()
@data_argument
def main(data: Path) -> None:
    texts = [row["text"] for row in read_rows(data / "sentiment/sst2/test.jsonl.xz")]
    plain = [sys.executable, "-c", peers.PIPELINE + PLAIN_ROUTE]
    print_table(
        ["", "requests a second", "median ms", "99th percentile ms", "errors", "MB"],
        [
            ["the pipeline", *trial(plain, texts, 15)],
            ["`zoo serve`", *trial([ZOO, "serve", "sentiment", "--port"], texts, 60)],
        ],
    )


if __name__ == "__main__":
    main()
