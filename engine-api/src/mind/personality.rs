//! A personality, as weights over Jung's eight functions.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::definition::is_default;

macro_rules! functions {
    ($($(#[$doc:meta])* $key:ident $function:ident $habit:literal;)*) => {
        /// How much an agent leans on each of Jung's eight functions, or how much some work calls on each. A weight is
        /// zero or more, and only the proportions count.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Personality {
            $($(#[$doc])* #[serde(skip_serializing_if = "is_default")] $key: f64,)*
        }

        /// One of Jung's eight functions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MentalFunction {
            $($(#[$doc])* $function,)*
        }

        impl MentalFunction {
            /// All eight.
            pub const ALL: [MentalFunction; 8] = [$(MentalFunction::$function),*];

            /// Its key in a file.
            pub fn key(self) -> &'static str {
                match self { $(MentalFunction::$function => stringify!($key),)* }
            }

            /// What one who leans on it does, to follow "you".
            fn habit(self) -> &'static str {
                match self { $(MentalFunction::$function => $habit,)* }
            }
        }

        impl Personality {
            /// The weight of one function.
            pub fn weight(&self, function: MentalFunction) -> f64 {
                match function { $(MentalFunction::$function => self.$key,)* }
            }

            /// Sets the weight of one function.
            #[must_use]
            pub fn with(mut self, function: MentalFunction, weight: f64) -> Self {
                match function { $(MentalFunction::$function => self.$key = weight,)* }
                self
            }
        }
    };
}

functions! {
    /// Introverted thinking: analysis.
    ti Ti "reason things out for yourself";
    /// Extraverted thinking: organising, and results.
    te Te "take charge and want results";
    /// Introverted feeling: one's own values.
    fi Fi "follow your conscience";
    /// Extraverted feeling: care for others.
    fe Fe "care for others and confide in them";
    /// Introverted sensing: experience, and routine.
    si Si "keep to what is tried and dutiful";
    /// Extraverted sensing: acting in the moment.
    se Se "act at once on what is before you";
    /// Introverted intuition: foresight.
    ni Ni "look for what lies behind things";
    /// Extraverted intuition: exploring possibilities.
    ne Ne "explore and try what is new";
}

impl Personality {
    /// A personality of these weights, and of zero for the rest.
    pub fn new(weights: impl IntoIterator<Item = (MentalFunction, f64)>) -> Self {
        weights.into_iter().fold(Personality::default(), |so_far, (function, weight)| so_far.with(function, weight))
    }

    /// The function with the most weight, if any has weight.
    pub fn dominant(&self) -> Option<MentalFunction> {
        self.ranked().next()
    }

    /// The function with the next most.
    pub fn auxiliary(&self) -> Option<MentalFunction> {
        self.ranked().nth(1)
    }

    /// How well it fits what a goal demands, from 0 to 1: the cosine of the two.
    pub fn fit(&self, demands: &Personality) -> f64 {
        let dot = |one: &Personality, other: &Personality| {
            MentalFunction::ALL.iter().map(|&it| one.weight(it) * other.weight(it)).sum::<f64>()
        };
        let lengths = (dot(self, self) * dot(demands, demands)).sqrt();
        if lengths > 0.0 { dot(self, demands) / lengths } else { 0.0 }
    }

    /// Its weights as a person reads them, greatest first: `fe 0.60, si 0.40`.
    pub fn summary(&self) -> String {
        Vec::from_iter(self.ranked().map(|it| format!("{} {:.2}", it.key(), self.weight(it)))).join(", ")
    }

    fn ranked(&self) -> impl Iterator<Item = MentalFunction> {
        let mut functions = MentalFunction::ALL;
        functions.sort_by(|&one, &other| self.weight(other).total_cmp(&self.weight(one)));
        functions.into_iter().filter(|&function| self.weight(function) > 0.0)
    }
}

/// As a model is told it: its dominant function and its auxiliary, in plain words.
impl fmt::Display for Personality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.dominant().into_iter().try_for_each(|it| write!(f, "Above all you {}.", it.habit()))?;
        self.auxiliary().into_iter().try_for_each(|it| write!(f, " You also {}.", it.habit()))
    }
}
