//! Compares the two versions of a script, member by member.
//!
//! A member that differs in any token counts as removed and added. The removed one stays in the
//! graph, so that a test which could have run it is selected too.

use std::fmt;

use rustc_hash::FxHashSet;

use super::{ChangeReader, ChangedNode};
use crate::affected::graph::{Ability, Node};
use crate::project::{FileId, MemberId, ScriptId, Symbols};
use crate::unity::csharp::{Fingerprint, Outline, Using, UsingKind};
use crate::unity::facts::Facts;

/// Why a change counts for a whole file or assembly. Worded as the rest of a sentence about the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Widening {
    Unclear,
    Missing,
    GlobalUsing,
    AssemblyAttribute,
    Usings,
    Defines,
    Definition,
    CompilerOptions,
    GeneratedScript,
    PackageVersion,
}

impl fmt::Display for Widening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Usings => {
                return f.write_str("replaces a using, so all of its members count as changed");
            }
            Self::Defines => {
                return f.write_str("changes a #define, so all of its members count as changed");
            }
            Self::Unclear => "could not be understood as C#",
            Self::Missing => "does not exist",
            Self::GlobalUsing => "changes a global using",
            Self::AssemblyAttribute => "changes an attribute for the whole assembly",
            Self::Definition => "changes how an assembly is compiled",
            Self::CompilerOptions => "changes the compiler's options",
            Self::GeneratedScript => "generates a script",
            Self::PackageVersion => "changes a version that `versionDefines` tests",
        };
        write!(f, "{what}, so that whole assembly counts as changed")
    }
}

impl ChangeReader<'_> {
    pub(super) fn read_script(&mut self, path: &str) {
        let (merged, symbols) = (self.sources.merged, self.sources.symbols);
        for id in merged.versions(path) {
            let Some(assembly) = merged.file(id).compiled_into() else {
                continue;
            };
            self.mark_compiled(assembly, id);
            self.mark_by_assembly(Node::FileLoaded(id), id);
            if matches!(merged.file(id).facts, Facts::Unread) {
                self.mark_assembly(assembly, id, Widening::Missing);
            }
        }
        let script = |file: Option<FileId>| file.and_then(|it| symbols.script_of(it));
        let (before, now) = (script(merged.former(path)), script(merged.head.find(path)));
        match before.zip(now) {
            Some((before, now))
                if merged.comparison.is_diff
                    && symbols.scripts[before].assembly == symbols.scripts[now].assembly =>
            {
                self.compare(before, now)
            }
            _ => before.into_iter().chain(now).for_each(|it| self.mark_added_or_removed(it)),
        }
    }

    /// The `.meta` of a script holds the GUID by which assets carry it, and its execution order.
    pub(super) fn read_script_meta(&mut self, meta: FileId, versions: &[FileId]) {
        let (merged, symbols) = (self.sources.merged, self.sources.symbols);
        self.mark(Node::FileLoaded(meta), meta);
        for &id in versions {
            merged.file(id).compiled_into().into_iter().for_each(|it| self.mark_compiled(it, meta));
            self.mark(Node::FileLoaded(id), meta);
            let types = symbols.script_of(id).into_iter().flat_map(|it| &symbols.scripts[it].types);
            types
                .filter(|&&it| symbols.types[it].outside_class().is_some())
                .for_each(|&it| self.mark(Node::TypeMade(it), meta));
        }
    }

    /// A script that appears in an assembly, or leaves it.
    pub(super) fn mark_added_or_removed(&mut self, id: ScriptId) {
        let script = &self.sources.symbols.scripts[id];
        self.mark_script(id, None);
        self.mark_declarations(script.file);
        let (outline, nothing) = (&script.script.outline, &Outline::default());
        let (before, now) = if script.is_at_head { (nothing, outline) } else { (outline, nothing) };
        if let Some(why) = assembly_wide(before, now) {
            self.mark_assembly(script.assembly, script.file, why);
        }
    }

    /// Code that lists all types can tell when what a script of the game declares changes.
    fn mark_declarations(&mut self, file: FileId) {
        if !self.sources.inventory.is_test_code(file) {
            self.mark(Node::Ability(Ability::ListsTypes), file);
        }
    }

    fn mark_script(&mut self, id: ScriptId, widening: Option<Widening>) {
        let script = &self.sources.symbols.scripts[id];
        let nodes = script
            .members()
            .map(Node::Member)
            .chain(script.types.iter().map(|&it| Node::TypeNamed(it)));
        let changed =
            |node| ChangedNode { node, file: script.file, is_by_assembly: false, widening };
        self.changes.nodes.extend(nodes.chain([Node::FileLoaded(script.file)]).map(changed));
    }

    fn compare(&mut self, before: ScriptId, now: ScriptId) {
        let symbols = self.sources.symbols;
        let (old, new) =
            (&symbols.scripts[before].script.outline, &symbols.scripts[now].script.outline);
        if old.fingerprint == new.fingerprint {
            return;
        }
        let (file, assembly) = (symbols.scripts[now].file, symbols.scripts[now].assembly);
        if let Some(why) = assembly_wide(old, new) {
            self.mark_assembly(assembly, file, why);
        }
        if declarations(symbols, before) != declarations(symbols, now) {
            self.mark_declarations(file);
        }
        let (removed, added) =
            (only_in(&old.usings, &new.usings), only_in(&new.usings, &old.usings));
        let is_plain = |using: &&Using| using.kind == UsingKind::Namespace;
        let whole_file = if old.context != new.context {
            Some(Widening::Defines)
        } else {
            let are_replaced = removed.iter().any(is_plain) && added.iter().any(is_plain);
            let has_static = removed.iter().chain(&added).any(|it| it.kind == UsingKind::Static);
            (are_replaced || has_static).then_some(Widening::Usings)
        };
        if whole_file.is_some() {
            return [before, now].into_iter().for_each(|it| self.mark_script(it, whole_file));
        }
        let usings: Vec<_> = removed
            .iter()
            .map(|&it| (before, it))
            .chain(added.iter().map(|&it| (now, it)))
            .collect();
        let nodes = [
            differing(symbols, now, before),
            differing(symbols, before, now),
            rebound(symbols, now, &usings),
        ];
        nodes.concat().into_iter().for_each(|node| self.mark(node, file));
    }
}

/// What reflection shows of a script without running it: its types' headers, and its members' names and attributes.
fn declarations(symbols: &Symbols, id: ScriptId) -> Vec<(usize, Fingerprint)> {
    let script = &symbols.scripts[id];
    let headers =
        script.types.iter().zip(&script.script.outline.types).map(|(&id, it)| (id, it.fingerprint));
    let members = script.members().map(|it| &symbols.members[it]).flat_map(|member| {
        let attributes = member.declaration.attributes.iter().map(|it| it.fingerprint);
        attributes.chain([0]).map(|fingerprint| (member.name, fingerprint))
    });
    headers.chain(members).collect()
}

fn only_in<'o>(these: &'o [Using], those: &[Using]) -> Vec<&'o Using> {
    let known: FxHashSet<Fingerprint> = those.iter().map(|it| it.fingerprint).collect();
    these.iter().filter(|it| !known.contains(&it.fingerprint)).collect()
}

/// Why the step from `old` to `new` can affect code in other files that names nothing of this one.
fn assembly_wide(old: &Outline, new: &Outline) -> Option<Widening> {
    let has = |outline: &Outline, fingerprint| {
        outline.assembly_attributes.iter().any(|it| it.fingerprint == fingerprint)
    };
    // To let one more assembly see internals changes nothing that compiled before.
    let mut added = new.assembly_attributes.iter().filter(|it| it.name != "InternalsVisibleTo");
    if old.unclear || new.unclear {
        Some(Widening::Unclear)
    } else if [only_in(&old.usings, &new.usings), only_in(&new.usings, &old.usings)]
        .concat()
        .iter()
        .any(|it| it.is_global)
    {
        Some(Widening::GlobalUsing)
    } else if added.any(|it| !has(old, it.fingerprint))
        || old.assembly_attributes.iter().any(|it| !has(new, it.fingerprint))
    {
        Some(Widening::AssemblyAttribute)
    } else {
        None
    }
}

/// The types and members of `this` that `other` does not have in the same form.
fn differing(symbols: &Symbols, this: ScriptId, other: ScriptId) -> Vec<Node> {
    let headers = |id: ScriptId| {
        let script = &symbols.scripts[id];
        script.types.iter().zip(&script.script.outline.types).map(|(&id, it)| (id, it.fingerprint))
    };
    let form =
        |id: MemberId| (symbols.members[id].owner, symbols.members[id].declaration.fingerprint);
    let forms = |id: ScriptId| symbols.scripts[id].members().map(form).collect::<FxHashSet<_>>();
    let (other_headers, other_forms, own_forms) =
        (headers(other).collect::<FxHashSet<_>>(), forms(other), forms(this));
    let types = headers(this).filter(|it| !other_headers.contains(it)).map(|(id, _)| id);
    let members = symbols.scripts[this].members().filter(|&it| !other_forms.contains(&form(it)));

    // Fields are initialized, laid out and serialized in the order in which they stand.
    let kept_fields = |id: ScriptId| {
        let stores = |&it: &MemberId| {
            symbols.members[it].declaration.stores_value(symbols.members[it].source)
        };
        let fields = symbols.scripts[id].members().filter(stores).map(form);
        fields.filter(|it| own_forms.contains(it) && other_forms.contains(it))
    };
    let reordered = kept_fields(this)
        .zip(kept_fields(other))
        .filter(|(a, b)| a != b)
        .map(|((owner, _), _)| owner);
    members.map(Node::Member).chain(types.chain(reordered).map(Node::TypeNamed)).collect()
}

/// The types and members of `now` in which an added or removed using may give a word another meaning.
fn rebound(symbols: &Symbols, now: ScriptId, usings: &[(ScriptId, &Using)]) -> Vec<Node> {
    let script = &symbols.scripts[now];
    let may_change = |at: usize| {
        usings.iter().any(|&(of, using)| match &using.kind {
            UsingKind::Alias(alias) => script.script.source.word(at) == Some(alias),
            // Any namespace, also one of .NET, may bring an extension method that fits better.
            _ => script.name_at(at).is_some_and(|it| {
                !symbols.names[it].extensions.is_empty() || symbols.imports_type(of, using, it)
            }),
        })
    };
    let members =
        script.members().filter(|&it| symbols.members[it].declaration.span.clone().any(may_change));
    let types = script
        .types
        .iter()
        .zip(&script.script.outline.types)
        .filter(|(_, it)| it.header.clone().any(may_change));
    members.map(Node::Member).chain(types.map(|(&id, _)| Node::TypeNamed(id))).collect()
}
