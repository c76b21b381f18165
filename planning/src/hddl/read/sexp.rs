//! Words and lists, with their places in the text.

use std::fmt;

use super::MAX_NESTING;
use crate::hddl::{Fault, Text};

/// All the words and lists of a text, in order. A problem may have millions, so each is three numbers.
pub(super) struct Tape<'a> {
    text: Text,
    source: &'a str,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    /// Where a word ends in the text. A list has its `start` here.
    end: u32,
    /// The first cell that is not this one or inside it.
    next: u32,
}

impl<'a> Tape<'a> {
    pub(super) fn read(text: Text, source: &'a str) -> Result<Self, Fault> {
        let fault = |offset, message: &str| Err(Fault::at(text, source, offset, message));
        if u32::try_from(source.len()).is_err() {
            return fault(0, "the text is longer than 4 GiB");
        }
        let (mut cells, mut open) = (Vec::<Cell>::new(), Vec::new());
        let mut suspect = None;
        let mut characters = source.char_indices().peekable();
        while let Some((start, character)) = characters.next() {
            let cell = Cell { start: start as u32, end: start as u32, next: cells.len() as u32 + 1 };
            match character {
                ';' => while characters.next_if(|&(_, it)| it != '\n' && it != '\r').is_some() {},
                '(' if open.len() == MAX_NESTING => {
                    return fault(start, &format!("lists may nest {MAX_NESTING} deep, and this one is deeper"));
                }
                '(' => {
                    open.push(cells.len());
                    cells.push(cell);
                }
                ')' => match open.pop() {
                    Some(list) => cells[list].next = cells.len() as u32,
                    None => return fault(start, "this `)` closes nothing"),
                },
                _ if is_blank(character) => {}
                _ if character.is_control() => return fault(start, "this is a control character; HDDL is UTF-8 text"),
                '–' | '—' | '−' => return fault(start, "this dash is not the plain `-` that HDDL needs"),
                _ => {
                    // Only a section starts with a keyword, so the one before it most likely lacks a `)`.
                    if character == ':' && open.len() > 2 && open.last() == Some(&(cells.len() - 1)) {
                        suspect = suspect.or(Some(open[1]));
                    }
                    while characters.next_if(|&(_, it)| !ends_word(it)).is_some() {}
                    cells.push(Cell { end: characters.peek().map_or(source.len(), |&(end, _)| end) as u32, ..cell });
                }
            }
        }
        match open.pop().map(|innermost| suspect.unwrap_or(innermost)) {
            Some(list) => fault(cells[list].start as usize, "this `(` is never closed"),
            None => Ok(Tape { text, source, cells }),
        }
    }

    /// What stands outside of all lists.
    pub(super) fn top(&self) -> List<'_> {
        List { tape: self, next: 0, end: self.cells.len() as u32, start: 0 }
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn ends_word(character: char) -> bool {
    matches!(character, '(' | ')' | ';') || is_blank(character) || character.is_control()
}

/// A word or a list.
#[derive(Clone, Copy)]
pub(super) struct Sexp<'a> {
    tape: &'a Tape<'a>,
    index: u32,
}

impl<'a> Sexp<'a> {
    pub(super) fn as_word(self) -> Option<&'a str> {
        let Cell { start, end, .. } = self.cell();
        (start < end).then(|| &self.tape.source[start as usize..end as usize])
    }

    pub(super) fn as_list(self) -> Option<List<'a>> {
        let Cell { start, end, next } = self.cell();
        (start == end).then_some(List { tape: self.tape, next: self.index + 1, end: next, start })
    }

    pub(super) fn text(self) -> Text {
        self.tape.text
    }

    pub(super) fn is(self, keyword: &str) -> bool {
        self.as_word().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
    }

    /// The word, or a fault that says what was `expected`.
    pub(super) fn word(self, expected: &str) -> Result<&'a str, Fault> {
        self.as_word().ok_or_else(|| self.unexpected(expected))
    }

    /// The list, or a fault that says what was `expected`.
    pub(super) fn list(self, expected: &str) -> Result<List<'a>, Fault> {
        self.as_list().ok_or_else(|| self.unexpected(expected))
    }

    pub(super) fn unexpected(self, expected: &str) -> Fault {
        match self.as_word() {
            Some(word) => self.fault(format_args!("expected {expected}, found `{word}`")),
            None => self.fault(format_args!("expected {expected}, found a list")),
        }
    }

    pub(super) fn fault(self, message: impl fmt::Display) -> Fault {
        Fault::at(self.tape.text, self.tape.source, self.cell().start as usize, message)
    }

    /// Puts an error at this place.
    pub(super) fn place<T>(self, result: Result<T, impl fmt::Display>) -> Result<T, Fault> {
        result.map_err(|error| self.fault(error))
    }

    fn cell(self) -> Cell {
        self.tape.cells[self.index as usize]
    }
}

/// The items of a list that have not been taken yet.
#[derive(Clone)]
pub(super) struct List<'a> {
    tape: &'a Tape<'a>,
    next: u32,
    end: u32,
    start: u32,
}

impl<'a> List<'a> {
    /// The next item, or a fault that says what was `expected`.
    pub(super) fn expect(&mut self, expected: &str) -> Result<Sexp<'a>, Fault> {
        self.next().ok_or_else(|| self.fault(format_args!("expected {expected}, but nothing more follows")))
    }

    /// Refuses any further item.
    pub(super) fn finish(mut self) -> Result<(), Fault> {
        self.next().map_or(Ok(()), |extra| Err(extra.unexpected("nothing more")))
    }

    pub(super) fn peek(&self) -> Option<Sexp<'a>> {
        (self.next < self.end).then_some(Sexp { tape: self.tape, index: self.next })
    }

    pub(super) fn fault(&self, message: impl fmt::Display) -> Fault {
        Fault::at(self.tape.text, self.tape.source, self.start as usize, message)
    }
}

impl<'a> Iterator for List<'a> {
    type Item = Sexp<'a>;

    fn next(&mut self) -> Option<Sexp<'a>> {
        self.peek().inspect(|item| self.next = item.cell().next)
    }
}
