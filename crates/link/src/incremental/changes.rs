//! What has changed since an earlier result, and which of its links still hold.

use std::hash::Hash;

use codeweft_facts::{Def, EdgeKind, FileLinks, Id, Language, StrId, SymbolId, name_key};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::Difference;
use super::recorder::{cut, table_key};
use super::setting::Setting;
use super::{Earlier, Memory, Needs};
use crate::tree::Tree;
use crate::{edges, paths};

/// What became of one of the earlier files.
#[derive(Default)]
struct Fate {
    /// Its position now; none if it is gone.
    file: Option<u32>,
    /// Whether it must be linked again, whatever it needs.
    is_due: bool,
    /// Whether all who read it must be.
    is_total: bool,
    /// The cut keys of its changed names.
    keys: Vec<u32>,
    /// If it was edited, what each of its symbols is now.
    symbols: Option<Vec<Option<SymbolId>>>,
}

pub(super) struct Changes<'a> {
    tree: &'a Tree<'a>,
    fates: Vec<Fate>,
    /// The cut keys that affect whoever looked them up, wherever that was.
    keys: FxHashSet<u32>,
}

impl<'a> Changes<'a> {
    pub(super) fn since(
        earlier: &Earlier<'_>,
        tree: &'a Tree<'a>,
        settings: &[Setting],
        memory: &Memory,
    ) -> Self {
        let fate = |path: &&str| {
            let file = tree.file_at(path);
            Fate { file, is_total: file.is_none(), ..Fate::default() }
        };
        let mut changes = Self {
            tree,
            fates: earlier.paths.iter().map(fate).collect(),
            keys: FxHashSet::default(),
        };
        changes.note_edits(earlier);
        changes.note_paths(earlier);
        changes.note_settings(earlier, settings);
        let namespaces = unshared(&earlier.linked.memory.namespaces, &memory.namespaces);
        changes.keys.extend(namespaces.iter().map(|&(_, key)| cut(table_key(key))));
        changes.follow_includes(earlier);
        changes
    }

    fn note_edits(&mut self, earlier: &Earlier<'_>) {
        let tree = self.tree;
        let added = (0..tree.project_files()).map(|file| tree.path(file));
        let added = added.filter(|path| earlier.paths.binary_search(path).is_err());
        let all: Vec<_> =
            earlier.edited.iter().copied().chain(added.map(|path| (path, None))).collect();
        let differences = all.into_par_iter().filter_map(|(path, old)| {
            Some((
                earlier.paths.binary_search(&path),
                Difference::between(old, tree.facts(tree.file_at(path)?)),
            ))
        });
        for (position, Difference { keys, is_total, symbols }) in differences.collect::<Vec<_>>() {
            self.keys.extend(keys.iter().map(|&key| cut(table_key(key))));
            if let Ok(position) = position {
                let (file, keys) = (self.fates[position].file, keys.into_iter().map(cut).collect());
                self.fates[position] =
                    Fate { file, is_due: true, is_total, keys, symbols: Some(symbols) };
            }
        }
    }

    /// A file or folder that comes or goes may be a module that is looked up by its name.
    fn note_paths(&mut self, earlier: &Earlier<'_>) {
        let now: Vec<&str> =
            (0..self.tree.project_files()).map(|file| self.tree.path(file)).collect();
        if now == earlier.paths {
            return;
        }
        let files = unshared(&earlier.paths, &now).into_iter().map(|path| {
            match paths::without_extension(path) {
                stem if matches!(paths::file_name(stem), "__init__" | "mod") => paths::folder(stem),
                stem => stem,
            }
        });
        let [before, after] = [&earlier.paths[..], &now]
            .map(|all| all.iter().flat_map(|path| paths::folders_above(path)).collect::<Vec<_>>());
        let names = files.chain(unshared(&before, &after)).map(paths::file_name);
        self.keys.extend(names.map(|name| cut(name_key(name))));
        // It may also have been looked for by its path.
        for path in now.iter().filter(|path| earlier.paths.binary_search(path).is_err()) {
            self.keys.insert(cut(table_key(name_key(path))));
        }
    }

    fn note_settings(&mut self, earlier: &Earlier<'_>, settings: &[Setting]) {
        let mut is_new = vec![true; settings.len()];
        for (fate, Needs { setting: old, .. }) in self.fates.iter_mut().zip(&earlier.linked.needs) {
            let gone = Setting::default();
            let new = fate.file.map_or(&gone, |file| &settings[file as usize]);
            fate.file.into_iter().for_each(|file| is_new[file as usize] = false);
            if new == old {
                continue;
            }
            fate.is_due = true;
            fate.is_total |= new.has_moved_from(old);
            let changed = unshared(&old.attachments, &new.attachments);
            // Of extensions that only changed places, the first now wins.
            let is_reordered = changed.is_empty() && old.attachments != new.attachments;
            let changed = if is_reordered { &new.attachments } else { &changed };
            self.keys.extend(changed.iter().map(|&(_, key)| cut(key)));
        }
        let added = settings.iter().zip(is_new).filter(|&(_, is_new)| is_new);
        self.keys
            .extend(added.flat_map(|(setting, _)| &setting.attachments).map(|&(_, key)| cut(key)));
    }

    /// A file sees what its includes include, without reading them all.
    fn follow_includes(&mut self, earlier: &Earlier<'_>) {
        let mut pending: Vec<usize> =
            (0..self.fates.len()).filter(|&it| self.fates[it].is_total).collect();
        if pending.is_empty() {
            return;
        }
        let mut includers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (position, (fate, links)) in self.fates.iter().zip(&earlier.linked.files).enumerate() {
            if fate.file.is_some_and(|file| {
                matches!(self.tree.facts(file).language, Language::C | Language::Cpp)
            }) {
                for edge in links.edges.iter().filter(|edge| edge.kind == EdgeKind::Import) {
                    includers.entry(edge.target.file as usize).or_default().push(position);
                }
            }
        }
        while let Some(included) = pending.pop() {
            for includer in includers.remove(&included).unwrap_or_default() {
                self.fates[includer].is_due = true;
                pending.push(includer);
            }
        }
    }

    /// An earlier file's position, links and needs as they are now, unless it must be linked again.
    pub(super) fn carry_over(
        &self,
        position: usize,
        mut links: FileLinks,
        mut needs: Needs,
    ) -> Option<(u32, FileLinks, Needs)> {
        let own = self.fates.get(position).filter(|fate| !fate.is_due)?;
        let is_needed = |key: &u32| needs.keys.binary_search(key).is_ok();
        if needs.keys.iter().any(|key| self.keys.contains(key)) {
            return None;
        }
        for file in &mut needs.files {
            let fate = self.fates.get(*file as usize)?;
            *file = fate.file.filter(|_| !fate.is_total && !fate.keys.iter().any(is_needed))?;
        }
        for container in links.placements.iter_mut().filter_map(|it| it.container.as_mut()) {
            *container = self.now(*container)?;
        }
        for edge in &mut links.edges {
            (edge.source, edge.target) = (self.now(edge.source)?, self.now(edge.target)?);
            if edge.name == StrId::EMPTY {
                edge.line = self.tree.symbol(edge.source).name_line;
            }
        }
        edges::order_relations(&mut links.edges);
        Some((own.file?, links, needs))
    }

    fn now(&self, old: Def) -> Option<Def> {
        let fate = self.fates.get(old.file as usize)?;
        let symbol = match &fate.symbols {
            Some(symbols) => (*symbols.get(old.symbol.index())?)?,
            None => old.symbol,
        };
        Some(Def { file: fate.file?, symbol })
    }
}

/// The items that only one of two lists has.
fn unshared<T: Copy + Eq + Hash>(first: &[T], second: &[T]) -> Vec<T> {
    let [first, second] =
        [first, second].map(|items| items.iter().copied().collect::<FxHashSet<T>>());
    first.symmetric_difference(&second).copied().collect()
}
