//! Scenes that the build list enables and that do not exist.

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::BothRevisions;
use crate::gates::integrity::problem::Problem;
use crate::project::ProjectIndex;
use crate::unity::assets::BuildScene;
use crate::unity::kind::Kind;
use crate::unity::paths;

const BUILD_LIST: &str = "EditorBuildSettings.asset";

pub fn check(both: &BothRevisions, found: &mut Vec<Damage>) {
    let (base, head) = (both.base.index, both.head.index);
    let Some(list) = head.setting(BUILD_LIST) else {
        return;
    };
    let base_is_unreadable = base.setting(BUILD_LIST).is_some_and(|it| it.obstacle().is_some());
    for scene in enabled_scenes(head).filter(|it| !exists(head, it)) {
        let path = paths::join(&head.project.folder, &scene.path);
        let is_in_submodule = both.is_in_absent_submodule(&path);
        // A scene of a package cannot be looked for, and Unity skips an entry with no path.
        if !exists(base, scene) && !scene.path.starts_with("Assets/") || is_in_submodule {
            continue;
        }
        let is_same = |it: &BuildScene| {
            it.path == scene.path || it.guid.is_some_and(|it| Some(it) == scene.guid)
        };
        let was_gone = enabled_scenes(base).any(|it| is_same(it) && !exists(base, it));
        let is_old = was_gone || (base_is_unreadable && !exists(base, scene));
        let former = scene.guid.and_then(|it| base.with_guid(it)).filter(|_| scene.path.is_empty());
        let path = former.map_or(path, |it| base.files[it].path.to_string());
        let problem = Problem::MissingBuildScene {
            is_ignored_by_git: both.head.git_ignore.ignores(&path),
            scene: path.clone(),
        };
        let cause = scene.guid.map_or_else(|| Cause::Named(path.as_str().into()), Cause::Asset);
        let mut damage = Damage::new(problem, &list.path, if is_old { Age::Old } else { Age::New });
        damage.related.push(path.into());
        found.push(damage.at_line(scene.line).caused_by(cause));
    }
}

fn enabled_scenes(index: &ProjectIndex) -> impl Iterator<Item = &BuildScene> {
    let list =
        index.setting(BUILD_LIST).and_then(|it| it.asset()).filter(|it| it.conflict.is_none());
    list.into_iter().flat_map(|it| &it.build_scenes).filter(|it| it.enabled)
}

/// The editor finds a scene by its path or by its GUID, and corrects the other.
fn exists(index: &ProjectIndex, scene: &BuildScene) -> bool {
    let by_guid = scene.guid.and_then(|it| index.with_guid(it));
    by_guid.is_some_and(|it| index.files[it].location.kind == Kind::Scene)
        || index.find(&paths::join(&index.project.folder, &scene.path)).is_some()
}
