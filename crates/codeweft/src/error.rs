//! Why a call gave no answer.

use std::fmt;

/// A failed call. Its text names the cause and the next step.
#[derive(Clone, Debug)]
pub struct Error {
    cause: Cause,
    message: String,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request must change: a bad argument, an unknown or ambiguous name, a missing folder.
    Input,
    /// The request was fine, and codeweft or the machine failed.
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Input,
    Internal,
    /// A file changed between the refresh and its reading, so another try will do.
    Changed,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::Input => ErrorKind::Input,
            Cause::Internal | Cause::Changed => ErrorKind::Internal,
        }
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self { cause: Cause::Input, message: message.to_string() }
    }

    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self { cause: Cause::Internal, message: message.to_string() }
    }

    pub(crate) fn changed(message: impl fmt::Display) -> Self {
        Self { cause: Cause::Changed, message: message.to_string() }
    }

    pub(crate) fn cancelled() -> Self {
        Self::input("The call was cancelled.")
    }

    pub(crate) fn is_changed(&self) -> bool {
        self.cause == Cause::Changed
    }

    /// Drops the lines, or the end of the first, that would take it over a number of characters.
    pub(crate) fn within(mut self, characters: usize) -> Self {
        self.message = crate::text::first_lines(&self.message, characters);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Not a `From`, which would put the indexer's error into the public API.
pub(crate) fn from_index(error: codeweft_index::Error) -> Error {
    use codeweft_index::Error::{Changed, Io};
    match error {
        Changed(_) => Error::changed(error),
        _ if error.is_internal() || matches!(error, Io { .. }) => Error::internal(error),
        _ => Error::input(error),
    }
}
