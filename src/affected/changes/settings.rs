//! Changes to settings and plugins that concern less than every test.
//!
//! A setting makes everything run, unless it is known that the editor behaves the same whatever it
//! says. `unity::settings` has that knowledge, and this file applies it.

use super::{ChangeReader, Widening};
use crate::affected::edges::scenes_of;
use crate::affected::graph::Node;
use crate::project::FileId;
use crate::unity::kind::{self, Kind};
use crate::unity::paths;
use crate::unity::settings::{self, Effect};

impl ChangeReader<'_> {
    /// Returns whether the change to `path` is understood, and so is no reason to run everything.
    pub(super) fn read_setting(&mut self, path: &str, file: FileId) -> bool {
        let merged = self.sources.merged;
        let described = path.strip_suffix(".meta").unwrap_or(path);
        let Some(inner) = paths::below(path, &merged.head.project.folder)
            .or(Some(path).filter(|_| merged.file(file).location.imported))
        else {
            return false;
        };
        if merged.file(file).location.imported && kind::is_only_for_players(described) {
            return true;
        }
        let texts = merged.comparison.change(path).and_then(|it| it.texts.as_ref());
        let texts = texts.map(|[before, now]| (before.as_str(), now.as_str()));
        match settings::effect(inner, texts, &merged.head.project.packages) {
            Effect::None => {}
            Effect::Compile => self.changes.needs_compile = true,
            Effect::Players => {
                self.changes.reaches_game = true;
                self.mark_readers(file, settings::reads_player_settings);
            }
            Effect::SceneList => {
                self.changes.reaches_game = true;
                self.mark_readers(file, settings::reads_scene_list);
                self.mark_listed_scenes(path, file);
            }
            Effect::Unknown => return self.read_response_file(described, file),
        }
        true
    }

    /// Marks the members that spell a word which `reads` accepts, given the word before its dot.
    fn mark_readers(&mut self, file: FileId, reads: fn(Option<&str>, &str) -> bool) {
        for (id, member) in self.sources.symbols.members.iter().enumerate() {
            let source = member.source;
            if member
                .declaration
                .span
                .clone()
                .any(|at| source.word(at).is_some_and(|word| reads(source.qualifier(at), word)))
            {
                self.mark(Node::Member(id), file);
            }
        }
    }

    /// Only a scene in the list can be loaded by its name, and its place there is its index.
    fn mark_listed_scenes(&mut self, path: &str, file: FileId) {
        let merged = self.sources.merged;
        self.mark(self.dependencies.build_scenes, file);
        let lists = merged.versions(path).filter_map(|it| merged.file(it).asset());
        let scenes = lists
            .flat_map(|it| scenes_of(merged, it))
            .filter(|&it| merged.file(it).location.kind == Kind::Scene);
        scenes.for_each(|it| self.mark(Node::FileRead(it), file));
    }

    /// A `csc.rsp` beside an asmdef applies to that assembly alone.
    fn read_response_file(&mut self, path: &str, file: FileId) -> bool {
        let merged = self.sources.merged;
        let folder = paths::parent(path);
        let is_asmdef_beside = |id: &FileId| {
            merged.file(*id).path.ends_with(".asmdef")
                && paths::parent(&merged.file(*id).path) == folder
        };
        let is_root = folder == paths::join(&merged.head.project.folder, "Assets");
        if !path.ends_with(".rsp") || is_root || !merged.file(file).location.imported {
            return false;
        }
        let assemblies: Vec<_> = merged
            .below(folder)
            .filter(is_asmdef_beside)
            .filter_map(|it| merged.file(it).assembly)
            .collect();
        assemblies.iter().for_each(|&it| self.mark_assembly(it, file, Widening::CompilerOptions));
        !assemblies.is_empty() && assemblies.iter().all(|&it| self.post_processors[it].is_none())
    }
}
