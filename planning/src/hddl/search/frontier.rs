//! The items that wait to be worked on, and which comes next.

use std::{cmp::Ordering, collections::BinaryHeap};

use super::chart::Item;
use crate::hddl::bounds::bytes;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tactic {
    pub(super) order: u8,
    pub(super) shortest_first: bool,
    pub(super) shuffled: bool,
    pub(super) novelty: u8,
}

pub(super) struct Frontier {
    order: u8,
    stack: Vec<Item>,
    heap: BinaryHeap<Ranked>,
    pushed: u32,
}

struct Ranked(u128, Item);

impl Frontier {
    pub(super) fn new(order: u8) -> Frontier {
        Frontier { order, stack: Vec::new(), heap: BinaryHeap::new(), pushed: 0 }
    }

    pub(super) fn push(&mut self, item: Item, stage: u32, size: u32) {
        self.pushed += 1;
        let (a, b) = match self.order {
            0 => return self.stack.push(item),
            1 => (item.unmet, 0),
            2 => (item.staleness, 0),
            3 => (item.unmet, item.staleness),
            4 => (item.unmet, item.depth.saturating_add(size)),
            5 => (item.unmet, size),
            6 => (item.staleness, size),
            7 => (item.staleness, item.depth.saturating_add(size)),
            8 => (item.unmet, item.staleness.saturating_add(size)),
            9 => (item.unmet, item.depth.saturating_add(size.saturating_mul(3))),
            _ => (item.unmet, item.staleness.saturating_mul(1024).saturating_add(size)),
        };
        self.heap.push(Ranked(
            u128::from(stage) << 96 | u128::from(!a) << 64 | u128::from(!b) << 32 | u128::from(self.pushed),
            item,
        ));
    }

    pub(super) fn pop(&mut self) -> Option<Item> {
        self.stack.pop().or_else(|| self.heap.pop().map(|it| it.1))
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
        self.0.cmp(&other.0)
    }
}
impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl Eq for Ranked {}
