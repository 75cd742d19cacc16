//! Which folder a question is about.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::options::path_variable;

/// What marks the top of a working tree.
pub(crate) const REPOSITORY_MARKERS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// The real path of the root: `explicit`, else `CODEWEFT_ROOT`, else the enclosing working tree,
/// else the current folder. A home folder or a drive's root is never implied.
pub fn resolve_root(explicit: Option<&Path>) -> Result<PathBuf, Error> {
    let allowed = path_variable("CODEWEFT_ALLOWED_ROOT");
    match explicit.map(Path::to_owned).or_else(|| path_variable("CODEWEFT_ROOT")) {
        Some(root) => checked_root(&root, allowed.as_deref()),
        None => implied_root(Path::new("."), env::home_dir().as_deref(), allowed.as_deref()),
    }
}

/// The real path of `root`, if it is a folder inside `allowed`.
pub(crate) fn checked_root(root: &Path, allowed: Option<&Path>) -> Result<PathBuf, Error> {
    let bad = |cause: String| Error::BadRoot { path: root.to_owned(), cause };
    let real = root.canonicalize().map_err(|error| bad(error.to_string()))?;
    check_allowed(&real, allowed)?;
    if real.is_dir() { Ok(real) } else { Err(bad("it is not a folder".into())) }
}

/// Refuses a real path outside `allowed`. An allowed folder that does not exist allows nothing.
pub(crate) fn check_allowed(real: &Path, allowed: Option<&Path>) -> Result<(), Error> {
    match allowed {
        Some(allowed) if !allowed.canonicalize().is_ok_and(|it| real.starts_with(it)) => {
            Err(Error::NotAllowed { path: real.to_owned(), allowed: allowed.to_owned() })
        }
        _ => Ok(()),
    }
}

fn implied_root(
    from: &Path,
    home: Option<&Path>,
    allowed: Option<&Path>,
) -> Result<PathBuf, Error> {
    let from = checked_root(from, allowed)?;
    let home = home.and_then(|home| home.canonicalize().ok());
    let is_broad = |folder: &Path| folder.parent().is_none() || home.as_deref() == Some(folder);
    let is_top = |folder: &&Path| REPOSITORY_MARKERS.iter().any(|it| folder.join(it).exists());
    if is_broad(&from) {
        return Err(Error::BroadRoot(from));
    }
    // A home folder under version control does not make one project of all that it holds.
    let in_reach = |folder: &&Path| !is_broad(folder) && check_allowed(folder, allowed).is_ok();
    Ok(from.ancestors().take_while(in_reach).find(is_top).unwrap_or(&from).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_implied_root_is_the_nearest_working_tree_and_never_a_home() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        for folder in [".git", "plain/src", "app/.git", "app/src/deep", "app/nested/src"] {
            std::fs::create_dir_all(home.join(folder)).unwrap();
        }
        std::fs::write(home.join("app/nested/.git"), "gitdir: elsewhere").unwrap();
        let from = |folder: &str, allowed| implied_root(&home.join(folder), Some(&home), allowed);
        assert_eq!(from("app/src/deep", None).unwrap(), home.join("app"));
        assert_eq!(from("app/nested/src", None).unwrap(), home.join("app/nested"));
        assert_eq!(from("plain/src", None).unwrap(), home.join("plain/src"));
        assert!(matches!(from("", None), Err(Error::BroadRoot(_))));
        assert!(matches!(from("/", None), Err(Error::BroadRoot(_))));
        let allowed = home.join("app/src");
        assert_eq!(from("app/src", Some(&allowed)).unwrap(), allowed);
    }
}
