//! The items that wait to be worked on, and which comes next.

use std::{
    cmp::{Ordering, Reverse},
    collections::BinaryHeap,
};

use super::chart::Item;
use crate::hddl::bounds::bytes;

/// Gives the items without a rank, newest first, and then the others: the highest, and of those the newest.
#[derive(Default)]
pub(super) struct Frontier {
    stack: Vec<Item>,
    heap: BinaryHeap<Ranked>,
    pushed: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) stage: u32,
    pub(super) thrift: Reverse<u64>,
}

struct Ranked {
    rank: Rank,
    arrival: u32,
    item: Item,
}

impl Frontier {
    pub(super) fn push(&mut self, item: Item, rank: Option<Rank>) {
        self.pushed = self.pushed.wrapping_add(1);
        match rank {
            Some(rank) => self.heap.push(Ranked { rank, arrival: self.pushed, item }),
            None => self.stack.push(item),
        }
    }

    pub(super) fn pop(&mut self) -> Option<Item> {
        self.stack.pop().or_else(|| self.heap.pop().map(|ranked| ranked.item))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stack.is_empty() && self.heap.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.stack) + bytes(self.heap.as_slice())
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.rank, self.arrival).cmp(&(other.rank, other.arrival))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
