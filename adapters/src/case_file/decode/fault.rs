//! The decoder's error, and how it is put to a person.

use std::{error::Error, fmt};

use planwright_engine_api::{Path, Problem, ProblemCode};
use serde::de::{self, Expected, Unexpected};

use crate::case_file::{
    diagnostic::Finding,
    scalar::{Meaning, Scalar, abbreviate},
    tree::{Node, Span},
};

/// Why a pass ended. Serde makes these with no site; the innermost reader that one passes through gives it its own.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) cause: Cause,
    pub(super) site: Option<Box<Site>>,
}

#[derive(Debug)]
pub(super) enum Cause {
    /// The value is of another kind.
    Expected(Kind),
    /// It is a number that cannot be held, for this reason.
    Unfit(&'static str),
    /// It is not one of these words.
    Variant(String, &'static [&'static str]),
    /// Its key is not one of these words, in a map whose keys are an enum.
    Key(String, &'static [&'static str]),
    /// A map lacks this key.
    Missing(&'static str),
    /// The type's own rule refused it, in these words.
    Rule(String),
}

#[derive(Debug)]
pub(super) enum Kind {
    Text,
    Bool,
    Number,
    Whole,
    Within(i128, i128),
    Positive,
    List,
    Map,
    Struct(&'static [&'static str]),
    Word(&'static [&'static str]),
    /// Only a type's own visitor knows, and says it so.
    Other(String),
}

#[derive(Debug)]
pub(super) struct Site {
    /// The positions that lead to the node from the root.
    pub(super) place: Vec<usize>,
    pub(super) key: Option<Span>,
    /// What a message calls it: "`risk`", "an item of `steps`".
    pub(super) subject: String,
}

impl Fault {
    /// The same fault, as one of a map's key.
    pub(super) fn of_key(self) -> Fault {
        match self.cause {
            Cause::Variant(word, known) => Fault { cause: Cause::Key(word, known), ..self },
            _ => self,
        }
    }
}

impl Cause {
    pub(super) fn explain(&self, node: &Node, Site { key, subject, .. }: &Site) -> Finding {
        let span = node.focus(*key);
        let invalid = |message| Problem::new(ProblemCode::InvalidValue, Path::ROOT, message);
        let problem = match self {
            Cause::Expected(kind) => {
                invalid(format!("{subject} must be {kind}, but this is {}", node.describe())).hint(kind.hint(node))
            }
            Cause::Unfit(reason) => {
                invalid(format!("{} {reason}", node.describe())).hint("put it in quotes to keep it as text")
            }
            Cause::Variant(word, known) => {
                invalid(format!("{subject} cannot be `{}`", abbreviate(word))).suggest(word, known.iter().copied())
            }
            Cause::Key(word, known) => {
                let problem = Problem::new(ProblemCode::UnknownKey, Path::ROOT, format!("unknown key {subject}"));
                return Finding::of(problem.suggest(word, known.iter().copied()), key.unwrap_or(span));
            }
            Cause::Missing(key) => {
                Problem::new(ProblemCode::MissingKey, Path::ROOT, format!("{subject} has no `{key}`"))
                    .hint(format!("add the key `{key}`, which is required"))
            }
            Cause::Rule(words) => invalid(words.clone()).hint(format!("change what is given for {subject}")),
        };
        Finding::of(problem, span)
    }
}

impl Kind {
    fn hint(&self, found: &Node) -> String {
        let scalar = found.scalar();
        let unquoted = scalar.filter(|it| !it.plain).map(|it| Scalar { plain: true, ..it.clone() }.meaning());
        let choices = |words: &[&str]| words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
        match (self, unquoted) {
            (Kind::Struct(keys), _) => format!("write `key: value` pairs; the keys are {}", choices(keys)),
            (Kind::Word(words), _) => format!("choose from {}", choices(words)),
            _ if found.is_empty() => "give it a value, or remove it".to_owned(),
            (Kind::Bool, Some(Meaning::Bool(_))) | (Kind::Number | Kind::Whole, Some(Meaning::Number(_))) => {
                "remove the quotes".to_owned()
            }
            (Kind::Text, _) => "if it is meant as text, put it in quotes".to_owned(),
            (Kind::Bool, _) => "write `true` or `false`".to_owned(),
            (Kind::Within(..), _) => "use a number in that range".to_owned(),
            (Kind::Number, _) => "write a number such as `0.5`".to_owned(),
            (Kind::Whole | Kind::Positive, _) => "write a number such as `3`".to_owned(),
            (Kind::List, _) => "write `[a, b]`, or start each item's line with `- `".to_owned(),
            (Kind::Map, _) => "write `key: value` pairs, with no `-` before them".to_owned(),
            (Kind::Other(_), _) => "change or remove it".to_owned(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Text => "text",
            Kind::Bool => "`true` or `false`",
            Kind::Number => "a number",
            Kind::Whole => "a whole number",
            Kind::Within(least, most) => return write!(f, "from {least} to {most}"),
            Kind::Positive => "above zero",
            Kind::List => "a list",
            Kind::Map | Kind::Struct(_) => "a map",
            Kind::Word(_) => "one word",
            Kind::Other(words) => words,
        })
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Fault {
        Fault { cause, site: None }
    }
}

impl From<Kind> for Fault {
    fn from(kind: Kind) -> Fault {
        Cause::Expected(kind).into()
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(words: T) -> Fault {
        Cause::Rule(words.to_string()).into()
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Fault {
        Kind::Other(expected.to_string()).into()
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Fault {
        let expected = expected.to_string();
        if expected.starts_with("a nonzero u") { Kind::Positive } else { Kind::Other(expected) }.into()
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Fault {
        Cause::Variant(word.to_owned(), known).into()
    }

    fn missing_field(key: &'static str) -> Fault {
        Cause::Missing(key).into()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Expected(kind) => write!(f, "expected {kind}"),
            Cause::Unfit(reason) => write!(f, "this {reason}"),
            Cause::Variant(word, _) | Cause::Key(word, _) => write!(f, "this cannot be `{word}`"),
            Cause::Missing(key) => write!(f, "there is no `{key}`"),
            Cause::Rule(words) => f.write_str(words),
        }
    }
}

impl Error for Fault {}
