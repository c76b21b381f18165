//! What is measured, and what it must reach.

use clap::ValueEnum;

/// The steps of each of [`Shape::Cases`]. The peers' scripts have the same number.
pub(super) const CASE_STEPS: u32 = 10;
/// The output of each step of [`Shape::Notes`]. The peers' scripts have the same number.
pub(super) const NOTE_BYTES: u32 = 1_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Shape {
    /// A chain of steps, in memory.
    Chain,
    /// One step again and again, in memory. It is LangGraph's best case, since its cost grows with a graph's nodes.
    Loop,
    /// A chain of steps, on disk.
    DurableChain,
    /// One step for each item of a list, all independent.
    Fan,
    /// Many short chains, each a case.
    Cases,
    /// The same on the PostgreSQL of `cargo xtask services`, against DBOS alone.
    PostgresCases,
    /// A slow step beside a chain of quick ones, which together take as long.
    Overlap,
    /// A chain of steps that each add a note to the state.
    Notes,
    /// A new process with a new store, until its first step.
    Start,
    /// The command line on a long case file.
    File,
}

#[derive(Clone, Copy)]
pub(super) enum Unit {
    StepsPerSecond,
    Seconds,
    BytesPerByte,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// At least this many times as good as the better peer.
    TimesPeer(f64),
    /// At least this share of the disk's commits a second.
    OfDisk(f64),
    /// At most this many times the critical path, which is one second.
    OfCriticalPath(f64),
    /// Less than this, whatever the peers do.
    Under(f64),
    /// It is there to put another row in proportion.
    None,
}

impl Shape {
    pub(super) fn title(self) -> &'static str {
        match self {
            Shape::Chain => "chain of 1,000, in memory",
            Shape::Loop => "one step 1,000 times, in memory",
            Shape::DurableChain => "chain of 1,000, durable",
            Shape::Fan => "fan of 1,000, durable",
            Shape::Cases => "200 cases of 10 steps, durable",
            Shape::PostgresCases => "200 cases of 10 steps, on PostgreSQL",
            Shape::Overlap => "a 1 s step beside ten 0.1 s steps, durable",
            Shape::Notes => "200 steps that each add 1 KB",
            Shape::Start => "process start to first step, durable",
            Shape::File => "`planwright run` on 10,000 steps, in memory",
        }
    }

    /// How many it has of what it is made of: steps, items or cases.
    pub(super) fn size(self) -> u32 {
        match self {
            Shape::Chain | Shape::Loop | Shape::DurableChain | Shape::Fan => 1_000,
            Shape::Cases | Shape::PostgresCases | Shape::Notes => 200,
            Shape::Overlap => 10,
            Shape::Start => 1,
            Shape::File => 10_000,
        }
    }

    /// How many steps run in all.
    pub(super) fn steps(self) -> u32 {
        match self {
            Shape::Cases | Shape::PostgresCases => self.size() * CASE_STEPS,
            Shape::Overlap => self.size() + 1,
            _ => self.size(),
        }
    }

    pub(super) fn is_durable(self) -> bool {
        !matches!(self, Shape::Chain | Shape::Loop | Shape::File)
    }

    pub(super) fn unit(self) -> Unit {
        match self {
            Shape::Overlap | Shape::Start => Unit::Seconds,
            Shape::Notes => Unit::BytesPerByte,
            _ => Unit::StepsPerSecond,
        }
    }

    pub(super) fn target(self) -> Target {
        match self {
            Shape::Chain => Target::TimesPeer(100.0),
            Shape::Loop => Target::None,
            Shape::DurableChain => Target::OfDisk(0.7),
            Shape::Fan | Shape::Cases => Target::TimesPeer(40.0),
            Shape::PostgresCases => Target::TimesPeer(10.0),
            Shape::Overlap => Target::OfCriticalPath(1.03),
            Shape::Notes => Target::Under(2.0),
            Shape::Start => Target::TimesPeer(50.0),
            Shape::File => Target::TimesPeer(30.0),
        }
    }
}
