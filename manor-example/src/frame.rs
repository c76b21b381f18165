//! The story as the audience sees it: the terminal and the page are both made from these.

use serde::Serialize;

/// What stays the same through a story.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    /// What the story is called.
    pub title: String,
    /// What the audience is told first.
    pub prologue: String,
    /// The seed that placed things and people.
    pub seed: u64,
    /// The rooms.
    pub rooms: Vec<RoomPlan>,
    /// The pairs of rooms that have a door between them, by id.
    pub doors: Vec<(String, String)>,
    /// The characters, in the order in which their actions resolve.
    pub cast: Vec<Billing>,
}

/// A room on the floor plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoomPlan {
    /// What the rules call it.
    pub id: String,
    /// What the audience calls it.
    pub name: String,
    /// Its column and row on a grid, from 0.
    pub at: (u8, u8),
}

/// A character on the playbill.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Billing {
    /// What the rules call them.
    pub id: String,
    /// What the audience calls them.
    pub name: String,
    /// Who they are, in a few words.
    pub role: String,
    /// The model that plays them, if one does.
    pub model: Option<String>,
}

/// One tick: what was in each mind, what was done, and how that left the house.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Frame {
    /// Its number. Frame 0 is the house before anybody has moved.
    pub tick: u64,
    /// What happened, in order.
    pub lines: Vec<Line>,
    /// The characters, in the order of the playbill.
    pub characters: Vec<Figure>,
    /// The things that lie in rooms.
    pub props: Vec<Prop>,
    /// In the last frame, how the story ends.
    pub ending: Option<Ending>,
}

/// One sentence of the story.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    /// The id of the character whom it is about.
    pub who: String,
    /// What sort of sentence it is.
    pub kind: LineKind,
    /// The whole sentence.
    pub text: String,
    /// For speech, only the words that are spoken.
    pub words: Option<String>,
}

/// The sorts of sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    /// Something was done.
    Deed,
    /// Something was said.
    Speech,
    /// Something was tried, and failed or was denied.
    Failure,
    /// A reflection yielded an insight.
    Insight,
    /// A goal was formed, achieved or given up.
    Goal,
    /// A plan was revised.
    Revision,
}

/// A character in one frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// Their id.
    pub id: String,
    /// The id of the room that they are in.
    pub room: String,
    /// The names of the things that they carry.
    pub holds: Vec<String>,
    /// What has befallen them, such as `poisoned`.
    pub condition: Option<String>,
    /// Their goals, most urgent first.
    pub goals: Vec<Aim>,
    /// Their current thinking; it may be empty.
    pub thinking: String,
    /// Their trust in the others, by id, from 0 to 1.
    pub trust: Vec<(String, f64)>,
}

/// A goal with its plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Aim {
    /// The goal's name.
    pub name: String,
    /// What is wanted, in words.
    pub description: String,
    /// The steps of its plan, each with whether it is done. There are none while it has no plan.
    pub steps: Vec<(String, bool)>,
}

/// A thing in a room.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prop {
    /// What the audience calls it.
    pub name: String,
    /// The id of its room.
    pub room: String,
    /// What the audience knows of it, such as `locked` or `poisoned`.
    pub state: Option<String>,
}

/// How a story ends.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ending {
    /// Its short name, as `--json` gives it.
    pub outcome: String,
    /// The closing words.
    pub text: String,
}
