"""What the peers' scripts share: one process takes one sample, and prints it as a line of JSON."""

import argparse
import json
import random
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

NOTE_BYTES = 1000
CASE_STEPS = 10
FULL = 2


@dataclass
class Order:
    """The sample to take. With no store, it is taken in memory."""

    shape: str
    size: int
    store: str | None

    @staticmethod
    def read() -> "Order":
        parser = argparse.ArgumentParser()
        parser.add_argument("shape")
        parser.add_argument("size", type=int)
        parser.add_argument("store", nargs="?")
        return Order(**vars(parser.parse_args()))


def measure(work: Callable[[], int]) -> None:
    """Times the work, which answers how many steps its result shows to have run."""
    start = time.perf_counter()
    steps = work()
    print(json.dumps({"seconds": time.perf_counter() - start, "steps": steps}))


def show_life() -> None:
    print("alive", flush=True)


def note() -> str:
    return random.randbytes(NOTE_BYTES // 2).hex()


def make_durable(connection: sqlite3.Connection) -> None:
    """On macOS only `fullfsync` gets a write past the drive's cache; elsewhere it changes nothing."""
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")


def check_durable(connection: sqlite3.Connection) -> None:
    """Asked after the work, since a peer might have changed the settings."""
    found = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]
    if found != ["wal", FULL]:
        raise SystemExit(f"the store is not durable: journal_mode and synchronous are {found}")
