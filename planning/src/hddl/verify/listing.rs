//! Reading a plan in the IPC 2020 format.

use std::{fmt, ops::Range};

use hashbrown::HashMap;

use crate::hddl::{
    Fault, Problem, Rejection, Text,
    bounds::{Meter, bytes, table_bytes},
    model::{Callee, MethodId, ObjectId},
};

/// The lines of a plan, with their names resolved.
pub(super) struct Listing<'a> {
    text: &'a str,
    /// The actions in their order, and then the tasks.
    pub(super) lines: Vec<Line<'a>>,
    /// The word `root`, and the lines that it names.
    pub(super) root: (&'a str, Range<usize>),
    pub(super) objects: Vec<ObjectId>,
    pub(super) children: Vec<usize>,
}

pub(super) struct Line<'a> {
    pub(super) id: &'a str,
    pub(super) callee: Callee,
    pub(super) objects: Range<usize>,
    /// Every task has one, and no action.
    pub(super) method: Option<MethodId>,
    pub(super) children: Range<usize>,
}

impl<'a> Listing<'a> {
    /// The name of the task that some planners put above the problem's own.
    const WRAPPER: &'static str = "__top";

    pub(super) fn read(problem: &Problem, text: &'a str, meter: &Meter) -> Result<Self, Rejection> {
        let mut listing =
            Listing { text, lines: Vec::new(), root: (&text[..0], 0..0), objects: Vec::new(), children: Vec::new() };
        let mut rows = text.lines().map(|row| row.trim_start_matches('\u{feff}').trim());
        let start = rows.find(|row| *row == "==>");
        let start = start.ok_or_else(|| listing.unreadable(&text[..0], "there is no line `==>` to start a plan"))?;
        let (mut named, mut ids) = (Vec::new(), HashMap::new());
        loop {
            let row = rows.next().ok_or_else(|| listing.unreadable(start, "no line `<==` ends this plan"))?;
            if row == "<==" {
                break;
            }
            meter.spend(row.len())?;
            let tables = bytes(&listing.lines) + bytes(&listing.objects) + 2 * bytes(&named);
            meter.hold(problem.bytes() + text.len() + tables + table_bytes::<(&str, usize)>(ids.capacity()))?;
            let words = row.split(|it: char| it.is_whitespace() || "()".contains(it)).filter(|word| !word.is_empty());
            if let Some(line) = listing.row(problem, &Vec::from_iter(words), &mut named)? {
                if ids.insert(line.id, listing.lines.len()).is_some() {
                    return Err(listing.invalid(line.id, format_args!("the id {} is used twice", line.id)));
                }
                listing.lines.push(line);
            }
        }
        if listing.root.0.is_empty() {
            return Err(listing.unreadable(start, "this plan has no line that starts with `root`"));
        }
        // The wrapper's id was blanked, and no range of children has it.
        ids.insert("", 0);
        let line_of =
            |id| ids.get(id).copied().ok_or_else(|| listing.invalid(id, format_args!("no line has the id {id}")));
        listing.children = named.into_iter().map(line_of).collect::<Result<_, _>>()?;
        Ok(listing)
    }

    /// Reads `root ID…`, `ID ACTION OBJECT…` or `ID TASK OBJECT… -> METHOD ID…`, adding the later ids to `named`.
    fn row(
        &mut self,
        problem: &Problem,
        words: &[&'a str],
        named: &mut Vec<&'a str>,
    ) -> Result<Option<Line<'a>>, Rejection> {
        let declared = &*problem.domain.declared;
        let arrow = words.iter().position(|word| *word == "->").unwrap_or(words.len());
        let (id, name, arguments, method, children) = match (words.split_at(arrow), self.root.0.is_empty()) {
            (([], []), _) => return Ok(None),
            (([root, children @ ..], []), true) if root.eq_ignore_ascii_case("root") => {
                self.root = (root, append(named, children));
                return Ok(None);
            }
            (([id, Listing::WRAPPER], [_, _, children @ ..]), false) if named[self.root.1.clone()] == [*id] => {
                named[self.root.1.start] = "";
                self.root.1 = append(named, children);
                return Ok(None);
            }
            (([id, name, arguments @ ..], []), true) => (id, name, arguments, None, &[][..]),
            (([id, name, arguments @ ..], [_, method, children @ ..]), false) => {
                (id, name, arguments, Some(method), children)
            }
            (_, true) => return Err(self.unreadable(words[0], "expected `ID ACTION OBJECT…` or `root ID…`")),
            (_, false) => return Err(self.unreadable(words[0], "expected `ID TASK OBJECT… -> METHOD ID…`")),
        };
        let callee = declared.callee(name, arguments.len()).map_err(|error| self.invalid(name, error))?;
        let method =
            method.map(|name| declared.methods.find(name).map_err(|error| self.invalid(name, error))).transpose()?;
        match (callee, method) {
            (Callee::Action(_), None) => {}
            (Callee::Task(task), Some(method)) if declared.methods[method].task == task => {}
            (Callee::Task(_), None) => {
                return Err(self.invalid(name, format_args!("`{name}` is a task, not an action")));
            }
            (_, Some(method)) => {
                let method = declared.methods.name(method);
                return Err(self.invalid(name, format_args!("`{method}` is not a method of `{name}`")));
            }
        }
        let find = |name: &&str| problem.objects.find(name).map_err(|error| self.invalid(name, error));
        let objects = arguments.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        Ok(Some(Line {
            id,
            callee,
            objects: append(&mut self.objects, &objects),
            method,
            children: append(named, children),
        }))
    }

    /// A fault at a word, which must be a slice of the text.
    pub(super) fn invalid(&self, word: &str, message: impl fmt::Display) -> Rejection {
        Rejection::Invalid(self.fault(word, message))
    }

    fn unreadable(&self, word: &str, message: &str) -> Rejection {
        Rejection::Unreadable(self.fault(word, message))
    }

    fn fault(&self, word: &str, message: impl fmt::Display) -> Fault {
        Fault::at(Text::Plan, self.text, word.as_ptr().addr() - self.text.as_ptr().addr(), message)
    }
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Range<usize> {
    list.extend_from_slice(items);
    list.len() - items.len()..list.len()
}
