"""What a request may ask for, and the refusal of one that asks for more."""

BODY_BYTES = 1_000_000
BODY_SECONDS = 30
INPUTS = 1024
#: The most that a request's inputs, times their task's `effort`, may come to.
EFFORT = 2048
#: A model takes no more requests while this many wait for it, or while one has waited this long.
WAITING, WAITING_SECONDS = 256, 5
CONNECTIONS = 1024
SHUTDOWN_SECONDS = 60


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
