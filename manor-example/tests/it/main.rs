//! The manor, as its audience meets it.

mod binary;
mod models;
mod page;
mod puppet;
mod rules;
mod stories;
mod telling;
mod world_file;
