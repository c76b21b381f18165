//! Builds the tree from the tokens, resolving aliases and merge keys within the limits.

use std::{collections::HashMap, mem, sync::Arc};

use planwright_engine_api::{MAX_VALUE_DEPTH, ProblemCode};

use super::{
    diagnostic::{Finding, LoadError},
    scalar::{Scalar, abbreviate},
    source::{MAX_BYTES, Source},
    syntax,
    tokens::{Shape, Token, Tokens, tokens},
    tree::{Content, Document, Entries, Entry, Node, Span},
};

/// Room for 100,000 steps of 20 keys and values each, and no more than can be decoded in 1 GiB.
const MAX_VALUES: usize = 2_000_000;

pub(super) fn parse(source: &Source) -> Result<Document, LoadError> {
    let mut builder = Builder {
        text: &source.text,
        tokens: tokens(source).map_err(|fatal| LoadError::new(source, vec![fatal]))?,
        anchors: HashMap::new(),
        size: Size::default(),
        deepest: 0,
        findings: Vec::new(),
    };
    match builder.document() {
        Ok(root) => Ok(Document { root, findings: builder.findings, lost: Default::default() }),
        Err(fatal) => {
            builder.findings.push(fatal);
            Err(LoadError::new(source, builder.findings))
        }
    }
}

struct Builder<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    anchors: HashMap<usize, Anchored>,
    size: Size,
    /// The deepest level reached inside the node that is being built.
    deepest: usize,
    /// Problems that do not stop the parsing.
    findings: Vec<Finding>,
}

/// How much there is with every alias written out, which is what decoding will have to build.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

struct Anchored {
    node: Node,
    size: Size,
    height: usize,
}

impl Builder<'_> {
    fn document(&mut self) -> Result<Node, Finding> {
        let mut root: Option<Node> = None;
        while let Some(token) = self.tokens.next().transpose()? {
            let span = token.span;
            let node = self.node(token, 0)?;
            // A stray `---` makes a document with nothing in it.
            if !node.scalar().is_some_and(Scalar::is_omitted) && root.replace(node).is_some() {
                let hint = "a file holds one document; remove the `---` above, or move this to a file of its own";
                return Err(Finding::new(ProblemCode::Syntax, span, "a second document starts here", hint));
            }
        }
        root.ok_or_else(syntax::empty)
    }

    /// The node that starts with this token, inside `depth` lists and maps.
    fn node(&mut self, Token { shape, span, anchor, tag }: Token, depth: usize) -> Result<Node, Finding> {
        let (before, outside) = (self.size, mem::replace(&mut self.deepest, depth));
        let node = match shape {
            Shape::Scalar(scalar) => {
                self.grow(Size { values: 1, bytes: scalar.text.len() }, depth, span)?;
                Node::new(span, Content::Scalar(scalar))
            }
            Shape::Alias(anchor) => self.alias(anchor, span, depth)?,
            Shape::List => {
                let (items, span) = self.children(span, depth + 1)?;
                Node::new(span, Content::List(Arc::new(items)))
            }
            Shape::Map => {
                let (children, span) = self.children(span, depth + 1)?;
                Node::new(span, Content::Map(Arc::new(self.entries(children))))
            }
            Shape::End => return Err(syntax::unbalanced(span)),
        };
        let node = tag.map_or(node, |tag| self.refuse_tag(&tag, span));
        if let Some(anchor) = anchor {
            let size = Size { values: self.size.values - before.values, bytes: self.size.bytes - before.bytes };
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height: self.deepest - depth });
        }
        self.deepest = self.deepest.max(outside);
        Ok(node)
    }

    /// The nodes of a list or a map, and the span of the whole.
    fn children(&mut self, opening: Span, depth: usize) -> Result<(Vec<Node>, Span), Finding> {
        self.grow(Size { values: 1, bytes: 0 }, depth, opening)?;
        let mut children = Vec::new();
        loop {
            match self.tokens.next().ok_or_else(|| syntax::unbalanced(opening))?? {
                Token { shape: Shape::End, span, .. } => return Ok((children, (opening.start..span.end).into())),
                token => children.push(self.node(token, depth)?),
            }
        }
    }

    /// Pairs keys with values. A written key beats a merged one, and an earlier merge beats a later one.
    fn entries(&mut self, children: Vec<Node>) -> Entries {
        let mut entries = Entries::with_capacity(children.len() / 2);
        let mut merges = Vec::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match key.scalar() {
                Some(Scalar { text, .. }) if self.has_no_colon(&key, &value) => {
                    let message = format!("`{}` is read as a key with no value", abbreviate(text));
                    let hint = "put a space after each `:`, and quotes around a value that has a `,` in it";
                    self.report(ProblemCode::Syntax, key.span, message, hint);
                }
                Some(Scalar { text, plain: true }) if &**text == "<<" => merges.push((entries.len(), key.span, value)),
                Some(Scalar { text, .. }) if entries.contains_key(text) => {
                    let message = format!("the key `{}` is given twice", abbreviate(text));
                    self.report(ProblemCode::DuplicateName, key.span, message, "rename or remove one");
                }
                Some(Scalar { text, .. }) => drop(entries.insert(Arc::clone(text), Entry { key: key.span, value })),
                // A blank key has been reported already.
                None if key.is_empty() => {}
                None => {
                    let message = format!("a key must be text, but this is {}", key.describe());
                    self.report(ProblemCode::Syntax, key.span, message, "if it is meant as text, put it in quotes");
                }
            }
        }
        if merges.is_empty() { entries } else { self.merge(entries, &merges) }
    }

    /// YAML allows this inside `{ }`, where it would turn `{ amount: 1,500 }` into an amount of 1.
    fn has_no_colon(&self, key: &Node, value: &Node) -> bool {
        value.scalar().is_some_and(Scalar::is_omitted) && self.text[key.span.end..].trim_start().starts_with([',', '}'])
    }

    /// Merged keys stand where their `<<` does, since the order of keys can matter.
    fn merge(&mut self, written: Entries, merges: &[(usize, Span, Node)]) -> Entries {
        let mut entries = Entries::new();
        let mut written = written.into_iter();
        let mut taken = 0;
        for (position, key, value) in merges {
            entries.extend(written.by_ref().take(position - mem::replace(&mut taken, *position)));
            for source in value.items().unwrap_or(std::slice::from_ref(value)) {
                if source.entries().is_none() {
                    let message = format!("`<<` merges maps, but this is {}", source.describe());
                    let hint = "name a map with `&name`, and merge it with `<<: *name`";
                    self.report(ProblemCode::InvalidValue, source.focus(Some(*key)), message, hint);
                }
                for (name, entry) in source.entries().into_iter().flatten() {
                    entries.entry(Arc::clone(name)).or_insert_with(|| entry.clone());
                }
            }
        }
        entries.extend(written);
        entries
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, Finding> {
        let Some(Anchored { node, size, height }) = self.anchors.get(&anchor) else {
            let message = "this alias is inside the value that it names";
            return Err(Finding::new(ProblemCode::Syntax, span, message, "a value cannot contain itself"));
        };
        let copy = Node { span, ..node.clone() };
        self.grow(*size, depth + height, span)?;
        Ok(copy)
    }

    fn grow(&mut self, by: Size, depth: usize, span: Span) -> Result<(), Finding> {
        self.size = Size { values: self.size.values + by.values, bytes: self.size.bytes + by.bytes };
        self.deepest = self.deepest.max(depth);
        let limit = match self.size {
            _ if depth > MAX_VALUE_DEPTH => return Err(syntax::too_deep(span)),
            Size { values, .. } if values > MAX_VALUES => format!("{MAX_VALUES} values"),
            Size { bytes, .. } if bytes > MAX_BYTES => format!("{} MiB", MAX_BYTES >> 20),
            _ => return Ok(()),
        };
        let message = format!("with its aliases written out, the file is larger than the limit of {limit}");
        Err(Finding::new(ProblemCode::Syntax, span, message, "repeat less, or keep large data in a file of its own"))
    }

    /// Most often this is `when: !has(…)`, which would otherwise lose its negation without a word.
    fn refuse_tag(&mut self, written: &str, value: Span) -> Node {
        let before = &self.text[..value.start];
        let start = before.rfind(written).unwrap_or(value.start);
        let span = Span::from(start..start + written.len());
        let message = format!("YAML reads `{}` as a tag, and tags are not supported", abbreviate(written));
        self.report(ProblemCode::Syntax, span, message, "put quotes around a value that starts with `!`");
        Node::blank(span)
    }

    fn report(&mut self, code: ProblemCode, span: Span, message: String, hint: &str) {
        self.findings.push(Finding::new(code, span, message, hint));
    }
}
