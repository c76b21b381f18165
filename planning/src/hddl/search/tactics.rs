//! The ways in which a search can go about its work. No one of them suits every domain, so they take turns.

/// In the order of their turns.
pub(super) const PORTFOLIO: &[Tactic] = &[
    // Where methods are a good guide, as they mostly are, nothing is faster. The author's order has the first word.
    Tactic { order: Order::Written, ..Tactic::DIVE },
    Tactic::DIVE,
    // Where tasks get in each other's way.
    Tactic { share: 2, is_cautious: true, ..Tactic::DIVE },
    // Where the methods allow almost anything, and the goal says what is wanted.
    Tactic::by(Weights { unmet: Weights::DECISIVE, staleness: 1, size: 1, ..Weights::NONE }),
    // Where the goal shows no progress until the very end: one that trusts the hints, and one that only leans on them.
    Tactic { takes_hints: true, ..Tactic::by(Weights { unmet: 10, ..Weights::MIXED }) },
    Tactic { takes_hints: true, ..Tactic::by(Weights::MIXED) },
    // Where there is no goal, and the methods go round in circles.
    Tactic::by(Weights { staleness: 10, size: 3, hope: 10, ..Weights::NONE }),
    Tactic { order: Order::Shuffled, ..Tactic::by(Weights { staleness: 30, size: 1, hope: 30, ..Weights::NONE }) },
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Tactic {
    /// How long its turns are.
    pub(super) share: u64,
    /// What makes an item wait. With none, the newest goes first.
    pub(super) weights: Option<Weights>,
    pub(super) order: Order,
    /// Whether a task may not destroy what a later one needs, even if it could be restored. This may miss a plan.
    pub(super) is_cautious: bool,
    /// Whether [hints](super::hints) count as goals.
    pub(super) takes_hints: bool,
}

/// The order in which alternatives come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// Methods as the domain has them.
    Written,
    /// Methods by the fewest tasks and actions that they can come to.
    SmallestFirst,
    /// The same, but methods of one size and the objects for a variable come in an order that is as good as random.
    Shuffled,
}

/// The cost of one of each thing. Of the items at the latest stage, the one that costs least goes first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    /// A fact of the goal that does not hold.
    pub(super) unmet: u64,
    /// A choice that was made.
    pub(super) depth: u64,
    /// A choice that was made since a fact or a call was new.
    pub(super) staleness: u64,
    /// A task or an action that is sure to come.
    pub(super) size: u32,
    /// A fact that a later step will ask for, and that does not hold.
    pub(super) hope: u32,
}

impl Tactic {
    /// Depth first.
    pub(super) const DIVE: Tactic =
        Tactic { share: 1, weights: None, order: Order::SmallestFirst, is_cautious: false, takes_hints: false };

    /// Breadth first, small networks before large ones.
    pub(super) const SWEEP: Tactic = Tactic::by(Weights { depth: 1, size: 1, ..Weights::NONE });

    pub(super) const fn by(weights: Weights) -> Tactic {
        Tactic { weights: Some(weights), ..Tactic::DIVE }
    }

    pub(super) fn seeks_novelty(&self) -> bool {
        self.weights.is_some_and(|weights| weights.staleness > 0)
    }
}

impl Weights {
    pub(super) const NONE: Weights = Weights { unmet: 0, depth: 0, staleness: 0, size: 0, hope: 0 };
    const MIXED: Weights = Weights { unmet: 3, depth: 1, staleness: 3, size: 1, hope: 5 };
    /// Outweighs all else.
    pub(super) const DECISIVE: u64 = 1 << 26;
}
