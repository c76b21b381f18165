//! The hierarchy of types.

use fixedbitset::FixedBitSet;

use super::{
    model::{Id, TypeId},
    names::Names,
};

/// A type may have several parents; an object has one type, and belongs to all above it.
#[derive(Clone, Debug)]
pub(super) struct Types {
    /// Each type with those at or below it.
    pub(super) names: Names<TypeId, FixedBitSet>,
}

impl Types {
    /// The type above all others.
    pub(super) const OBJECT: TypeId = TypeId(0);

    /// From pairs of a type and its parent. A parent needs no declaration of its own.
    pub(super) fn new(declared: &[(&str, &str)]) -> Types {
        let mut names = Names::<TypeId, _>::new("type");
        let mut id = |name| names.declare(name, FixedBitSet::new()).ok().or(names.get(name)).unwrap_or(Types::OBJECT);
        id("object");
        let edges: Vec<_> = declared.iter().map(|&(child, parent)| (id(child), id(parent))).collect();
        let mut children = vec![Vec::new(); names.len()];
        children[Types::OBJECT.index()].extend(0..names.len());
        edges.iter().for_each(|(child, parent)| children[parent.index()].push(child.index()));
        for top in 0..names.len() {
            let (mut below, mut unvisited) = (FixedBitSet::with_capacity(names.len()), vec![top]);
            while let Some(kind) = unvisited.pop() {
                if !below.put(kind) {
                    unvisited.extend(&children[kind]);
                }
            }
            *names.get_mut(TypeId::new(top)) = below;
        }
        Types { names }
    }

    /// Whether every object of `kind` is one of `wider`.
    #[inline]
    pub(super) fn is_within(&self, kind: TypeId, wider: TypeId) -> bool {
        self.names[wider].contains(kind.index())
    }

    pub(super) fn overlap(&self, one: TypeId, other: TypeId) -> bool {
        !self.names[one].is_disjoint(&self.names[other])
    }

    /// The narrower of two types, `own` if neither is, and none if no object could be of both.
    pub(super) fn narrow(&self, own: TypeId, other: TypeId) -> Option<TypeId> {
        if self.is_within(other, own) { Some(other) } else { self.overlap(own, other).then_some(own) }
    }
}
