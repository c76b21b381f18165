//! Decodes any serde type from a tree, and finds all its faults where serde would stop at the first.
//!
//! Each pass notes every unknown key on its way, and ends at the first bad value. That value is reported and set
//! aside, and the next pass gets further.

mod access;
mod fault;
mod reader;

use std::{
    cell::{Cell, RefCell},
    mem,
    sync::Arc,
};

use planwright_engine_api::ProblemCode;
use serde::de::DeserializeOwned;

use super::{
    diagnostic::Finding,
    tree::{Content, Document, Entry, Node, Span, State},
};
use fault::{Cause, Fault, Site};
use reader::Reader;

const MAX_FAULTS: usize = 100;
/// How many values all passes may read together, so that a huge file is not decoded a hundred times.
const MAX_READS: usize = 10_000_000;

/// What can be made of the document, whose findings grow by what was wrong with it.
///
/// The items of a struct's field that is named in `as_written` are read as text, whatever they look like.
pub(super) fn decode<T: DeserializeOwned>(document: &mut Document, as_written: &[&str]) -> Option<T> {
    let pass = Pass { as_written, strays: RefCell::default(), reads: Cell::new(0) };
    let mut faults = 0;
    // It ends, since every fault adds a required key or moves a node on to a later state.
    loop {
        let outcome = Reader::root(&document.root, &pass).read(|reader| T::deserialize(reader));
        pass.strays.take().into_iter().for_each(|stray| stray.settle(document));
        let Fault { cause, site } = match outcome {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        let site = site?;
        let node = document.root.descend(&site.place)?;
        if !echoes(&cause, node) {
            document.findings.push(cause.explain(node, &site));
            faults += 1;
        }
        if faults == MAX_FAULTS || pass.reads.get() > MAX_READS {
            let (message, hint) = ("checking stopped here", "mend the problems so far, and check again");
            document.findings.push(Finding::new(ProblemCode::InvalidValue, Span::at(node.span.start), message, hint));
            return None;
        }
        set_aside(document, &cause, &site)?;
    }
}

/// What the readers of one document share.
struct Pass<'a> {
    as_written: &'a [&'a str],
    strays: RefCell<Vec<Stray>>,
    reads: Cell<usize>,
}

/// A key that its struct does not have.
struct Stray {
    /// Where the map is, and where the key is in it.
    map: Vec<usize>,
    position: usize,
    /// The absent key that it is read as, so that its value is checked too.
    meant: Option<&'static str>,
    finding: Finding,
}

impl Stray {
    /// Makes the tree say what the pass took it to say.
    fn settle(self, document: &mut Document) {
        document.findings.push(self.finding);
        let Some(entries) = document.root.descend(&self.map).and_then(Node::entries_mut) else { return };
        if self.meant.is_some_and(|meant| entries.replace_index(self.position, meant.into()).is_ok()) {
            return;
        }
        if let Some((key, entry)) = entries.get_index_mut(self.position) {
            document.lost.insert(Arc::clone(key));
            entry.value.collect_words(&mut document.lost);
            entry.value.state = State::Stray;
        }
    }
}

/// Whether a fault only follows from one that has been reported.
fn echoes(cause: &Cause, node: &Node) -> bool {
    let entries = node.entries();
    node.state != State::Sound
        || match cause {
            Cause::Missing(key) => entries.is_some_and(|entries| entries.contains_key(*key)),
            // A rule over several keys cannot be judged without all of them.
            Cause::Rule(_) => entries.is_some_and(|it| it.values().any(|entry| entry.value.state != State::Sound)),
            Cause::Expected(_) | Cause::Unfit(_) | Cause::Variant(..) | Cause::Key(..) => false,
        }
}

/// Changes the tree so that the next pass gets past a fault. There is no getting past a faulty root.
fn set_aside(document: &mut Document, cause: &Cause, site: &Site) -> Option<()> {
    let node = document.root.descend(&site.place)?;
    if let Cause::Missing(key) = *cause
        && node.entries().map_or(node.is_empty(), |entries| !entries.contains_key(key))
    {
        if node.entries().is_none() {
            node.content = Content::Map(Arc::default());
        }
        let entry = Entry { key: node.span, value: Node::blank(node.span) };
        node.entries_mut()?.insert(key.into(), entry);
        return Some(());
    }
    let (&position, parent) = site.place.split_last()?;
    if node.state == State::Sound {
        mem::replace(node, Node::blank(node.span)).collect_words(&mut document.lost);
        return Some(());
    }
    node.state = State::Dropped;
    match &mut document.root.descend(parent)?.content {
        // The checker counts the items that it was given, so a list must not keep one that was left out.
        Content::List(items) => _ = Arc::make_mut(items).remove(position),
        Content::Map(entries) => document.lost.extend(entries.get_index(position).map(|(key, _)| Arc::clone(key))),
        _ => {}
    }
    Some(())
}
