//! The objects that code makes without spelling their type.
//!
//! `Sword sword = new();` shows it. In `Equip(new())` or `sword = new()` only a compiler could tell.
//! There it is taken to be any type that the member itself names, or that stands in the signature
//! of something that the member names, such as `Equip` or `sword`.
//!
//! The same goes for `GetOrCreate(ref sword)`, a generic method that can make an object of a type
//! argument which the compiler infers.

use super::{Piece, Reader};
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{NameId, TypeId};
use crate::unity::csharp::{Source, Span};

impl Reader<'_> {
    /// Records that `types` stand in the signature of something called `name` in the type `owner`.
    pub(super) fn add_signature(&mut self, name: NameId, owner: TypeId, types: &[TypeId]) {
        let (from, condition) = (Node::NameNearNew(name), Node::TypeNamed(owner));
        for &it in types {
            self.edges.add_if(from, condition, Node::TypeMade(it), EdgeKind::Code);
        }
    }

    /// `own_types` are those that the member names.
    pub(super) fn read_untyped_news(&mut self, piece: &Piece, code: Span, own_types: &[TypeId]) {
        let (symbols, script, source) = (self.symbols, self.script, self.source);
        let is_untyped_new =
            |&at: &usize| source.punct(at + 1) == b'(' && source.word(at) == Some("new");
        let mut has_unknown_type = code.clone().any(|at| self.makes_inferred_type(at));
        for at in code.clone().filter(is_untyped_new) {
            match declared_type(source, at) {
                Some(type_at) => {
                    let made = symbols.types_at(self.id, piece.around, type_at);
                    made.into_iter().for_each(|it| self.add(piece.from, Node::TypeMade(it)));
                }
                None => has_unknown_type = true,
            }
        }
        if has_unknown_type {
            own_types.iter().for_each(|&it| self.add(piece.from, Node::TypeMade(it)));
            // Constructors and indexers take arguments without their names being spelt.
            let lineage = piece.around.into_iter().flat_map(|it| symbols.lineage(it));
            let constructors =
                lineage.chain(own_types.iter().copied()).map(|it| symbols.types[it].name);
            let indexers = symbols.name_id("this");
            let names =
                code.filter_map(|at| script.name_at(at)).chain(constructors).chain(indexers);
            names.for_each(|name| self.add(piece.from, Node::NameNearNew(name)));
        }
    }

    /// `(Save)formatter.Deserialize(stream)` and `FromJsonOverwrite(text, this)` make or fill in an
    /// object by reflection, and are given no type. It is one that the member names, or its own.
    pub(super) fn read_untyped_reflection(
        &mut self,
        piece: &Piece,
        body: Span,
        own_types: &[TypeId],
    ) {
        let source = self.source;
        let is_untyped_call = |&at: &usize| {
            source.punct(at + 1) == b'('
                && source.word_index(at).and_then(|it| self.meanings[it].ability)
                    == Some(Ability::CreatesObjects)
        };
        let calls: Vec<usize> = body.filter(is_untyped_call).collect();
        if calls.is_empty() {
            return;
        }
        let passes_this =
            |&at: &usize| (at..source.close(at + 1)).any(|it| source.word(it) == Some("this"));
        let own = piece.around.filter(|_| calls.iter().any(passes_this));
        for &it in own_types.iter().chain(&own) {
            self.edges.add(piece.from, Node::TypeReflected(it), self.kind_for_reflected(it));
        }
    }

    /// Whether the word at `at` calls such a generic method, and gives no type arguments.
    fn makes_inferred_type(&self, at: usize) -> bool {
        let is_declared = |name: NameId| self.symbols.names[name].may_make_type_argument;
        self.source.punct(at + 1) == b'('
            && (self.script.name_at(at).is_some_and(is_declared)
                || self.source.word(at) == Some("EnsureInitialized"))
    }
}

/// Where `Sword` stands, if the `new` at `at` is that of `Sword sword = new();`.
fn declared_type(source: &Source, at: usize) -> Option<usize> {
    let (equals, variable, type_end) = (at.checked_sub(1)?, at.checked_sub(2)?, at.checked_sub(3)?);
    let is_nullable = source.punct(type_end) == b'?';
    let type_at = source.before_type_arguments(type_end.wrapping_sub(usize::from(is_nullable)));
    let is_declaration = source.punct(equals) == b'='
        && source.word(variable).is_some()
        && source.word(type_at).is_some_and(|it| !["else", "return", "do"].contains(&it));
    is_declaration.then_some(type_at)
}
