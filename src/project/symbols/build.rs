//! Collects the types and members of every script, and links each type to its bases.

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lookup::{Container, Imports};
use super::{MemberSymbol, Name, NameId, ScriptSymbols, Symbols, TypeId, TypeSymbol};
use crate::project::{FileId, Merged};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Modifier, Script, Type, TypeKind};

/// Base types further up than this are not followed when a name is looked up.
const MAX_ANCESTORS: usize = 256;

impl<'a> Symbols<'a> {
    pub fn new(merged: &'a Merged) -> Self {
        let scripts = || merged.files().filter_map(|(_, file)| file.script());
        let members: usize = scripts().map(|it| it.outline.members.len()).sum();
        let mut symbols = Self {
            assemblies: &merged.assemblies,
            scripts: Vec::new(),
            types: Vec::new(),
            members: Vec::with_capacity(members),
            names: Vec::with_capacity(members),
            name_ids: FxHashMap::with_capacity_and_hasher(members, FxBuildHasher),
            contents: FxHashMap::default(),
            by_qualifier: FxHashMap::default(),
            namespaces: FxHashMap::default(),
            members_within: FxHashMap::with_capacity_and_hasher(members, FxBuildHasher),
        };
        for (id, file) in merged.files() {
            if let Some((assembly, script)) = file.compiled_into().zip(file.script()) {
                symbols.add_script(id, assembly, merged.is_at_head(id), script);
            }
        }
        let name_ids = &symbols.name_ids;
        symbols.scripts.par_iter_mut().with_min_len(64).for_each(|it| {
            let name = |word| name_ids.get(word).map(|&id| id as u32);
            it.words = it.script.source.words().map(name).collect();
        });
        symbols.read_scopes();
        // A base type may be nested in a base of the outer type, which only the first round finds.
        symbols.link_bases();
        symbols.link_bases();
        for id in 0..symbols.types.len() {
            for ancestor in symbols.types[id].ancestors.clone() {
                symbols.types[ancestor].subtypes.push(id);
            }
        }
        symbols
    }

    fn add_script(
        &mut self,
        file: FileId,
        assembly: AssemblyId,
        is_at_head: bool,
        script: &'a Script,
    ) {
        let (id, source) = (self.scripts.len(), &script.source);
        let mut types: Vec<TypeId> = Vec::new();
        for declared in &script.outline.types {
            let added = self.add_type(assembly, declared.parent.map(|it| types[it]), declared);
            self.types[added].parts.push((id, declared));
            types.push(added);
        }
        let first_member = self.members.len();
        for declaration in &script.outline.members {
            let (member, owner) = (self.members.len(), types[declaration.owner]);
            let name = self.add_name(declaration.name(source));
            let visible = [Modifier::Public, Modifier::Protected, Modifier::Internal];
            let is_private = !declaration.modifiers.has_any(&visible)
                && !declaration.implements_explicitly(source)
                && script.outline.types[declaration.owner].kind != TypeKind::Interface;
            let named = &mut self.names[name];
            named.members.push(member);
            named.has_private_member |= is_private && !declaration.is_static();
            named.may_make_type_argument |= declaration.may_make_type_argument(source);
            named.has_instance_member |= !is_private && !declaration.is_static();
            named.has_static_member |= declaration.is_static();
            named.extensions.extend(declaration.is_extension(source).then_some(member));
            self.types[owner].members.push(member);
            self.members_within
                .entry((self.types[owner].outermost, name))
                .or_default()
                .push(member);
            self.members.push(MemberSymbol {
                script: id,
                owner,
                name,
                declaration,
                source,
                is_private,
            });
        }
        self.scripts.push(ScriptSymbols {
            file,
            assembly,
            is_at_head,
            script,
            types,
            first_member,
            words: Vec::new(),
            imports: Imports::default(),
        });
    }

    fn add_name(&mut self, text: &'a str) -> NameId {
        *self.name_ids.entry(text).or_insert_with(|| {
            self.names.push(Name { text, ..Name::default() });
            self.names.len() - 1
        })
    }

    /// The type that `declared` is a part of, which is added if this is its first part.
    fn add_type(
        &mut self,
        assembly: AssemblyId,
        outer: Option<TypeId>,
        declared: &'a Type,
    ) -> TypeId {
        let name = self.add_name(&declared.name);
        let next_namespace = Container::Namespace(self.namespaces.len());
        let namespace = *self.namespaces.entry(&declared.namespace).or_insert(next_namespace);
        let container = outer.map_or(namespace, Container::Type);
        let siblings = self.contents.entry((container, name)).or_default();
        let is_same = |&&it: &&TypeId| {
            self.types[it].assembly == assembly && self.types[it].first().arity == declared.arity
        };
        if let Some(&known) = siblings.iter().find(is_same) {
            return known;
        }
        let id = self.types.len();
        siblings.push(id);
        self.names[name].types.push(id);
        if outer.is_none() {
            let qualifier = declared.namespace.rsplit('.').next().unwrap_or_default();
            self.by_qualifier.entry((qualifier, name)).or_default().push(id);
        }
        self.types.push(TypeSymbol {
            assembly,
            name,
            outer,
            outermost: outer.map_or(id, |it| self.types[it].outermost),
            parts: Vec::new(),
            members: Vec::new(),
            bases: Vec::new(),
            ancestors: Vec::new(),
            outside_bases: Vec::new(),
            subtypes: Vec::new(),
            namespaces: Vec::new(),
        });
        // `[Saved]` means `SavedAttribute`, so that word has to count as a name too.
        declared.name.strip_suffix("Attribute").map(|short| self.add_name(short));
        id
    }

    fn link_bases(&mut self) {
        let direct: Vec<_> =
            (0..self.types.len()).into_par_iter().map(|id| self.direct_bases(id)).collect();
        for (id, symbol) in self.types.iter_mut().enumerate() {
            let (mut lineage, mut next) = (vec![id], 0);
            while next < lineage.len() && lineage.len() <= MAX_ANCESTORS {
                for &base in &direct[lineage[next]].0 {
                    lineage.extend((!lineage.contains(&base)).then_some(base));
                }
                next += 1;
            }
            symbol.outside_bases = lineage.iter().flat_map(|&it| &direct[it].1).copied().collect();
            symbol.bases.clone_from(&direct[id].0);
            lineage.remove(0);
            symbol.ancestors = lineage;
        }
    }

    /// The bases of a type that the project declares, and the names of the others.
    fn direct_bases(&self, id: TypeId) -> (Vec<TypeId>, Vec<&'a str>) {
        let (mut declared, mut outside) = (Vec::new(), Vec::new());
        for &(script, part) in &self.types[id].parts {
            for base in part.bases.iter().filter(|_| part.kind != TypeKind::Enum) {
                let found = self.base_type(script, id, base.at);
                outside.extend(found.is_empty().then_some(base.name.as_str()));
                declared.extend(found);
            }
        }
        let mut seen = FxHashSet::default();
        declared.retain(|&it| seen.insert(it));
        (declared, outside)
    }
}
