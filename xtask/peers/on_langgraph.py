"""The shapes on LangGraph.

They use the graph API. The functional one is slower, and starts a task before the result of the last one is stored,
even with `durability="sync"`.
"""

import operator
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Annotated, Any, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Durability, Send

from sample import CASE_STEPS, NOTE_BYTES, Order, check_durable, make_durable, measure, note, show_life

Graph = StateGraph[Any, Any, Any, Any]


def extend(notes: list[str], writes: Sequence[list[str]]) -> list[str]:
    return notes + [note for write in writes for note in write]


class Count(TypedDict):
    count: int


class Sum(TypedDict):
    count: Annotated[int, operator.add]


class Branches(TypedDict):
    count: int
    slow: int


class Notes(TypedDict):
    # A plain channel would store the whole list again at each step.
    notes: Annotated[list[str], DeltaChannel(extend)]


def count(state: Count) -> Count:
    return {"count": state["count"] + 1}


def sequence(schema: type, step: Callable[..., object], size: int) -> Graph:
    graph: Graph = StateGraph(schema)
    return graph.add_sequence([(f"s{index}", step) for index in range(size)]).add_edge(START, "s0")


def loop(size: int) -> Graph:
    graph = sequence(Count, count, 1)
    return graph.add_conditional_edges("s0", lambda state: "s0" if state["count"] < size else END)


def fan(size: int) -> Graph:
    graph: Graph = StateGraph(Sum).add_node(count)
    return graph.add_conditional_edges(START, lambda _: [Send("count", {"count": 0}) for _ in range(size)])


def overlap(size: int) -> Graph:
    def slow(state: Branches) -> dict[str, int]:
        time.sleep(1)
        return {"slow": 1}

    def quick(state: Count) -> Count:
        time.sleep(1 / size)
        return count(state)

    # Outside a subgraph, the second quick step would wait for the slow one.
    graph: Graph = StateGraph(Branches).add_node(slow).add_node("quick", sequence(Count, quick, size).compile())
    return graph.add_edge(START, "slow").add_edge(START, "quick")


def first(state: Count) -> Count:
    show_life()
    return count(state)


def take(order: Order, saver: SqliteSaver | None) -> None:
    durability: Durability | None = "sync" if saver else None

    def compiled(graph: Graph) -> Callable[[str], dict[str, Any]]:
        runnable = graph.compile(checkpointer=saver)
        return lambda case: runnable.invoke({"count": 0}, {"configurable": {"thread_id": case}}, durability=durability)

    def warmed(graph: Graph) -> Callable[[str], dict[str, Any]]:
        compiled(sequence(Count, count, 2))("warm-up")
        return compiled(graph)

    match order.shape:
        case "chain":
            run = warmed(sequence(Count, count, order.size))
            measure(lambda: run("case")["count"])
        case "loop":
            run = warmed(loop(order.size))
            measure(lambda: run("case")["count"])
        case "fan":
            run = warmed(fan(order.size))
            measure(lambda: run("case")["count"])
        case "cases":
            # One after another is quicker than `batch`, whose threads contend for the interpreter and the store.
            run = warmed(sequence(Count, count, CASE_STEPS))
            measure(lambda: sum(run(f"case-{index}")["count"] for index in range(order.size)))
        case "overlap":
            run = warmed(overlap(order.size))
            measure(lambda: sum(run("case").values()))
        case "notes":
            run = compiled(sequence(Notes, lambda _: {"notes": [note()]}, order.size))
            measure(lambda: sum(len(text) == NOTE_BYTES for text in run("case")["notes"]))
        case "start":
            run = compiled(sequence(Count, first, order.size))
            measure(lambda: run("case")["count"])
        case _:
            raise SystemExit(f"there is no shape `{order.shape}`")


def main(order: Order) -> None:
    if order.store is None:
        take(order, None)
        return
    with closing(sqlite3.connect(order.store, check_same_thread=False)) as connection:
        make_durable(connection)
        take(order, SqliteSaver(connection))
        check_durable(connection)


if __name__ == "__main__":
    main(Order.read())
