//! A front end.

use crate::builder::Builder;

pub(crate) fn lower(_builder: &mut Builder<'_>) {}
