//! How serde walks a list, a map and a variant.

use planwright_engine_api::{Path, Problem, ProblemCode, nearest};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IntoDeserializer, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{
    Stray,
    fault::{Fault, Kind},
    reader::Reader,
};
use crate::case_file::{
    diagnostic::Finding,
    scalar::abbreviate,
    tree::{Entries, Node, State},
};

pub(super) struct Items<'a> {
    list: &'a Reader<'a>,
    items: &'a [Node],
    next: usize,
}

impl<'a> Items<'a> {
    pub(super) fn new(list: &'a Reader<'a>, items: &'a [Node]) -> Self {
        Items { list, items, next: 0 }
    }

    /// A tuple stops reading when it is full.
    pub(super) fn end(&self) -> Result<(), Fault> {
        if self.next < self.items.len() {
            return Err(Fault::custom(format!("this list has more than {} items", self.next)));
        }
        Ok(())
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some(item) = self.items.get(self.next) else { return Ok(None) };
        let reader = self.list.child(item, self.next, None);
        self.next += 1;
        reader.read(|reader| seed.deserialize(reader)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

/// The entries of a map. Where it is a struct, serde is shown only the keys that it knows.
pub(super) struct Fields<'a> {
    map: &'a Reader<'a>,
    known: Option<&'static [&'static str]>,
    /// The positions of unknown keys, in order, each with the key that it is read as.
    strays: Vec<(usize, Option<&'static str>)>,
    next: usize,
    value: Option<Reader<'a>>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(map: &'a Reader<'a>, known: Option<&'static [&'static str]>) -> Self {
        let strays = map.node.entries().zip(known).map(|(entries, known)| note_strays(map, entries, known));
        Fields { map, known, strays: strays.unwrap_or_default(), next: 0, value: None }
    }
}

/// Notes all unknown keys before any value is read, so that a bad value cannot hide those after it.
fn note_strays(
    map: &Reader<'_>,
    entries: &Entries,
    known: &'static [&'static str],
) -> Vec<(usize, Option<&'static str>)> {
    let mut strays = Vec::new();
    let mut guessed = Vec::new();
    for (position, (key, entry)) in entries.iter().enumerate() {
        if known.contains(&&**key) || entry.value.state == State::Stray {
            continue;
        }
        let meant =
            nearest(key, known.iter().copied()).filter(|it| !entries.contains_key(*it) && !guessed.contains(it));
        guessed.extend(meant);
        strays.push((position, meant));

        let problem = Problem::new(ProblemCode::UnknownKey, Path::ROOT, format!("unknown key `{}`", abbreviate(key)));
        let finding = Finding::of(problem.suggest(key, known.iter().copied()), entry.key);
        map.pass.strays.borrow_mut().push(Stray { map: map.place(), position, meant, finding });
    }
    strays
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        while let Some((written, entry)) = self.map.node.entries().and_then(|entries| entries.get_index(self.next)) {
            let position = self.next;
            self.next += 1;
            let stray = self.strays.binary_search_by_key(&position, |(position, _)| *position);
            let key = stray.map_or(Some(&**written), |found| self.strays[found].1);
            let (Some(key), State::Sound | State::Blank) = (key, entry.value.state) else { continue };

            let mut value = self.map.child(&entry.value, position, Some((key, entry.key)));
            value.holds_text = self.known.is_some() && value.pass.as_written.contains(&key);
            self.value = Some(value);
            return value.read(|_| seed.deserialize(key.into_deserializer()).map_err(Fault::of_key)).map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let value = self.value.take().ok_or_else(|| Fault::custom("a value was asked for before its key"))?;
        value.read(|reader| seed.deserialize(reader))
    }
}

/// A variant with a payload: a map of one key.
pub(super) struct Variant<'a> {
    name: &'a str,
    payload: Reader<'a>,
    words: &'static [&'static str],
}

impl<'a> Variant<'a> {
    pub(super) fn new(map: &'a Reader<'a>, words: &'static [&'static str]) -> Option<Self> {
        let (name, entry) = map.node.entries().filter(|entries| entries.len() == 1)?.first()?;
        let payload = map.child(&entry.value, 0, Some((name, entry.key)));
        (entry.value.state != State::Dropped).then_some(Variant { name, payload, words })
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        seed.deserialize(self.name.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        Err(Kind::Word(self.words).into())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        self.payload.read(|reader| seed.deserialize(reader))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.payload.read(|reader| reader.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, keys: &'static [&'static str], visitor: V) -> Result<V::Value, Fault> {
        self.payload.read(|reader| reader.deserialize_struct("", keys, visitor))
    }
}
