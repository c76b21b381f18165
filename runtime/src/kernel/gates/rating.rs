//! What the classifiers say of one action.

use planwright_common_spi::RiskClassifier;
use planwright_engine_api::{Classifier, Rating, Scope, Variable};

use super::{Gates, subject::Subject, unless_it_panics};
use crate::kernel::Rated;

/// The word of each classifier that has one.
pub(super) fn rate(subject: Subject<'_>, gates: &Gates) -> Vec<Rated> {
    let declared = subject.state.definition.classifiers.iter().filter(|it| it.rates(&subject.capability.name));
    let declared = declared.map(|classifier| {
        by_conditions(classifier, &subject.state.facts_at(subject.item).bind(Variable::Action, &subject.as_value()))
    });
    declared.chain(gates.classifiers.iter().filter_map(|(name, it)| by_code(name, &**it, subject))).collect()
}

/// A condition that cannot be evaluated could have been true, so no lower one may speak in its place.
fn by_conditions(classifier: &Classifier, scope: &dyn Scope) -> Rated {
    let mut conditions = classifier.conditions();
    let decisive = conditions.find_map(|(rating, condition)| match condition.holds(scope) {
        Ok(false) => None,
        Ok(true) => Some((Some(rating), classifier.reason.clone().unwrap_or_else(|| format!("`{condition}`")))),
        Err(error) => Some((None, error.to_string())),
    });
    let (rating, reason) = decisive.unwrap_or((Some(Rating::Low), String::new()));
    Rated { classifier: classifier.name.clone(), rating, reason }
}

fn by_code(name: &str, classifier: &dyn RiskClassifier, subject: Subject<'_>) -> Option<Rated> {
    let answer = unless_it_panics(|| subject.as_action(|action| classifier.classify(action)));
    let (rating, reason) = match answer.unwrap_or_else(|| Err("it panicked".into())) {
        Ok(rated) => rated.map(|(rating, reason)| (Some(rating), reason))?,
        Err(error) => (None, error.to_string()),
    };
    Some(Rated { classifier: name.to_owned(), rating, reason })
}
