//! A file as a tree of nodes that know where they were written.

use std::{collections::HashSet, ops::Range, sync::Arc};

use indexmap::IndexMap;

use super::{diagnostic::Finding, scalar::Scalar};

/// A parsed file, with what has been found wrong in it so far.
#[derive(Clone)]
pub(super) struct Document {
    pub(super) root: Node,
    pub(super) findings: Vec<Finding>,
    /// Every key and scalar of the parts that were set aside. Any of them may have been the name of something.
    pub(super) lost: HashSet<Arc<str>>,
}

/// A value. Cloning shares its children, so an alias costs nothing until one of its copies is changed.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) span: Span,
    pub(super) content: Content,
    pub(super) state: State,
}

#[derive(Clone)]
pub(super) enum Content {
    Scalar(Scalar),
    List(Arc<Vec<Node>>),
    Map(Arc<Entries>),
}

pub(super) type Entries = IndexMap<Arc<str>, Entry>;

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: Span,
    pub(super) value: Node,
}

/// What has become of a node. Every state but the first means that a problem with it has been reported.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Sound,
    /// It reads as the empty value of whatever is asked for, so that its name and its neighbours' positions hold.
    Blank,
    /// Not even a blank would do, so it reads as absent.
    Dropped,
    /// Its key is unknown, so it reads as absent.
    Stray,
}

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Span {
    pub(super) fn at(offset: usize) -> Span {
        Span { start: offset, end: offset }
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Span {
        Span { start, end }
    }
}

impl Node {
    pub(super) fn new(span: Span, content: Content) -> Node {
        Node { span, content, state: State::Sound }
    }

    /// A blank is a map, so that a struct's required keys can be added to it as further blanks.
    pub(super) fn blank(span: Span) -> Node {
        Node { span, content: Content::Map(Arc::default()), state: State::Blank }
    }

    pub(super) fn scalar(&self) -> Option<&Scalar> {
        if let Content::Scalar(scalar) = &self.content { Some(scalar) } else { None }
    }

    pub(super) fn items(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    pub(super) fn entries(&self) -> Option<&Entries> {
        if let Content::Map(entries) = &self.content { Some(entries) } else { None }
    }

    pub(super) fn entries_mut(&mut self) -> Option<&mut Entries> {
        if let Content::Map(entries) = &mut self.content { Some(Arc::make_mut(entries)) } else { None }
    }

    /// The node that these positions lead to, each among the items or the entries of the one before.
    pub(super) fn descend(&mut self, place: &[usize]) -> Option<&mut Node> {
        place.iter().try_fold(self, |node, &position| match &mut node.content {
            Content::Scalar(_) => None,
            Content::List(items) => Arc::make_mut(items).get_mut(position),
            Content::Map(entries) => Arc::make_mut(entries).get_index_mut(position).map(|(_, entry)| &mut entry.value),
        })
    }

    /// Removes a key, as if it had never been written.
    pub(super) fn forget(&mut self, key: &str) {
        if let Some(entries) = self.entries_mut() {
            entries.shift_remove(key);
        }
    }

    /// Whether it is a blank, a null or nothing at all.
    pub(super) fn is_empty(&self) -> bool {
        self.state == State::Blank || self.scalar().is_some_and(Scalar::is_null)
    }

    /// What to underline for a problem with this value: a scalar itself, but the key of anything larger or absent.
    pub(super) fn focus(&self, key: Option<Span>) -> Span {
        let visible = self.scalar().is_some_and(|scalar| !scalar.is_omitted());
        key.filter(|_| !visible).unwrap_or(self.span)
    }

    /// What a message calls it.
    pub(super) fn describe(&self) -> String {
        match &self.content {
            Content::Scalar(scalar) => scalar.describe(),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a map".to_owned(),
        }
    }

    pub(super) fn collect_words(&self, words: &mut HashSet<Arc<str>>) {
        match &self.content {
            Content::Scalar(scalar) => words.extend([Arc::clone(&scalar.text)]),
            Content::List(items) => items.iter().for_each(|item| item.collect_words(words)),
            Content::Map(entries) => {
                words.extend(entries.keys().cloned());
                entries.values().for_each(|entry| entry.value.collect_words(words));
            }
        }
    }
}
