//! Named things, in written order.

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Things that know their own names, written as a map from name to thing. Cloning it copies none of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Catalog<T> {
    entries: Arc<IndexMap<String, Arc<T>>>,
    /// Names that were added more than once, for the checker to report.
    repeated: Vec<String>,
}

/// An entry of a [`Catalog`].
#[doc(hidden)]
pub trait Named {
    /// The key that it is written under.
    fn name(&self) -> &str;

    /// Takes the key that it was written under.
    fn rename(&mut self, name: &str);
}

impl<T: Named> Catalog<T> {
    /// Adds an entry. A second one of the same name is a problem that the checker reports.
    pub fn add(&mut self, entry: impl Into<Arc<T>>) {
        self.repeated.extend(Catalog::put(&mut self.entries, entry.into()).map(|old| old.name().to_owned()));
    }

    /// Puts an entry in the place of the one of that name, if there is one.
    pub fn replace(&mut self, entry: impl Into<Arc<T>>) {
        Catalog::put(&mut self.entries, entry.into());
    }

    /// Puts an entry before all others, in place of any of that name.
    #[doc(hidden)]
    pub fn put_first(&mut self, entry: impl Into<Arc<T>>) {
        let entry = entry.into();
        Arc::make_mut(&mut self.entries).insert_before(0, entry.name().to_owned(), entry);
    }

    fn put(entries: &mut Arc<IndexMap<String, Arc<T>>>, entry: Arc<T>) -> Option<Arc<T>> {
        Arc::make_mut(entries).insert(entry.name().to_owned(), entry)
    }
}

impl<T> Catalog<T> {
    /// Takes out the entry of that name, if there is one.
    pub fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.entries).shift_remove(name);
    }

    /// The entry of that name.
    pub fn get(&self, name: &str) -> Option<&Arc<T>> {
        self.entries.get(name)
    }

    /// The entries, in written order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<T>> {
        self.entries.values()
    }

    /// The names, in written order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn repeated(&self) -> &[String] {
        &self.repeated
    }
}

impl<T> Default for Catalog<T> {
    fn default() -> Self {
        Catalog { entries: Arc::default(), repeated: Vec::new() }
    }
}

impl<T: Serialize> Serialize for Catalog<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries.serialize(serializer)
    }
}

impl<'de, T: Named + Deserialize<'de>> Deserialize<'de> for Catalog<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut catalog = Catalog::default();
        for (name, mut entry) in IndexMap::<String, T>::deserialize(deserializer)? {
            entry.rename(&name);
            catalog.add(entry);
        }
        Ok(catalog)
    }
}

impl<T: JsonSchema> JsonSchema for Catalog<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        IndexMap::<String, T>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        IndexMap::<String, T>::json_schema(generator)
    }
}

macro_rules! named {
    ($($entry:ty),*) => {$(
        impl Named for $entry {
            fn name(&self) -> &str {
                &self.name
            }

            fn rename(&mut self, name: &str) {
                self.name = name.into();
            }
        }
    )*};
}

named!(
    crate::AgentDescriptor,
    crate::Capability,
    crate::Classifier,
    crate::DomainSpec,
    crate::Goal,
    crate::Member,
    crate::ModelSpec,
    crate::ServerSpec,
    crate::Task
);
