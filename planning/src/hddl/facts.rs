//! The ground facts that have come up, and indexes of those that hold now.

use hashbrown::HashTable;

use super::{
    bounds::{bytes, table_bytes},
    domain::Declarations,
    model::{FactId, Id, ObjectId, PredicateId},
};

pub(super) struct Facts {
    table: HashTable<FactId>,
    facts: Vec<Fact>,
    /// The arguments of all facts, one after the other.
    arguments: Vec<ObjectId>,
    /// Beside each argument of a fact that holds: where the fact stands in the index of that argument.
    slots: Vec<u32>,
    relations: Vec<Relation>,
    /// How many objects the indexes have room for, in all.
    index_room: usize,
}

struct Fact {
    hash: u64,
    predicate: PredicateId,
    start: u32,
    /// Where it stands in its relation's `all`, if it holds.
    slot: Option<u32>,
}

/// The facts of one predicate that hold.
struct Relation {
    all: Vec<FactId>,
    /// By position, and then by the object in that position.
    indexes: Vec<Vec<Vec<FactId>>>,
}

impl Facts {
    pub(super) fn new(declared: &Declarations) -> Facts {
        let relation = |arity| Relation { all: Vec::new(), indexes: vec![Vec::new(); arity] };
        Facts {
            table: HashTable::new(),
            facts: Vec::new(),
            arguments: Vec::new(),
            slots: Vec::new(),
            relations: declared.predicates.iter().map(|(_, parameters)| relation(parameters.len())).collect(),
            index_room: 0,
        }
    }

    #[inline]
    pub(super) fn find(&self, predicate: PredicateId, arguments: impl Arguments) -> Option<FactId> {
        let hash = hash(predicate, arguments.clone());
        let is_it = |&id: &FactId| {
            let fact = &self.facts[id.index()];
            let own = &self.arguments[fact.start as usize..];
            fact.predicate == predicate && arguments.clone().zip(own).all(|(given, &own)| given == own)
        };
        self.table.find(hash, is_it).copied()
    }

    /// The number of a fact. One that is new does not hold.
    pub(super) fn intern(&mut self, predicate: PredicateId, arguments: impl Arguments) -> FactId {
        self.find(predicate, arguments.clone()).unwrap_or_else(|| {
            let (id, hash) = (FactId::new(self.facts.len()), hash(predicate, arguments.clone()));
            self.facts.push(Fact { hash, predicate, start: self.arguments.len() as u32, slot: None });
            self.arguments.extend(arguments);
            self.slots.resize(self.arguments.len(), 0);
            self.table.insert_unique(hash, id, |id| self.facts[id.index()].hash);
            id
        })
    }

    #[inline]
    pub(super) fn holds(&self, id: FactId) -> bool {
        self.facts[id.index()].slot.is_some()
    }

    /// Makes a fact hold if it did not, and the other way round.
    pub(super) fn flip(&mut self, id: FactId) {
        let Fact { predicate, start, slot, .. } = self.facts[id.index()];
        let Relation { all, indexes } = &mut self.relations[predicate.index()];
        for (position, index) in indexes.iter_mut().enumerate() {
            let (own, object) = (start as usize + position, self.arguments[start as usize + position].index());
            if index.len() <= object {
                self.index_room += object + 1 - index.len();
                index.resize_with(object + 1, Vec::new);
            }
            if slot.is_none() {
                self.slots[own] = push(&mut index[object], id);
            } else if let Some(moved) = take(&mut index[object], self.slots[own]) {
                self.slots[self.facts[moved.index()].start as usize + position] = self.slots[own];
            }
        }
        self.facts[id.index()].slot = slot.is_none().then(|| push(all, id));
        if let Some(moved) = slot.and_then(|slot| take(all, slot)) {
            self.facts[moved.index()].slot = slot;
        }
    }

    /// A short list that has every fact that holds and that agrees with the arguments that are known.
    #[inline]
    pub(super) fn candidates(
        &self,
        predicate: PredicateId,
        known: impl Iterator<Item = Option<ObjectId>>,
    ) -> &[FactId] {
        let Relation { all, indexes } = &self.relations[predicate.index()];
        let lists =
            known.zip(indexes).filter_map(|(object, index)| Some(index.get(object?.index()).map_or(&[][..], |it| it)));
        lists.fold(all, |shortest, list| if list.len() < shortest.len() { list } else { shortest })
    }

    pub(super) fn predicate(&self, id: FactId) -> PredicateId {
        self.facts[id.index()].predicate
    }

    #[inline]
    pub(super) fn arguments(&self, id: FactId) -> &[ObjectId] {
        let Fact { predicate, start, .. } = self.facts[id.index()];
        &self.arguments[start as usize..][..self.relations[predicate.index()].indexes.len()]
    }

    /// A number for the fact that is as good as random.
    pub(super) fn hash(&self, id: FactId) -> u64 {
        self.facts[id.index()].hash
    }

    pub(super) fn bytes(&self) -> usize {
        /// An empty list, and the smallest block that an allocator gives it.
        const LIST: usize = 56;
        // Each argument also has a slot, and a place in a list that may be half empty.
        table_bytes::<FactId>(self.table.capacity())
            + 3 * bytes(&self.facts) / 2
            + 4 * bytes(&self.arguments)
            + LIST * self.index_room
    }
}

/// The arguments of a fact, which are gone through more than once.
pub(super) trait Arguments: Iterator<Item = ObjectId> + Clone {}

impl<I: Iterator<Item = ObjectId> + Clone> Arguments for I {}

fn push(list: &mut Vec<FactId>, id: FactId) -> u32 {
    list.push(id);
    list.len() as u32 - 1
}

/// Removes an entry, and gives the one that took its place.
fn take(list: &mut Vec<FactId>, slot: u32) -> Option<FactId> {
    list.swap_remove(slot as usize);
    list.get(slot as usize).copied()
}

#[inline]
fn hash(predicate: PredicateId, arguments: impl Arguments) -> u64 {
    arguments.fold(mix(0, predicate.0.into()), |hash, object| mix(hash, object.0.into()))
}

/// Folds a number into a hash. It takes no seed, so that a search goes the same way in every process.
#[inline]
pub(super) fn mix(hash: u64, number: u64) -> u64 {
    // Spread the hash first, or small pairs such as (0, 1) and (1, 0) would come to the same.
    let both = hash.wrapping_mul(0xd6e8_feb8_6659_fd93) ^ number;
    let product = u128::from(both.wrapping_add(0x2545_f491_4f6c_dd1d)) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::mix;

    #[test]
    fn small_pairs_have_different_hashes() {
        let hashes: HashSet<_> = (0..256).flat_map(|hash| (0..256).map(move |number| mix(hash, number))).collect();
        assert_eq!(hashes.len(), 256 * 256);
    }
}
