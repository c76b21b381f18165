//! The sentences, and the blanks in them.

use planwright_runtime::Path;

use super::{Checker, entry, items};
use crate::world::{Outcome, Phrase, Topic, word, wording::blanks};

impl Checker<'_> {
    pub(super) fn words(&mut self) {
        self.topics();
        let script = self.script;
        for (phrases, allowed) in Phrase::BLANKS {
            for phrase in *phrases {
                let (at, key) = (Path::ROOT.join("wording"), word(phrase));
                let Some(wordings) = script.wording.get(phrase) else {
                    self.absent(at, &key);
                    continue;
                };
                self.filled(at.join(key.as_str()), wordings, "wording");
                items(&at, &key, wordings).for_each(|(at, text)| self.blanks(at, text, allowed));
            }
        }
        for outcome in Outcome::ALL {
            match script.endings.get(&outcome) {
                Some(text) => self.blanks(entry("endings", &word(outcome)), text, &["who"]),
                None => self.absent(Path::ROOT.join("endings"), &word(outcome)),
            }
        }
    }

    pub(super) fn blanks(&mut self, at: Path, text: &str, allowed: &[&str]) {
        let allowed = Vec::from_iter(allowed.iter().map(|blank| format!("${blank}")));
        for blank in blanks(text) {
            self.among(at.clone(), &format!("${blank}"), "value here for", allowed.iter().map(String::as_str));
        }
    }

    fn topics(&mut self) {
        if !self.script.topics.contains_key(Topic::ASK) {
            self.absent(Path::ROOT.join("topics"), Topic::ASK);
        }
        for (id, topic) in &self.script.topics {
            let at = entry("topics", id);
            self.within(at.join("conduct"), topic.conduct, -1.0..=1.0);
            self.filled(at.join("says"), &topic.says, "wording");
            items(&at, "says", &topic.says).for_each(|(at, text)| self.blanks(at, text, &["about"]));
        }
    }

    fn absent(&mut self, at: Path, key: &str) {
        self.fault(at, format!("there are no words for `{key}`"), "add that key, as the built-in world has it");
    }
}
