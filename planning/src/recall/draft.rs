//! Whether a plan with new values in it can be trusted to be the one that a model would make for them.

use std::collections::BTreeSet;

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{DagPlan, Expansion, PlanNode, keywords, stems};
use serde_json::{Value, json};

use super::{
    english::ADDRESSEES,
    facts::{Background, is_within},
    miss::Miss,
    particular::{Need, Origin, Particular, is_identifier, is_remark, number, text},
    rewrite::{Form, Left, Use, places},
    wording::asks_to_weigh,
};

/// A plan that has been rewritten, with the account of that.
pub(super) struct Draft<'a> {
    pub(super) request: &'a DecompositionRequest,
    pub(super) nodes: Vec<PlanNode>,
    /// The keywords of the precedent's goal.
    pub(super) topic: &'a BTreeSet<String>,
    pub(super) particulars: &'a [Particular],
    pub(super) background: Background,
    pub(super) uses: Vec<Use<'a>>,
    pub(super) left: Vec<Left>,
}

impl Draft<'_> {
    pub(super) fn finish(self) -> Result<Adapted, Miss> {
        self.check_case()?;
        let mut sources = BTreeSet::new();
        for particular in self.particulars.iter().filter(|it| it.has_changed()) {
            self.check_carried(particular)?;
            self.check_gone(particular)?;
            self.check_background(particular)?;
            sources.insert(text(&particular.old).into_owned());
        }
        let suspects = if sources.is_empty() { BTreeSet::new() } else { self.suspects() };
        let plan = DagPlan::from_nodes(self.nodes).map_err(|defects| Miss::Refused(vec![defects.to_string()]))?;
        Ok(Adapted { expansion: plan.into(), suspects, sources })
    }

    fn check_case(&self) -> Result<(), Miss> {
        let is_input =
            |word: &Particular| self.left.iter().any(|it| it.form == Form::Particular && word.old == it.text);
        match self.particulars.iter().find(|it| it.need == Need::Absence && is_input(it)) {
            Some(word) => Err(Miss::Ambiguous(text(&word.old).into_owned())),
            None => Ok(()),
        }
    }

    fn check_carried(&self, particular: &Particular) -> Result<(), Miss> {
        let is_held = self.particulars.iter().any(|it| it.is_held && it.agrees_with(particular));
        let may_decide = particular.need == Need::Input && !self.identifies(particular);
        let counts = |it: &Use<'_>| !may_decide || it.key.as_deref().is_some_and(|key| !is_remark(key));
        let is_carried = particular.need == Need::Nothing || is_held || self.uses_of(particular).any(counts);
        let is_in_doubt = may_decide && !self.is_dictated();
        match particular.origin {
            Origin::Wording if !is_carried => Err(Miss::NotCarried(text(&particular.new).into_owned())),
            Origin::Wording if is_in_doubt => Err(Miss::Deciding(text(&particular.old).into_owned())),
            Origin::Fact if !is_carried || is_in_doubt => Err(Miss::OtherFact(particular.label.clone())),
            Origin::Prose if !is_carried || !self.is_dictated() => Err(Miss::OtherText(particular.label.clone())),
            _ => Ok(()),
        }
    }

    /// Whether the goal, a fact or an input shows that a word is somebody's name. Its capital alone does not.
    fn identifies(&self, particular: &Particular) -> bool {
        let is_name = |value: &Value| text(value).starts_with(char::is_uppercase);
        let keys = || self.uses_of(particular).filter_map(|it| it.key.as_deref());
        let labels = self.particulars.iter().filter(|it| it.agrees_with(particular)).map(|it| it.label.as_str());
        [&particular.old, &particular.new].into_iter().all(|value| {
            keys().chain(labels.clone()).any(|label| is_identifier(label, value))
                || is_name(value) && keys().any(|key| ADDRESSEES.has(key))
        })
    }

    /// No part of the old value may stay, in any case or form: "Dear Ada" for `ada@shop.example`, or `ORD0012` for 12.
    fn check_gone(&self, particular: &Particular) -> Result<(), Miss> {
        let lost = particular.lost();
        let has_part = |left: &Left| match left.form {
            // The words of a path are the author's, so only the whole value tells there.
            Form::Reference => particular.old_text().is_some_and(|old| !places(&left.text, &old).is_empty()),
            Form::Particular if number(&left.text).is_some() => false,
            Form::Input | Form::Words | Form::Particular => {
                let mut figures = left.text.split(|c: char| !c.is_ascii_digit()).map(|it| it.trim_start_matches('0'));
                !keywords(&left.text).is_disjoint(&lost) || figures.any(|figure| lost.contains(figure))
            }
        };
        match self.left.iter().any(has_part) {
            true => Err(Miss::LeftOver(text(&particular.old).into_owned())),
            false => Ok(()),
        }
    }

    /// A table, a memory or an instruction that speaks of a value may have shaped its plan.
    fn check_background(&self, particular: &Particular) -> Result<(), Miss> {
        for (path, content) in &self.background {
            let speaks_of =
                |value: &str| !value.is_empty() && !places(&content.to_lowercase(), &value.to_lowercase()).is_empty();
            let (old, new) = (text(&particular.old), text(&particular.new));
            let is_drawn_on = self.left.iter().any(|it| it.form == Form::Reference && is_within(&it.text, path));
            match (speaks_of(&old), speaks_of(&new)) {
                (false, false) => {}
                (true, _) if self.is_dictated() && !is_drawn_on => {}
                (true, false) => return Err(Miss::Known(old.into_owned())),
                (_, true) => return Err(Miss::Known(new.into_owned())),
            }
        }
        Ok(())
    }

    /// Whether the goal's words alone account for the plan: they name each action, hold every literal, and leave
    /// no choice.
    fn is_dictated(&self) -> bool {
        let is_named = |node: &PlanNode| {
            let name = node.target().rsplit('.').next().unwrap_or_default();
            stems(name).first().is_some_and(|verb| self.topic.contains(verb))
        };
        let is_given = |left: &Left| left.form == Form::Reference || keywords(&left.text).is_subset(self.topic);
        self.nodes.iter().all(is_named)
            && self.left.iter().all(is_given)
            && !asks_to_weigh(&self.request.goal.description)
    }

    /// The literals that a model could have worked out from any value, or looked up by it: half of a sum, the number
    /// within a code, a customer's surname. They look like values, and neither the goal nor a capability has them.
    fn suspects(&self) -> BTreeSet<String> {
        let capabilities = self.nodes.iter().filter_map(|node| node.capability(&self.request.definition));
        let offered = capabilities.flat_map(|it| keywords(&json!([it.description, it.input]).to_string()));
        let known: BTreeSet<String> = offered.chain(self.topic.iter().cloned()).collect();
        let is_listed = |input: &str| self.background.iter().any(|(_, content)| !places(content, input).is_empty());
        let mut suspects = BTreeSet::new();
        for left in self.left.iter().filter(|left| matches!(left.form, Form::Input | Form::Words)) {
            let mut opens_sentence = left.form == Form::Words && !left.text.starts_with(' ');
            for word in left.text.split_whitespace() {
                let is_value = word.contains(|c: char| c.is_ascii_digit() || c == '@')
                    || !opens_sentence && word.contains(char::is_uppercase)
                    || left.form == Form::Input && is_listed(word);
                suspects.extend((is_value && !keywords(word).is_subset(&known)).then(|| word.to_owned()));
                // A full stop after a capital may be that of a title, as in "Dr. Lovell".
                opens_sentence = word.ends_with(['.', '!', '?']) && !word.starts_with(char::is_uppercase);
            }
        }
        suspects
    }

    fn uses_of(&self, particular: &Particular) -> impl Iterator<Item = &Use<'_>> {
        self.uses.iter().filter(move |it| it.particular.agrees_with(particular))
    }
}

/// A plan for today's goal.
pub(super) struct Adapted {
    pub(super) expansion: Expansion,
    /// The literals that nothing accounts for, and that the model may have worked out from values that have changed.
    suspects: BTreeSet<String>,
    /// Those values, as they were.
    sources: BTreeSet<String>,
}

impl Adapted {
    pub(super) fn doubt(&self) -> Option<Miss> {
        self.suspects.first().cloned().map(Miss::Derived)
    }

    /// Whether it shows that the other's suspects are constants: it has the same ones, for other values.
    pub(super) fn bears_out(&self, other: &Adapted) -> bool {
        let targets = |it: &Adapted| Vec::from_iter(it.expansion.nodes().iter().map(|node| node.target().to_owned()));
        self.suspects == other.suspects && self.sources.is_disjoint(&other.sources) && targets(self) == targets(other)
    }
}

impl From<Expansion> for Adapted {
    fn from(expansion: Expansion) -> Self {
        Adapted { expansion, suspects: BTreeSet::new(), sources: BTreeSet::new() }
    }
}
