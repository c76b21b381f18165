//! `--serve`: the server by itself, and the page in a browser.

mod server;
mod sketch;
mod watching;
