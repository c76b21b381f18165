//! How many parts of a schema apply to one value.
//!
//! Definitions that each refer twice to the next double that number, and a value that breaks them has an error for each.

use std::{collections::HashMap, ptr};

use serde_json::Value;

const MAX_PARTS: usize = 10_000;
const MAX_LEVELS: usize = 100;

/// Why no value should be held to this schema, if its `$ref`s spread too far.
pub(super) fn fault(root: &Value) -> Option<String> {
    let (mut spread, mut pending) = (Spread { root, known: HashMap::new() }, vec![root]);
    while let Some(node) = pending.pop() {
        if spread.of(node, 0).is_none() {
            return Some(format!(
                "with its `$ref`s written out, it holds one value to more than the limit of {MAX_PARTS} schemas, or of \
                 {MAX_LEVELS} inside each other"
            ));
        }
        pending.extend(node.as_object().into_iter().flat_map(|keywords| keywords.values()));
        pending.extend(node.as_array().into_iter().flatten());
    }
    None
}

struct Spread<'a> {
    root: &'a Value,
    known: HashMap<*const Value, usize>,
}

impl Spread<'_> {
    /// None past a limit.
    fn of(&mut self, node: &Value, level: usize) -> Option<usize> {
        match self.known.get(&ptr::from_ref(node)) {
            Some(&parts) => return Some(parts),
            None if level > MAX_LEVELS => return None,
            // A ring of `$ref`s finds this, and so ends.
            None => self.known.insert(node, 1),
        };
        let target = node["$ref"].as_str().and_then(|uri| self.root.pointer(uri.strip_prefix('#')?));
        let single = ["not", "if", "then", "else"].into_iter().filter_map(|keyword| node.get(keyword));
        let listed = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| node[keyword].as_array()).flatten();
        let parts =
            single.chain(listed).chain(target).try_fold(1, |sum, part| Some(sum + self.of(part, level + 1)?))?;
        self.known.insert(node, parts);
        (parts <= MAX_PARTS).then_some(parts)
    }
}
