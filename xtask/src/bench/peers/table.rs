//! The figures, each held to its target.

use super::shape::{Shape, Target, Unit};

const HEAD: &str = "\
| shape | Planwright | LangGraph | DBOS | ratio | target | holds |
| --- | ---: | ---: | ---: | --- | --- | --- |
";
const NOTHING: &str = "–";

/// Medians, in the shape's unit.
pub(super) struct Row {
    pub(super) shape: Shape,
    pub(super) ours: f64,
    pub(super) langgraph: Option<f64>,
    pub(super) dbos: Option<f64>,
    pub(super) disk: Option<f64>,
}

pub(super) fn markdown(rows: &[Row]) -> String {
    rows.iter().fold(HEAD.to_owned(), |table, row| table + &row.markdown())
}

impl Row {
    /// There is no verdict without a target, or without the figure that it refers to.
    pub(super) fn holds(&self) -> Option<bool> {
        match self.shape.target() {
            Target::TimesPeer(times) => Some(self.lead()? >= times),
            Target::OfDisk(share) => Some(self.ours / self.disk? >= share),
            Target::OfCriticalPath(times) => Some(self.ours <= times),
            Target::Under(limit) => Some(self.ours < limit),
            Target::None => None,
        }
    }

    /// How many times as good ours is as the better peer.
    fn lead(&self) -> Option<f64> {
        let over = |peer| match self.shape.unit() {
            Unit::StepsPerSecond => self.ours / peer,
            Unit::Seconds | Unit::BytesPerByte => peer / self.ours,
        };
        self.langgraph.into_iter().chain(self.dbos).map(over).reduce(f64::min)
    }

    fn markdown(&self) -> String {
        let figure = |figure: f64| match self.shape.unit() {
            Unit::StepsPerSecond => format!("{} steps/s", grouped(figure)),
            Unit::Seconds if figure < 0.1 => format!("{:.1} ms", figure * 1e3),
            Unit::Seconds => format!("{figure:.3} s"),
            Unit::BytesPerByte => format!("{figure:.2} bytes a byte"),
        };
        let lead = self.lead().map(|lead| format!("{lead:.1} × the better peer"));
        let of_disk = |disk| format!("{:.0}% of the disk's {} commits/s", self.ours / disk * 100.0, grouped(disk));
        let (ratio, target) = match self.shape.target() {
            Target::TimesPeer(times) => (lead, Some(format!("at least {times} ×"))),
            Target::OfDisk(share) => (self.disk.map(of_disk), Some(format!("at least {:.0}%", share * 100.0))),
            Target::OfCriticalPath(times) => {
                (Some(format!("{:.3} × the critical path", self.ours)), Some(format!("at most {times} ×")))
            }
            Target::Under(limit) => (lead, Some(format!("under {limit} bytes a byte"))),
            Target::None => (lead, None),
        };
        let [ours, langgraph, dbos] = [Some(self.ours), self.langgraph, self.dbos].map(|it| it.map(figure));
        let holds = self.holds().map(|holds| if holds { "yes" } else { "**no**" }.to_owned());
        let cells = [ours, langgraph, dbos, ratio, target, holds].map(|cell| cell.unwrap_or_else(|| NOTHING.into()));
        format!("| {} | {} |\n", self.shape.title(), cells.join(" | "))
    }
}

/// A whole number, with commas between its thousands.
fn grouped(number: f64) -> String {
    match number.round() as u64 {
        small @ ..1_000 => small.to_string(),
        large => format!("{},{:03}", grouped((large / 1_000) as f64), large % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_held_to_its_own_target_and_to_the_better_peer() {
        let row = |shape, ours, langgraph, dbos, disk| Row { shape, ours, langgraph, dbos, disk };
        let rows = [
            row(Shape::Chain, 1_002_000.0, None, None, None),
            row(Shape::DurableChain, 1_500.0, Some(100.0), Some(90.0), Some(2_000.0)),
            row(Shape::Fan, 12_000.0, Some(400.0), Some(100.0), None),
            row(Shape::Overlap, 1.04, Some(1.1), Some(1.2), None),
            row(Shape::Notes, 1.5, Some(18.0), Some(3.0), None),
            row(Shape::Start, 0.02, Some(3.0), Some(1.5), None),
        ];
        let expected = "\
| chain of 1,000, in memory | 1,002,000 steps/s | – | – | – | at least 100 × | – |
| chain of 1,000, durable | 1,500 steps/s | 100 steps/s | 90 steps/s | 75% of the disk's 2,000 commits/s | at least 70% | yes |
| fan of 1,000, durable | 12,000 steps/s | 400 steps/s | 100 steps/s | 30.0 × the better peer | at least 40 × | **no** |
| a 1 s step beside ten 0.1 s steps, durable | 1.040 s | 1.100 s | 1.200 s | 1.040 × the critical path | at most 1.03 × | **no** |
| 200 steps that each add 1 KB | 1.50 bytes a byte | 18.00 bytes a byte | 3.00 bytes a byte | 2.0 × the better peer | under 2 bytes a byte | yes |
| process start to first step, durable | 20.0 ms | 3.000 s | 1.500 s | 75.0 × the better peer | at least 50 × | yes |
";
        assert_eq!(markdown(&rows), format!("{HEAD}{expected}"));
    }
}
