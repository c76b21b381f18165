//! A country-house story, played on Planwright's public API.
//!
//! ```
//! use manor_example::{Options, Play};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), manor_example::PlayError> {
//! let mut play = Play::open(Options { seed: 7, ..Options::default() }).await?;
//! while let Some(frame) = play.step().await? {
//!     frame.lines.iter().for_each(|line| println!("{}", line.text));
//! }
//! println!("{:?}", play.finish().await?.outcome);
//! # Ok(())
//! # }
//! ```
//!
//! | module | its job |
//! | --- | --- |
//! | `world` | reads and checks a world file |
//! | `house` | the rules, and what each character gets to know. It does not use the engine. |
//! | `cast` | the characters as agents: capabilities, goals, reflection and observations |
//! | `play` | the loop between the engine and the house |
//! | [`frame`], [`serve`] | the story as the audience sees it, and its page |

mod cast;
pub mod frame;
mod house;
mod options;
mod play;
pub mod serve;
mod world;

pub use options::{Casting, Mode, Options};
pub use play::{Crowd, Part, Play, PlayError, Summary};
pub use world::{Outcome, World};
