//! What a `new()` without a type makes. C# takes the type from where the value goes.
//!
//! `Sword sword = new();` shows it. In `Equip(new())` or `sword = new()` only a compiler could tell.
//! There it is taken to be any type that the member itself names, or that stands in the signature
//! of something that the member names, such as `Equip` or `sword`.

use super::{Piece, Reader};
use crate::affected::graph::{EdgeKind, Node};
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
        let mut has_unknown_type = false;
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
            // `this(...)`, `base(...)` and `new(...)` call a constructor without spelling its name.
            let lineage = piece.around.into_iter().flat_map(|it| symbols.lineage(it));
            let constructors =
                lineage.chain(own_types.iter().copied()).map(|it| symbols.types[it].name);
            let names = code.filter_map(|at| script.name_at(at)).chain(constructors);
            names.for_each(|name| self.add(piece.from, Node::NameNearNew(name)));
        }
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
