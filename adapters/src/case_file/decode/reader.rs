//! A serde deserializer over one node.

use std::iter;

use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::Number;

use super::{
    Pass,
    access::{Fields, Items, Variant},
    fault::{Cause, Fault, Kind, Site},
};
use crate::case_file::{
    scalar::{Meaning, Scalar, abbreviate},
    tree::{Content, Node, Span, State},
};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) node: &'a Node,
    pub(super) pass: &'a Pass<'a>,
    parent: Option<&'a Reader<'a>>,
    position: usize,
    key: Option<(&'a str, Span)>,
    /// Whether the scalars right inside this node are text, whatever they look like.
    pub(super) holds_text: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn root(node: &'a Node, pass: &'a Pass<'a>) -> Self {
        Reader { node, pass, parent: None, position: 0, key: None, holds_text: false }
    }

    pub(super) fn child(&'a self, node: &'a Node, position: usize, key: Option<(&'a str, Span)>) -> Self {
        Reader { node, pass: self.pass, parent: Some(self), position, key, holds_text: false }
    }

    /// Hands this reader to a type, and answers for its faults. Those include what a type finds wrong only after it
    /// has read the node, which no method of the deserializer gets to see.
    pub(super) fn read<T>(self, read: impl FnOnce(Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.pass.reads.update(|reads| reads + 1);
        read(self).map_err(|mut fault| {
            let site = || Site { place: self.place(), key: self.key.map(|(_, span)| span), subject: self.subject() };
            fault.site.get_or_insert_with(|| Box::new(site()));
            fault
        })
    }

    pub(super) fn place(&self) -> Vec<usize> {
        let lineage = iter::successors(Some(self), |reader| reader.parent);
        let mut place: Vec<_> = lineage.filter(|it| it.parent.is_some()).map(|it| it.position).collect();
        place.reverse();
        place
    }

    fn subject(&self) -> String {
        match (self.key, self.parent) {
            (Some((key, _)), _) => format!("`{}`", abbreviate(key)),
            (None, Some(list)) => format!("an item of {}", list.subject()),
            (None, None) => "the file".to_owned(),
        }
    }

    fn is_blank(&self) -> bool {
        self.node.state == State::Blank
    }

    fn meaning(&self) -> Option<Meaning> {
        self.node.scalar().map(|scalar| scalar.meaning())
    }

    fn number(&self) -> Option<Number> {
        match self.meaning() {
            Some(Meaning::Number(number)) => Some(number),
            _ => self.is_blank().then(|| 0.into()),
        }
    }

    fn fields(&self, known: Option<&'static [&'static str]>) -> Option<Fields<'_>> {
        (self.node.entries().is_some() || self.node.is_empty()).then(|| Fields::new(self, known))
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            let whole = self.number().and_then(|number| number.as_i128()).ok_or(Kind::Whole)?;
            visitor.$visit(whole.try_into().map_err(|_| Kind::Within(<$type>::MIN.into(), <$type>::MAX.into()))?)
        }
    )*};
}

macro_rules! same_as {
    ($($target:ident: $($method:ident($($ignored:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, Fault> {
            self.$target(visitor)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let scalar = match &self.node.content {
            _ if self.is_blank() => return visitor.visit_unit(),
            Content::List(_) => return self.deserialize_seq(visitor),
            Content::Map(_) => return self.deserialize_map(visitor),
            Content::Scalar(scalar) => scalar,
        };
        match scalar.meaning() {
            _ if self.parent.is_some_and(|parent| parent.holds_text) => visitor.visit_str(&scalar.text),
            Meaning::Text => visitor.visit_str(&scalar.text),
            Meaning::Null => visitor.visit_unit(),
            Meaning::Bool(truth) => visitor.visit_bool(truth),
            Meaning::Unfit(reason) => Err(Cause::Unfit(reason).into()),
            Meaning::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => self.deserialize_f64(visitor),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.meaning() {
            Some(Meaning::Bool(truth)) => visitor.visit_bool(truth),
            _ if self.is_blank() => visitor.visit_bool(false),
            // Where nothing else can stand, `True` is no surprise.
            _ if let Some(truth) = self.node.scalar().and_then(Scalar::in_any_case) => visitor.visit_bool(truth),
            _ => Err(Kind::Bool.into()),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(self.number().and_then(|number| number.as_f64()).ok_or(Kind::Number)?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.node.scalar() {
            Some(scalar) if !scalar.is_null() => visitor.visit_str(&scalar.text),
            _ if self.is_blank() => visitor.visit_str(""),
            _ => Err(Kind::Text.into()),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.node.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let items = self.node.items().or(self.node.is_empty().then_some(&[])).ok_or(Kind::List)?;
        let mut items = Items::new(&self, items);
        let value = visitor.visit_seq(&mut items)?;
        items.end().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self.fields(None).ok_or(Kind::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(self.fields(Some(keys)).ok_or(Kind::Struct(keys))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match &self.node.content {
            Content::Scalar(word) if !word.is_null() => visitor.visit_enum((*word.text).into_deserializer()),
            _ => visitor.visit_enum(Variant::new(&self, words).ok_or(Kind::Word(words))?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    whole_numbers! {
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
    }

    same_as! {
        deserialize_any: deserialize_unit() deserialize_unit_struct(&'static str);
        deserialize_f64: deserialize_f32();
        deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        deserialize_str: deserialize_string() deserialize_char() deserialize_identifier();
        deserialize_str: deserialize_bytes() deserialize_byte_buf();
    }
}
