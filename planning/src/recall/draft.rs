//! Whether a plan with new values in it can be trusted to be the one that a model would make for them.

use std::collections::BTreeSet;

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{DagPlan, Expansion, PlanNode, keywords, stems};
use serde_json::json;

use super::{
    facts::{Background, is_within},
    miss::Miss,
    particular::{Need, Origin, Particular, is_identifier, number, text},
    rewrite::{Form, Left, Use, places},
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
        let (mut suspects, mut sources) = (BTreeSet::new(), BTreeSet::new());
        let unexplained = self.unexplained();
        for particular in self.particulars.iter().filter(|it| it.has_changed()) {
            self.check_carried(particular)?;
            self.check_gone(particular)?;
            self.check_background(particular)?;
            for (literal, _) in unexplained.iter().filter(|(it, form)| self.may_yield(particular, it, *form)) {
                suspects.insert((*literal).to_owned());
                sources.insert(text(&particular.old).into_owned());
            }
        }
        let plan = DagPlan::from_nodes(self.nodes).map_err(|defects| Miss::Refused(vec![defects.to_string()]))?;
        Ok(Adapted { expansion: plan.into(), suspects, sources })
    }

    fn check_carried(&self, particular: &Particular) -> Result<(), Miss> {
        let is_held = self.particulars.iter().any(|it| it.is_held && it.agrees_with(particular));
        let is_carried = match particular.need {
            Need::Nothing => true,
            Need::Mention => is_held || self.uses_of(particular).next().is_some(),
            Need::Input => is_held || self.uses_of(particular).any(|it| it.key.is_some()),
        };
        match particular.origin {
            Origin::Wording if !is_carried => Err(Miss::NotCarried(text(&particular.new).into_owned())),
            Origin::Fact if !is_carried => Err(Miss::OtherFact(particular.label.clone())),
            Origin::Prose if !is_carried || !self.is_dictated() => Err(Miss::OtherText(particular.label.clone())),
            _ => Ok(()),
        }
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

    /// Whether the goal's words alone account for the plan: they name each action, and hold every literal.
    fn is_dictated(&self) -> bool {
        let is_named = |node: &PlanNode| {
            let name = node.target().rsplit('.').next().unwrap_or_default();
            stems(name).first().is_some_and(|verb| self.topic.contains(verb))
        };
        let is_given = |left: &Left| left.form == Form::Reference || keywords(&left.text).is_subset(self.topic);
        self.nodes.iter().all(is_named) && self.left.iter().all(is_given)
    }

    /// The inputs, and the words of texts, that come from neither the goal, the facts nor the capabilities.
    fn unexplained(&self) -> Vec<(&str, Form)> {
        let capabilities = self.nodes.iter().filter_map(|node| node.capability(&self.request.definition));
        let offered = capabilities.flat_map(|it| keywords(&json!([it.description, it.input]).to_string()));
        let known: BTreeSet<String> = offered.chain(self.topic.iter().cloned()).collect();
        let literals = self.left.iter().filter(|left| matches!(left.form, Form::Input | Form::Words));
        let words = literals.flat_map(|left| left.text.split_whitespace().map(|word| (word, left.form)));
        words.filter(|(word, _)| !keywords(word).is_subset(&known)).collect()
    }

    /// Whether a model could have worked a literal out from a value: half of a sum, or the country of a city.
    fn may_yield(&self, particular: &Particular, literal: &str, form: Form) -> bool {
        let old = text(&particular.old);
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        let is_code =
            old.contains('@') || has_digit(&old) && old.starts_with(char::is_alphabetic) && !old.contains(' ');
        let keys = self.uses_of(particular).filter_map(|it| it.key.as_deref());
        let labels = self.particulars.iter().filter(|it| it.agrees_with(particular)).map(|it| it.label.as_str());
        if is_code || keys.chain(labels).any(|label| is_identifier(label, &particular.old)) {
            return false;
        }
        let is_name = |text: &str| text.starts_with(char::is_uppercase);
        match form {
            Form::Input => has_digit(literal) || is_name(&old) && (is_name(literal) || literal.contains('@')),
            Form::Words | Form::Particular | Form::Reference => has_digit(literal) && has_digit(&old),
        }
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
