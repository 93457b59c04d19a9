"""The CPU runtime: exported graphs, with their weights handed over from safetensors."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import onnxruntime

from zoo_core.examples import Array
from zoo_core.folder import WEIGHTS_FILE, reading
from zoo_core.weights import read_weights

ONLY_FATAL_ERRORS = 4


class OnnxRunner:
    def __init__(self, folder: Path, graphs: Iterable[Path]) -> None:
        # The sessions borrow this memory, so it must live as long as they do.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(array)
            for name, array in read_weights(folder / WEIGHTS_FILE).items()
        }
        self._folder = folder
        self._graphs = {graph.name.partition(".")[0]: graph.read_bytes() for graph in graphs}
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}
        self._opening = Lock()

    def __call__(self, function: str, /, **inputs: Array) -> list[Array]:
        with self._opening:  # or each thread would open its own copy
            if function not in self._sessions:  # opening a graph is slow, and many runs skip some
                with reading(self._folder):
                    self._sessions[function] = self._open(self._graphs[function])
        outputs: list[Array] = self._sessions[function].run(None, inputs)
        return outputs

    def _open(self, graph: bytes) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = ONLY_FATAL_ERRORS
        options.intra_op_num_threads = 1  # see threads.py
        options.enable_mem_pattern = False  # shapes rarely repeat, so planning for them is a loss
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        # A graph's external data may name any path. Resolved in an empty folder, it finds nothing.
        with TemporaryDirectory() as nowhere:
            options.add_session_config_entry(
                "session.model_external_initializers_file_folder_path", nowhere
            )
            return onnxruntime.InferenceSession(
                graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
