//! What a search remembers, so that it does nothing twice.
//!
//! As in a chart parser, a task is worked on once for each state that it is called in. Callers wait on the [`Call`], and
//! each goes on from each state that it ends in. So left recursion ends, and so does every search.
//!
//! Things are told apart by 64-bit hashes. Among ten million, two are confused about once in 400,000 searches.

use hashbrown::{HashTable, hash_table::Entry};

use super::{protections::Protected, states::StateId};
use crate::hddl::{
    bounds::{bytes, table_bytes},
    model::MethodId,
    world::Value,
};

/// A network that has been carried out up to some step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    /// The problem's own network has the number after the last method's.
    pub(super) method: MethodId,
    pub(super) step: u32,
    /// Where its variables' values start in [`Chart::values`].
    pub(super) binding: u32,
    pub(super) state: StateId,
    /// The call that it answers when it ends.
    pub(super) call: CallId,
    /// What has been done for that call so far.
    pub(super) trace: TraceId,
    /// How many of the goal's facts do not hold.
    pub(super) unmet: u32,
    /// How many choices led to it.
    pub(super) depth: u32,
    /// How many of those were made since something was new.
    pub(super) staleness: u32,
    /// Whether its step's query is known to be met.
    pub(super) is_ready: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CallId(pub(super) u32);

impl CallId {
    /// The problem itself.
    pub(super) const ROOT: CallId = CallId(0);
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    /// What it must leave alone.
    pub(super) protected: Protected,
    /// The one of the problem's own tasks that it serves.
    pub(super) stage: u32,
    /// The cost of what is left of that stage when it ends, for its first caller.
    pub(super) cost_after: u32,
    /// Whether its callers learn nothing from it but a state.
    pub(super) is_ground: bool,
}

struct Row {
    call: Call,
    key: u64,
    /// The newest entry of each of its lists in [`Chart::entries`].
    lists: [u32; 2],
}

pub(super) enum Found {
    Known(CallId),
    New(CallId),
}

/// The two lists of a call.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Callers,
    Answers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TraceId(u32);

impl TraceId {
    pub(super) const EMPTY: TraceId = TraceId(u32::MAX);
}

/// One thing that was done for a call.
#[derive(Clone, Copy)]
pub(super) enum Deed {
    /// A subtask was done in this way.
    Subtask(TraceId),
    /// The subtasks since the last such deed were those of this method. If more follows, it is the method's last one.
    Method { method: MethodId, binding: u32 },
}

pub(super) struct Chart {
    pub(super) values: Vec<Value>,
    calls: Vec<Row>,
    table: HashTable<u32>,
    /// Callers and answers, each with the entry before it in its list.
    entries: Vec<(Item, u32)>,
    traces: Vec<(Deed, TraceId)>,
    pub(super) seen: Seen,
}

impl Chart {
    const END: u32 = u32::MAX;

    pub(super) fn new() -> Chart {
        Chart {
            values: Vec::new(),
            calls: vec![Row {
                call: Call { protected: Protected::NOTHING, stage: 0, cost_after: 0, is_ground: false },
                key: 0,
                lists: [Chart::END; 2],
            }],
            table: HashTable::new(),
            entries: Vec::new(),
            traces: Vec::new(),
            seen: Seen::default(),
        }
    }

    pub(super) fn store(&mut self, binding: &[Value]) -> u32 {
        self.values.extend_from_slice(binding);
        (self.values.len() - binding.len()) as u32
    }

    /// The call with this key, which is made if there is none.
    pub(super) fn find_call(&mut self, key: u64, new: Call) -> Found {
        let key_of = |call: &u32| self.calls[*call as usize].key;
        match self.table.entry(key, |call| key_of(call) == key, key_of) {
            Entry::Occupied(known) => Found::Known(CallId(*known.get())),
            Entry::Vacant(room) => {
                let call = *room.insert(self.calls.len() as u32).get();
                self.calls.push(Row { call: new, key, lists: [Chart::END; 2] });
                Found::New(CallId(call))
            }
        }
    }

    pub(super) fn call(&self, call: CallId) -> &Call {
        &self.calls[call.0 as usize].call
    }

    /// The one of the problem's own tasks that an item serves.
    pub(super) fn stage(&self, item: &Item) -> u32 {
        if item.call == CallId::ROOT { item.step } else { self.call(item.call).stage }
    }

    pub(super) fn enlist(&mut self, call: CallId, side: Side, item: Item) {
        let newest = &mut self.calls[call.0 as usize].lists[side as usize];
        self.entries.push((item, std::mem::replace(newest, self.entries.len() as u32)));
    }

    /// Newest first.
    pub(super) fn list(&self, call: CallId, side: Side) -> impl Iterator<Item = Item> {
        let newest = self.entries.get(self.calls[call.0 as usize].lists[side as usize] as usize);
        std::iter::successors(newest, |(_, before)| self.entries.get(*before as usize)).map(|(item, _)| *item)
    }

    pub(super) fn record(&mut self, trace: TraceId, deed: Deed) -> TraceId {
        self.traces.push((deed, trace));
        TraceId(self.traces.len() as u32 - 1)
    }

    /// Latest first.
    pub(super) fn deeds(&self, trace: TraceId) -> impl Iterator<Item = Deed> {
        let latest = self.traces.get(trace.0 as usize);
        std::iter::successors(latest, |(_, before)| self.traces.get(before.0 as usize)).map(|(deed, _)| *deed)
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = bytes(&self.values) + bytes(&self.calls) + bytes(&self.entries) + bytes(&self.traces);
        lists + table_bytes::<u32>(self.table.capacity()) + self.seen.bytes()
    }
}

/// A set of hashes.
#[derive(Default)]
pub(super) struct Seen(HashTable<u64>);

impl Seen {
    /// Whether it is new.
    pub(super) fn insert(&mut self, hash: u64) -> bool {
        match self.0.entry(hash, |&known| known == hash, |&known| known) {
            Entry::Occupied(_) => false,
            Entry::Vacant(room) => {
                room.insert(hash);
                true
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes::<u64>(self.0.capacity())
    }
}
