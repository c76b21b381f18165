//! The manor, as its audience meets it.

mod page;
