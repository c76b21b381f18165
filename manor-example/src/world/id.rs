//! Names, as the rules know them.

use std::{borrow::Borrow, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};

/// Names a room, a thing, a person, a topic, a goal or an insight. The first four share one space, as HDDL objects do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Id(Arc<str>);

impl Id {
    pub(crate) fn as_str(&self) -> &str {
        self
    }

    /// HDDL ignores case, so allowing capitals would let two ids stand for one object.
    pub(crate) fn is_well_formed(&self) -> bool {
        self.len() <= 40
            && self.starts_with(|c: char| c.is_ascii_lowercase())
            && self.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
    }
}

impl From<&str> for Id {
    fn from(name: &str) -> Self {
        Id(name.into())
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Id {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
