//! The shapes that recur in HDDL: definitions, keyed fields, typed lists and conjunctions.

use planwright_engine_api::nearest;

use super::sexp::{List, Sexp, Tape};
use crate::hddl::{
    Fault,
    model::{Parameter, TypeId, VariableId},
    names::Names,
    types::Types,
};

/// `(define (SORT NAME) (:KEY …)…)`
pub(super) struct Definition<'a> {
    pub(super) whole: Sexp<'a>,
    pub(super) name: &'a str,
    sections: Vec<(Sexp<'a>, List<'a>)>,
}

impl<'a> Definition<'a> {
    pub(super) fn read(tape: &'a Tape<'a>, sort: &str, keys: &[&str]) -> Result<Self, Fault> {
        let (mut top, expected) = (tape.top(), format!("`(define ({sort} NAME) …)`"));
        let whole = top.expect(&expected)?;
        let mut items = whole.list(&expected)?;
        keyword(items.expect("`define`")?, "define")?;
        let mut header = items.expect(&format!("`({sort} NAME)`"))?.list(&format!("`({sort} NAME)`"))?;
        keyword(header.expect(&format!("`{sort}`"))?, sort)?;
        let name = header.expect("a name")?.word("a name")?;
        header.finish()?;
        let section = |section: Sexp<'a>| {
            let mut items = section.list("a section in parentheses")?;
            Ok((known_key(items.expect("a section's keyword")?, keys)?, items))
        };
        let sections = items.map(section).collect::<Result<_, Fault>>()?;
        top.finish()?;
        Ok(Definition { whole, name, sections })
    }

    /// What follows the keyword in each section that has it.
    pub(super) fn sections(&self, key: &str) -> impl Iterator<Item = List<'a>> {
        self.sections.iter().filter(move |(own, _)| own.is(key)).map(|(_, items)| items.clone())
    }

    /// The same for a section that may stand only once.
    pub(super) fn section(&self, key: &str) -> Result<Option<List<'a>>, Fault> {
        let mut sections = self.sections(key);
        let first = sections.next();
        sections.next().map_or(Ok(first), |second| Err(second.fault(format_args!("`{key}` is given twice"))))
    }
}

fn keyword(item: Sexp<'_>, keyword: &str) -> Result<(), Fault> {
    if item.is(keyword) { Ok(()) } else { Err(item.unexpected(&format!("`{keyword}`"))) }
}

fn known_key<'a>(key: Sexp<'a>, keys: &[&str]) -> Result<Sexp<'a>, Fault> {
    if keys.iter().any(|known| key.is(known)) {
        return Ok(key);
    }
    let word = key.word("a keyword")?;
    refuse_unsupported(key)?;
    Err(match nearest(word, keys.iter().copied()) {
        Some(near) => key.fault(format_args!("`{word}` is not known here; did you mean `{near}`?")),
        None => key.unexpected(&format!("one of `{}`", keys.join("`, `"))),
    })
}

/// Names the feature of PDDL that a word belongs to, so that it is not taken for a slip.
pub(super) fn refuse_unsupported(word: Sexp<'_>) -> Result<(), Fault> {
    const FEATURES: &[(&str, &[&str])] = &[
        ("numbers", &[":functions", ":metric", "increase", "decrease", "assign", "scale-up", "scale-down"]),
        ("numbers", &["<", ">", "<=", ">="]),
        ("conditional effects", &["when"]),
        ("derived predicates", &[":derived", ":axiom"]),
        ("durations", &[":durative-action", ":durative-method", ":duration"]),
        ("unions of types", &["either"]),
        ("preferences", &["preference"]),
        ("causal links", &[":causal-links", ":causallinks"]),
    ];
    match FEATURES.iter().find(|(_, words)| words.iter().any(|it| word.is(it))) {
        Some((feature, _)) => {
            Err(word.fault(format_args!("`{}`: {feature} are not supported", word.as_word().unwrap_or_default())))
        }
        None => Ok(()),
    }
}

/// `:KEY VALUE …`
pub(super) struct Fields<'a>(Vec<(Sexp<'a>, Sexp<'a>)>);

impl<'a> Fields<'a> {
    pub(super) fn read(mut items: List<'a>, keys: &[&str]) -> Result<Self, Fault> {
        let mut fields = Vec::new();
        while let Some(key) = items.next() {
            known_key(key, keys)?;
            fields.push((key, items.next().ok_or_else(|| key.fault("this key has no value"))?));
        }
        Ok(Fields(fields))
    }

    /// The key and the value of the one field that has any of these spellings.
    pub(super) fn entry(&self, spellings: &[&str]) -> Result<Option<(Sexp<'a>, Sexp<'a>)>, Fault> {
        let mut found = self.0.iter().filter(|(key, _)| spellings.iter().any(|it| key.is(it))).copied();
        let first = found.next();
        found.next().map_or(Ok(first), |(key, _)| Err(key.fault(format_args!("`{}` is given twice", spellings[0]))))
    }

    pub(super) fn get(&self, key: &str) -> Result<Option<Sexp<'a>>, Fault> {
        Ok(self.entry(&[key])?.map(|(_, value)| value))
    }

    pub(super) fn parameters(&self, types: &Types) -> Result<Variables, Fault> {
        match self.get(":parameters")? {
            Some(list) => variables(list.list("a list of parameters")?, types),
            None => Ok(Variables::new("variable")),
        }
    }
}

/// Variables with their types, named with their `?`.
pub(super) type Variables = Names<VariableId, TypeId>;

impl Variables {
    pub(super) fn to_parameters(&self) -> Vec<Parameter> {
        self.iter().map(|(id, &kind)| Parameter { name: self.name(id)[1..].into(), kind }).collect()
    }
}

pub(super) fn variables(items: List<'_>, types: &Types) -> Result<Variables, Fault> {
    let mut variables = Variables::new("variable");
    for entry in typed_list(items)? {
        if !entry.name.starts_with('?') || entry.name.len() == 1 {
            return Err(entry.place.unexpected("a variable, such as `?x`"));
        }
        entry.place.place(variables.declare(entry.name, entry.kind(types)?))?;
    }
    Ok(variables)
}

/// One name of `NAME… - TYPE …`.
pub(super) struct Typed<'a> {
    pub(super) name: &'a str,
    pub(super) place: Sexp<'a>,
    kind: Option<Sexp<'a>>,
}

impl<'a> Typed<'a> {
    pub(super) fn kind_name(&self) -> &'a str {
        self.kind.and_then(Sexp::as_word).map_or("object", |word| word.strip_prefix('-').unwrap_or(word))
    }

    pub(super) fn kind(&self, types: &Types) -> Result<TypeId, Fault> {
        self.kind.unwrap_or(self.place).place(types.names.find(self.kind_name()))
    }

    /// Its name, where that may not be a variable's.
    pub(super) fn plain_name(&self) -> Result<&'a str, Fault> {
        plain_name(self.place)
    }
}

pub(super) fn typed_list(mut items: List<'_>) -> Result<Vec<Typed<'_>>, Fault> {
    let (mut entries, mut typed) = (Vec::<Typed<'_>>::new(), 0);
    while let Some(item) = items.next() {
        let kind = match item.word("a name")? {
            "-" => items.next().ok_or_else(|| item.fault("a type must follow this `-`"))?,
            joined if joined.starts_with('-') => item,
            name => {
                entries.push(Typed { name, place: item, kind: None });
                continue;
            }
        };
        if let Some(head) = kind.as_list().and_then(|list| list.peek()) {
            refuse_unsupported(head)?;
        }
        kind.word("a type")?;
        entries[typed..].iter_mut().for_each(|entry| entry.kind = Some(kind));
        typed = entries.len();
    }
    Ok(entries)
}

/// A word that can name a type, an object, a predicate, a task, a method or an action.
pub(super) fn plain_name(item: Sexp<'_>) -> Result<&str, Fault> {
    item.as_word().filter(|word| !word.starts_with(['?', ':', '-'])).ok_or_else(|| item.unexpected("a name"))
}

/// The lists in `()`, `(and A B …)` or a single `A`.
pub(super) fn conjunction<'a>(item: Option<Sexp<'a>>, expected: &str) -> Result<Vec<List<'a>>, Fault> {
    let (mut parts, mut unread) = (Vec::new(), Vec::from_iter(item));
    while let Some(item) = unread.pop() {
        let list = item.list(expected)?;
        match list.peek() {
            Some(head) if head.is("and") => unread.extend(Vec::from_iter(list.skip(1)).into_iter().rev()),
            Some(_) => parts.push(list),
            None => {}
        }
    }
    Ok(parts)
}
