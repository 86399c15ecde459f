//! What one word or string of code leads to. Start at [`Reader::read_tokens`].

use super::{Literal, Piece, Reader, abilities};
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{MemberId, NameId, ScriptId, Symbols, TypeId};
use crate::unity::csharp::{MemberKind, Source, conventions};

/// What a word means wherever it stands in the script. It is worked out once for each distinct word.
#[derive(Clone, Copy)]
pub struct Meaning {
    role: Role,
    is_alias: bool,
    pub ability: Option<Ability>,
    /// The members that the compiler calls for it, as it calls `GetEnumerator` for `foreach`.
    implied: &'static [&'static str],
}

/// The words whose effect depends on the tokens after them.
#[derive(Clone, Copy)]
enum Role {
    New,
    Typeof,
    Nameof,
    /// A method of Unity that can be given a type's name, as in `GetComponent("Sword")`.
    TakesTypeName,
    IsPlaying,
    Other,
}

impl Meaning {
    pub fn of<'a>(symbols: &Symbols<'a>, script: ScriptId, word: &'a str) -> Self {
        let role = match word {
            "new" => Role::New,
            "typeof" => Role::Typeof,
            "nameof" => Role::Nameof,
            "GetComponent" | "AddComponent" | "CreateInstance" => Role::TakesTypeName,
            "isPlaying" => Role::IsPlaying,
            _ => Role::Other,
        };
        Self {
            role,
            is_alias: !std::ptr::eq(symbols.unaliased(script, word), word),
            ability: abilities::ability_of(word),
            implied: conventions::implied_by(word),
        }
    }
}

/// What the tokens so far say about the types that follow.
#[derive(Default)]
struct TypeContext {
    /// Where the type stands that a `new` makes.
    made_at: Option<usize>,
    /// Up to here, types are in `typeof(...)` or are type arguments.
    reflected_until: usize,
    /// Up to here, types are the type arguments of `GetComponent` or a method like it.
    searched_until: usize,
}

impl Reader<'_> {
    /// Adds the edges for the tokens at `positions`, and returns the types that they name.
    pub(super) fn read_tokens(
        &mut self,
        piece: &Piece,
        positions: impl Iterator<Item = usize>,
    ) -> Vec<TypeId> {
        let source = self.source;
        let (mut context, mut types) = (TypeContext::default(), Vec::new());
        for at in positions {
            if let Some(index) = source.word_index(at) {
                if Some(at) != piece.name_at {
                    types.extend(self.read_word(piece, at, self.meanings[index], &mut context));
                }
            } else if let Some(text) = source.string(at) {
                self.read_string(piece, text);
                self.strings.extend(Literal::new(self.id, piece.from, text));
            } else if source.punct(at) == b')' && source.punct(at + 1) == b'=' {
                // `(a, b) = pair`.
                self.add_implied(piece, &["Deconstruct"]);
            } else if source.punct(at) == b'=' && source.punct(at + 1) == b'{' {
                // `Items = { a, b }` in an object initializer.
                self.add_implied(piece, &["Add"]);
            }
        }
        types
    }

    /// Returns the types that the word at `at` can mean.
    fn read_word(
        &mut self,
        piece: &Piece,
        at: usize,
        meaning: Meaning,
        context: &mut TypeContext,
    ) -> Vec<TypeId> {
        // 1. What it makes the compiler or Unity do.
        self.read_role(piece, at, meaning.role, context);
        self.add_implied(piece, meaning.implied);
        meaning.ability.into_iter().for_each(|it| self.add_ability(piece, it));

        // 2. The word as a type.
        let name = self.script.name_at(at);
        let types = self.types_meant(piece, at, name, meaning.is_alias);
        if !types.is_empty() {
            self.add_types(piece, at, &types, meaning.is_alias, context);
        }
        if self.source.punct(at + 1) == b'<' {
            self.open_type_arguments(at, !types.is_empty(), context);
        }

        // 3. The word as a member.
        if let Some(name) = name.filter(|&it| !self.is_unsubscribed(at, it)) {
            self.add_members_called(piece, name);
            if self.symbols.names[name].has_static_member {
                let members = self.symbols.static_members_at(self.id, piece.around, at, name);
                members.for_each(|it| self.add(piece.from, Node::Member(it)));
            }
        }
        types
    }

    fn read_role(&mut self, piece: &Piece, at: usize, role: Role, context: &mut TypeContext) {
        let source = self.source;
        let is_followed_by = |punct: u8, unless: &str| {
            source.punct(at + 1) == punct && source.word(at + 2) != Some(unless)
        };
        match role {
            Role::New => {
                context.made_at = Some(source.type_name_end(at + 1));
                if has_initializer(source, at) {
                    self.add_implied(piece, &["Add"]);
                }
            }
            Role::Typeof => {
                context.reflected_until = context.reflected_until.max(source.close(at + 1));
            }
            // `nameof(IDoor.Open)` is the string "Open", by which reflection may find any `Open`.
            Role::Nameof => {
                if let Some(name) = self.script.name_at(source.type_name_end(at + 2)) {
                    self.edges.add(piece.from, Node::QuotedName(name), EdgeKind::Discovery);
                }
            }
            Role::TakesTypeName if is_followed_by(b'(', "typeof") => {
                self.add_ability(piece, Ability::FindsTypesByName);
            }
            Role::IsPlaying if is_followed_by(b'=', "false") => {
                self.add_ability(piece, Ability::EntersPlayMode);
            }
            _ => {}
        }
    }

    fn add_ability(&mut self, piece: &Piece, ability: Ability) {
        self.edges.add(piece.from, Node::Ability(ability), abilities::edge_kind(ability));
    }

    fn types_meant(
        &self,
        piece: &Piece,
        at: usize,
        name: Option<NameId>,
        is_alias: bool,
    ) -> Vec<TypeId> {
        let symbols = self.symbols;
        let may_be_type = is_alias || name.is_some_and(|it| !symbols.names[it].types.is_empty());
        let mut types =
            if may_be_type { symbols.types_at(self.id, piece.around, at) } else { Vec::new() };
        if name.is_some() && may_be_attribute(self.source, at) {
            types.extend(symbols.attributes_at(self.id, piece.around, at));
        }
        types
    }

    /// `types` are those that the word at `at` can mean.
    fn add_types(
        &mut self,
        piece: &Piece,
        at: usize,
        types: &[TypeId],
        is_alias: bool,
        context: &TypeContext,
    ) {
        let (symbols, from) = (self.symbols, piece.from);
        // An alias that means several types stands for a generic one with its type arguments.
        let is_reflected = at < context.reflected_until || (is_alias && types.len() > 1);
        for &it in types {
            let node = match context.made_at {
                _ if is_reflected => Node::TypeReflected(it),
                Some(made_at) if made_at == at => Node::TypeMade(it),
                _ => Node::TypeNamed(it),
            };
            self.add(from, node);
            if at < context.searched_until {
                self.edges.add(from, Node::TypeReflected(it), EdgeKind::ComponentNamed);
            }
        }
        if at < context.reflected_until && asks_for_subtypes(self.source, at) {
            let scans = Node::Ability(Ability::ListsTypes);
            for &subtype in types.iter().flat_map(|&it| &symbols.types[it].subtypes) {
                self.edges.add_if(from, scans, Node::TypeReflected(subtype), EdgeKind::Discovery);
            }
        }
    }

    /// A generic type or method may make objects of its type arguments, as `Pool<Sword>` does.
    /// Only some of Unity's and .NET's are known not to, such as `GetComponent` and `List`.
    fn open_type_arguments(&self, at: usize, is_own_type: bool, context: &mut TypeContext) {
        let word = self.source.word(at).unwrap_or_default();
        let end = self.source.after_type_arguments(at + 1);
        if conventions::finds_components(word) && self.script.name_at(at).is_none() {
            context.searched_until = end;
        } else if is_own_type || !conventions::is_plain_container(word) {
            context.reflected_until = context.reflected_until.max(end);
        }
    }

    /// Whether the `name` at `at` is the method in `someEvent -= Method;`, which does not run it.
    fn is_unsubscribed(&self, at: usize, name: NameId) -> bool {
        let (symbols, source) = (self.symbols, self.source);
        let is_method = |&it: &MemberId| symbols.members[it].declaration.kind == MemberKind::Method;
        let is_subtracted = || {
            let start = source.path_start(at);
            source.punct(start.wrapping_sub(2)) == b'-' && source.punct(start - 1) == b'='
        };
        source.punct(at + 1) == b';'
            && is_subtracted()
            && symbols.names[name].members.iter().all(is_method)
    }

    /// The compiler calls members with these names, though the code does not spell them.
    fn add_implied(&mut self, piece: &Piece, names: &[&str]) {
        let symbols = self.symbols;
        let declared = names.iter().filter_map(|it| symbols.name_id(it));
        declared.for_each(|name| self.add_members_called(piece, name));
    }

    /// The instance members and extension methods that `name` can mean.
    fn add_members_called(&mut self, piece: &Piece, name: NameId) {
        let symbols = self.symbols;
        if symbols.names[name].has_instance_member {
            self.add(piece.from, Node::Name(name));
        }
        if let Some(around) = piece.around.filter(|_| symbols.names[name].has_private_member) {
            let near = symbols.members_around(around, name).iter();
            let is_private_instance = |&&it: &&MemberId| {
                symbols.members[it].is_private && !symbols.members[it].declaration.is_static()
            };
            near.filter(is_private_instance).for_each(|&it| self.add(piece.from, Node::Member(it)));
        }
        let extensions = symbols.extensions(self.id, piece.around, name);
        extensions.for_each(|it| self.add(piece.from, Node::Member(it)));
    }

    /// A string may name a member for reflection, or a type in any assembly.
    fn read_string(&mut self, piece: &Piece, text: &str) {
        let symbols = self.symbols;
        let length =
            text.find(|c: char| !c.is_alphanumeric() && !"_.+`".contains(c)).unwrap_or(text.len());
        // A type's name may be followed by its assembly or by its type arguments.
        let (name, rest) = text.split_at(length);
        if name.is_empty() || !(rest.is_empty() || rest.starts_with([',', '['])) {
            return;
        }
        // A binding such as `player.health` names a member with each of its parts.
        let parts = name.split('.').map(conventions::without_accessor);
        for part in parts.filter_map(|it| symbols.name_id(it)) {
            self.edges.add(piece.from, Node::QuotedName(part), EdgeKind::Discovery);
        }
        // A bare word is more often a tag or a label than the name of a type. So it counts as a
        // type only for a test that reaches code which looks types up by name.
        let is_bare = rest.is_empty() && !name.contains(['.', '+']);
        let condition = is_bare.then_some(Node::Ability(Ability::FindsTypesByName));
        for named in symbols.types_named(name) {
            self.edges.add_if(
                piece.from,
                condition,
                Node::TypeReflected(named),
                EdgeKind::Discovery,
            );
        }
    }
}

/// Whether braces follow the `new` at `at`, which for a collection call its `Add`.
fn has_initializer(source: &Source, at: usize) -> bool {
    let has_type = source.word(at + 1).is_some();
    let next = if has_type {
        source.after_type_arguments(source.type_name_end(at + 1) + 1)
    } else {
        at + 1
    };
    let next = if source.punct(next) == b'(' { source.close(next) + 1 } else { next };
    source.punct(next) == b'{' && next > at + 1
}

/// Whether the type at `at` tells a scan what to keep, as in `AllTypes().DerivingFrom<IService>()`.
fn asks_for_subtypes(source: &Source, at: usize) -> bool {
    let start = source.path_start(at);
    let is_in_typeof = source.word(start.wrapping_sub(2)) == Some("typeof");
    // The method's name stands before `<`, or before the three tokens of `(typeof(`.
    let method = start.wrapping_sub(if is_in_typeof { 4 } else { 2 });
    source.word(method).is_some_and(conventions::asks_for_subtypes)
}

/// Whether the word at `at` stands where an attribute could, so that `Saved` may mean `SavedAttribute`.
fn may_be_attribute(source: &Source, at: usize) -> bool {
    matches!(source.punct(at + 1), b'(' | b']' | b',')
        && matches!(source.punct(source.path_start(at).wrapping_sub(1)), b'[' | b',' | b':')
}
