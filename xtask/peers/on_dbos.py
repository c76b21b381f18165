"""The shapes on DBOS.

Steps are plain functions, which are the quickest, unless they must overlap. Then they are coroutines of one workflow,
which spares them the polling of a queue and the rows of a child workflow.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from dbos import DBOS
from sqlalchemy import Engine, event

from sample import CASE_STEPS, NOTE_BYTES, Order, check_durable, make_durable, measure, note, show_life

# On PostgreSQL. With more or fewer it is no quicker.
THREADS = 4


@DBOS.step()
def count(so_far: int) -> int:
    return so_far + 1


@DBOS.step()
async def count_after(seconds: float, so_far: int) -> int:
    if seconds:
        await asyncio.sleep(seconds)
    return so_far + 1


@DBOS.step()
def write_note() -> str:
    return note()


@DBOS.step()
def first() -> int:
    show_life()
    return 1


@DBOS.workflow()
def chain(size: int) -> int:
    so_far = 0
    for _ in range(size):
        so_far = count(so_far)
    return so_far


@DBOS.workflow()
async def fan(size: int) -> int:
    return sum(await asyncio.gather(*(count_after(0, 0) for _ in range(size))))


@DBOS.workflow()
async def overlap(size: int) -> int:
    async def quick() -> int:
        so_far = 0
        for _ in range(size):
            so_far = await count_after(1 / size, so_far)
        return so_far

    return sum(await asyncio.gather(count_after(1, 0), quick()))


@DBOS.workflow()
def notes(size: int) -> int:
    # To return the notes themselves would store them a second time.
    return sum(len(write_note()) == NOTE_BYTES for _ in range(size))


@DBOS.workflow()
def start() -> int:
    return first()


def measure_async(workflow: Callable[[int], Awaitable[int]], size: int, runner: asyncio.Runner) -> None:
    loop = runner.get_loop()
    loop.run_until_complete(fan(2))
    measure(lambda: loop.run_until_complete(workflow(size)))


def take(order: Order, runner: asyncio.Runner) -> None:
    match order.shape:
        case "chain":
            chain(2)
            measure(lambda: chain(order.size))
        case "fan":
            measure_async(fan, order.size, runner)
        case "cases":
            # One after another is quicker than `start_workflow`, whose threads contend for the store.
            chain(2)
            measure(lambda: sum(chain(CASE_STEPS) for _ in range(order.size)))
        case "postgres-cases":
            with ThreadPoolExecutor(THREADS) as pool:
                sum(pool.map(chain, [2] * THREADS))
                measure(lambda: sum(pool.map(chain, [CASE_STEPS] * order.size)))
        case "overlap":
            measure_async(overlap, order.size, runner)
        case "notes":
            measure(lambda: notes(order.size))
        case "start":
            measure(start)
        case _:
            raise SystemExit(f"there is no shape `{order.shape}`")


def main(order: Order) -> None:
    connections: list[sqlite3.Connection] = []
    on_sqlite = order.shape != "postgres-cases"

    # Left to itself DBOS keeps SQLite's rollback journal, which syncs more often than a write-ahead log.
    @event.listens_for(Engine, "connect")
    def adopt(connection: sqlite3.Connection, _record: object) -> None:
        if on_sqlite:
            make_durable(connection)
            connections.append(connection)

    # This version has no admin server, and links to no cloud unless it is given a key.
    url = f"sqlite:///{order.store}" if on_sqlite else str(order.store).replace("postgres:", "postgresql:", 1)
    DBOS(config={"name": "peers", "system_database_url": url, "enable_otlp": False, "log_level": "ERROR"})
    DBOS.launch()
    with asyncio.Runner() as runner:
        try:
            take(order, runner)
            if on_sqlite and not connections:
                raise SystemExit("DBOS made no connection whose settings could be checked")
            for connection in connections:
                check_durable(connection)
        finally:
            DBOS.destroy()


if __name__ == "__main__":
    main(Order.read())
