//! Names, which HDDL compares in any letter case and a plan shows as they were declared.

use std::{borrow::Cow, marker::PhantomData, ops::Index};

use hashbrown::HashMap;
use planwright_engine_api::nearest;

use super::{NameError, model::Id};

/// The declarations of one sort of thing, numbered in their order.
#[derive(Clone, Debug)]
pub(super) struct Names<I, T> {
    sort: &'static str,
    ids: HashMap<Box<str>, u32>,
    entries: Vec<(Box<str>, T)>,
    id: PhantomData<I>,
}

impl<I: Id, T> Names<I, T> {
    pub(super) fn new(sort: &'static str) -> Self {
        Names { sort, ids: HashMap::new(), entries: Vec::new(), id: PhantomData }
    }

    pub(super) fn declare(&mut self, name: &str, value: T) -> Result<I, NameError> {
        let id = self.entries.len();
        if self.get(name).is_some() {
            return Err(NameError(format!("the {} `{name}` is declared twice", self.sort)));
        }
        self.ids.insert(folded(name).into(), id as u32);
        self.entries.push((name.into(), value));
        Ok(I::new(id))
    }

    pub(super) fn get(&self, name: &str) -> Option<I> {
        self.ids.get(&*folded(name)).map(|&id| I::new(id as usize))
    }

    pub(super) fn find(&self, name: &str) -> Result<I, NameError> {
        self.get(name).ok_or_else(|| undeclared(self.sort, name, self.names()))
    }

    pub(super) fn name(&self, id: I) -> &str {
        &self.entries[id.index()].0
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| &**name)
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.entries.iter().enumerate().map(|(id, (_, value))| (I::new(id), value))
    }

    pub(super) fn get_mut(&mut self, id: I) -> &mut T {
        &mut self.entries[id.index()].1
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }
}

impl<I: Id, T> Index<I> for Names<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.entries[id.index()].1
    }
}

pub(super) fn undeclared<'a>(sort: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> NameError {
    let hint = nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    NameError(format!("the {sort} `{name}` is not declared{hint}"))
}

pub(super) fn check_arity(name: &str, takes: usize, given: usize) -> Result<(), NameError> {
    let plural = if takes == 1 { "" } else { "s" };
    if takes == given {
        Ok(())
    } else {
        Err(NameError(format!("`{name}` takes {takes} argument{plural}, not {given}")))
    }
}

pub(super) fn folded(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(name.to_lowercase())
    }
}
