//! Runs the built program on small trees, as its users do.

mod addresses;
mod budget;
mod command_line;
mod grep;
mod library;
mod project;
mod read;
mod server;
mod trace;
mod uses;
