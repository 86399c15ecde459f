//! The edges from a piece of code to the types, names and strings that it spells. Start at [`read`].

use super::paths::Literal;
use super::{Edges, engine};
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node, Numbering};
use crate::project::{MemberId, NameId, ScriptId, ScriptSymbols, Symbols, TypeId};
use crate::unity::csharp::{MemberKind, Source, Span, TypeKind, conventions};

/// What one script spells.
pub struct Mentions {
    pub edges: Edges,
    pub strings: Vec<Literal>,
}

pub fn read(sources: Sources, numbering: Numbering, id: ScriptId) -> Mentions {
    let symbols = sources.symbols;
    let script = &symbols.scripts[id];
    let (source, outline) = (&script.script.source, &script.script.outline);
    let mut reader = Reader {
        symbols,
        id,
        script,
        source,
        meanings: source.words().map(|word| Meaning::of(symbols, id, word)).collect(),
        found: Mentions { edges: Edges::new(numbering), strings: Vec::new() },
    };
    for (declared, &owner) in outline.types.iter().zip(&script.types) {
        let header =
            Piece { from: Node::TypeNamed(owner), around: Some(owner), name_at: declared.at };
        // The values of an enum are declared in it, and only what stands around them is used.
        let is_value = |at: &usize| {
            declared.kind == TypeKind::Enum
                && matches!(source.punct(at.wrapping_sub(1)), b'{' | b',' | b']')
                && matches!(source.punct(at + 1), b',' | b'=' | b'}')
        };
        let types = reader.read(&header, declared.header.clone().filter(|at| !is_value(at)));
        // A record or a delegate declares its parameters in the type's header and not in a member.
        // So the header's types are recorded as the signature of the type's own name.
        reader.add_signature(symbols.types[owner].name, owner, &types);
        if declared.kind == TypeKind::Delegate {
            types.iter().for_each(|&it| reader.add(header.from, Node::TypeMade(it)));
        }
        symbols.static_imports(id).for_each(|it| reader.add(header.from, Node::TypeNamed(it)));
    }
    script.members().for_each(|member| reader.read_member(member));
    for attribute in &outline.assembly_attributes {
        let piece =
            Piece { from: Node::AssemblyUsed(script.assembly), around: None, name_at: usize::MAX };
        reader.read(&piece, attribute.span.clone());
    }
    if outline.unclear {
        reader.read_unclear();
    }
    let mut found = reader.found;
    found.edges.list.sort_unstable();
    found.edges.list.dedup();
    found
}

/// What a word means wherever it stands in the script.
struct Meaning {
    keyword: Keyword,
    is_alias: bool,
    ability: Option<Ability>,
    /// The members that the compiler calls for it.
    implied: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    New,
    Typeof,
    /// A method of Unity that can be given a type's name, as in `GetComponent("Sword")`.
    TakesTypeName,
    None,
}

impl Meaning {
    fn of<'a>(symbols: &Symbols<'a>, script: ScriptId, word: &'a str) -> Self {
        let keyword = match word {
            "new" => Keyword::New,
            "typeof" => Keyword::Typeof,
            "GetComponent" | "AddComponent" | "CreateInstance" => Keyword::TakesTypeName,
            _ => Keyword::None,
        };
        let is_alias = !std::ptr::eq(symbols.unaliased(script, word), word);
        Self {
            keyword,
            is_alias,
            ability: engine::ability_of(word),
            implied: conventions::implied_by(word),
        }
    }
}

/// A member, a type's header or an assembly's attribute.
struct Piece {
    from: Node,
    around: Option<TypeId>,
    /// Where its own name stands, which is no use of that name.
    name_at: usize,
}

/// What the tokens so far say about the types that follow.
#[derive(Default)]
struct Position {
    /// Where the type stands that a `new` makes.
    made_at: usize,
    /// Up to here, types are in `typeof(...)` or are type arguments.
    reflected_until: usize,
    /// Up to here, types are the type arguments of `GetComponent` or a method like it.
    searched_until: usize,
}

struct Reader<'s> {
    symbols: &'s Symbols<'s>,
    id: ScriptId,
    script: &'s ScriptSymbols<'s>,
    source: &'s Source,
    /// For each distinct word of the source.
    meanings: Vec<Meaning>,
    found: Mentions,
}

impl Reader<'_> {
    fn add(&mut self, from: Node, to: Node) {
        self.found.edges.add(from, to, EdgeKind::Code);
    }

    fn read_member(&mut self, id: MemberId) {
        let member = &self.symbols.members[id];
        let (declaration, owner) = (member.declaration, member.owner);
        let piece = Piece { from: Node::Member(id), around: Some(owner), name_at: declaration.at };
        let mut types = self.read(&piece, declaration.span.start..declaration.body.start);
        self.add_signature(member.name, owner, &types);
        // An injector or a serializer that makes the type makes what it holds, too.
        let is_injected =
            declaration.kind == MemberKind::Constructor || !declaration.attributes.is_empty();
        if !declaration.is_static() && (is_injected || declaration.kind != MemberKind::Method) {
            // A subclass that is made by reflection gets the parts of its base too.
            let is_base = !self.symbols.types[owner].subtypes.is_empty();
            let made = if is_base { Node::TypeMade(owner) } else { Node::TypeReflected(owner) };
            for &part in &types {
                let creates = Node::Ability(Ability::CreatesObjects);
                // No constructor can make a component, so a part that is one has to exist already.
                let is_component = self.symbols.types[part].is_component();
                let kind =
                    if is_component { EdgeKind::ComponentNamed } else { EdgeKind::Discovery };
                self.found.edges.add_if(made, creates, Node::TypeReflected(part), kind);
            }
        }
        types.extend(self.read_body(&piece, declaration.body.clone()));
        // A constructor's `: this(new())` stands before its body.
        let code = if declaration.kind == MemberKind::Constructor {
            declaration.at
        } else {
            declaration.body.start
        };
        self.read_untyped_news(&piece, code..declaration.span.end, &types);
    }

    /// As [`Reader::read`], but the handler in `editorEvent += handler;` counts only for a test
    /// that makes the editor raise the event.
    fn read_body(&mut self, piece: &Piece, body: Span) -> Vec<TypeId> {
        let source = self.source;
        let (mut types, mut next) = (Vec::new(), body.start);
        for at in body.clone().filter(|&at| {
            matches!(source.punct(at + 1), b'+' | b'-') && source.punct(at + 2) == b'='
        }) {
            let Some(raiser) =
                source.word(at).and_then(engine::raiser_of_event).filter(|_| at >= next)
            else {
                continue;
            };
            types.extend(self.read(piece, next..at + 1));
            next = source.find(at, body.end, b";");
            let first = self.found.edges.list.len();
            types.extend(self.read(piece, at + 1..next));
            let condition = self.found.edges.numbering.id(Node::Ability(raiser));
            for edge in &mut self.found.edges.list[first..] {
                (edge.condition, edge.kind) = (Some(condition), EdgeKind::Dispatch);
            }
        }
        types.extend(self.read(piece, next..body.end));
        types
    }

    fn add_signature(&mut self, name: NameId, owner: TypeId, types: &[TypeId]) {
        for &it in types {
            self.found.edges.add_if(
                Node::NameNearNew(name),
                Node::TypeNamed(owner),
                Node::TypeMade(it),
                EdgeKind::Code,
            );
        }
    }

    /// `Sword sword = new();` shows what is made. In `Equip(new())` or `sword = new()` that is one of
    /// the member's own `types`, or a type in the signature of something that the member names.
    fn read_untyped_news(&mut self, piece: &Piece, code: Span, types: &[TypeId]) {
        let source = self.source;
        let mut is_unknown = false;
        for at in code
            .clone()
            .filter(|&at| source.punct(at + 1) == b'(' && source.word(at) == Some("new"))
        {
            let before = at.wrapping_sub(3);
            let declared = source.before_type_arguments(
                before.wrapping_sub(usize::from(source.punct(before) == b'?')),
            );
            let is_declaration = source.punct(at - 1) == b'='
                && source.word(at.wrapping_sub(2)).is_some()
                && source.word(declared).is_some_and(|it| !["else", "return", "do"].contains(&it));
            if is_declaration {
                let made = self.symbols.types_at(self.id, piece.around, declared);
                made.into_iter().for_each(|it| self.add(piece.from, Node::TypeMade(it)));
            }
            is_unknown |= !is_declaration;
        }
        if is_unknown {
            let symbols = self.symbols;
            types.iter().for_each(|&it| self.add(piece.from, Node::TypeMade(it)));
            let constructors = piece
                .around
                .into_iter()
                .flat_map(|it| symbols.lineage(it))
                .chain(types.iter().copied());
            let script = self.script;
            let names = code
                .filter_map(|at| script.name_at(at))
                .chain(constructors.map(|it| symbols.types[it].name));
            names.for_each(|name| self.add(piece.from, Node::NameNearNew(name)));
        }
    }

    /// Adds the edges for the tokens of `span`, and returns the types that they name.
    fn read(&mut self, piece: &Piece, span: impl Iterator<Item = usize>) -> Vec<TypeId> {
        let source = self.source;
        let (mut position, mut types) = (Position::default(), Vec::new());
        for at in span {
            if let Some(index) = source.word_index(at) {
                self.read_word(piece, at, index, &mut position, &mut types);
            } else if let Some(text) = source.string(at) {
                self.read_string(piece, text);
                self.found.strings.extend(Literal::new(self.id, piece.from, text));
            } else if source.punct(at) == b')' && source.punct(at + 1) == b'=' {
                self.add_implied(piece, &["Deconstruct"]);
            } else if source.punct(at) == b'=' && source.punct(at + 1) == b'{' {
                // `Items = { a, b }` in an object initializer.
                self.add_implied(piece, &["Add"]);
            }
        }
        types
    }

    fn read_word(
        &mut self,
        piece: &Piece,
        at: usize,
        index: usize,
        position: &mut Position,
        types: &mut Vec<TypeId>,
    ) {
        let (symbols, source) = (self.symbols, self.source);
        let Meaning { keyword, is_alias, ability, implied } = self.meanings[index];
        match keyword {
            Keyword::New => {
                position.made_at = source.type_name_end(at + 1);
                if has_initializer(source, at) {
                    self.add_implied(piece, &["Add"]);
                }
            }
            Keyword::Typeof => {
                position.reflected_until = position.reflected_until.max(source.close(at + 1))
            }
            Keyword::TakesTypeName => {
                if source.punct(at + 1) == b'(' && source.word(at + 2) != Some("typeof") {
                    let ability = Node::Ability(Ability::FindsTypesByName);
                    self.found.edges.add(piece.from, ability, EdgeKind::Discovery);
                }
            }
            Keyword::None => {}
        }
        self.add_implied(piece, implied);
        if at == piece.name_at {
            return;
        }
        let starts_playing = source.punct(at + 1) == b'='
            && source.word(at) == Some("isPlaying")
            && source.word(at + 2) != Some("false");
        if let Some(ability) = ability.or(starts_playing.then_some(Ability::EntersPlayMode)) {
            let kind = match ability {
                Ability::BuildsPlayer
                | Ability::DrawsInspectors
                | Ability::RunsMenuItems
                | Ability::EntersPlayMode
                | Ability::CompilesScripts => EdgeKind::EditorAction,
                _ => EdgeKind::Discovery,
            };
            self.found.edges.add(piece.from, Node::Ability(ability), kind);
        }

        let name = self.script.name_at(at);
        let count = types.len();
        if is_alias || name.is_some_and(|it| !symbols.names[it].types.is_empty()) {
            types.extend(symbols.types_at(self.id, piece.around, at));
        }
        if name.is_some() && may_be_attribute(source, at) {
            types.extend(symbols.attributes_at(self.id, piece.around, at));
        }
        // What an alias stands for may have type arguments.
        let node = match at {
            _ if at < position.reflected_until || (is_alias && types.len() > count + 1) => {
                Node::TypeReflected
            }
            _ if at == position.made_at => Node::TypeMade,
            _ => Node::TypeNamed,
        };
        for &named in &types[count..] {
            self.add(piece.from, node(named));
            if at < position.searched_until {
                self.found.edges.add(
                    piece.from,
                    Node::TypeReflected(named),
                    EdgeKind::ComponentNamed,
                );
            }
        }
        if at < position.reflected_until && asks_for_subtypes(source, at) {
            for &subtype in types[count..].iter().flat_map(|&it| &symbols.types[it].subtypes) {
                self.found.edges.add_if(
                    piece.from,
                    Node::Ability(Ability::ListsTypes),
                    Node::TypeReflected(subtype),
                    EdgeKind::Discovery,
                );
            }
        }
        if source.punct(at + 1) == b'<'
            && name.is_none()
            && source.word(at).is_some_and(conventions::finds_components)
        {
            position.searched_until = source.after_type_arguments(at + 1);
        } else if source.punct(at + 1) == b'<' {
            let is_plain = types.len() == count
                && source.word(at).is_some_and(conventions::is_plain_container);
            let end = if is_plain { 0 } else { source.after_type_arguments(at + 1) };
            position.reflected_until = position.reflected_until.max(end);
        }
        if let Some(name) = name.filter(|&it| !self.is_unsubscribed(at, it)) {
            self.add_name(piece, name);
            if symbols.names[name].has_static_member {
                let members = symbols.static_members_at(self.id, piece.around, at, name);
                members.for_each(|it| self.add(piece.from, Node::Member(it)));
            }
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

    fn add_implied(&mut self, piece: &Piece, names: &[&str]) {
        let symbols = self.symbols;
        names
            .iter()
            .filter_map(|it| symbols.name_id(it))
            .for_each(|name| self.add_name(piece, name));
    }

    /// The members that spelling `name` can mean.
    fn add_name(&mut self, piece: &Piece, name: NameId) {
        let symbols = self.symbols;
        if symbols.names[name].has_instance_member {
            self.add(piece.from, Node::Name(name));
        }
        if let Some(around) = piece.around.filter(|_| symbols.names[name].has_private_member) {
            let private = symbols
                .members_around(around, name)
                .iter()
                .filter(|&&it| symbols.members[it].is_private);
            private.for_each(|&it| self.add(piece.from, Node::Member(it)));
        }
        symbols
            .extensions(self.id, piece.around, name)
            .for_each(|it| self.add(piece.from, Node::Member(it)));
    }

    /// A string may name a member for reflection, or a type in any assembly.
    fn read_string(&mut self, piece: &Piece, text: &str) {
        let symbols = self.symbols;
        let length =
            text.find(|c: char| !c.is_alphanumeric() && !"_.+`".contains(c)).unwrap_or(text.len());
        let (name, rest) = text.split_at(length);
        if name.is_empty() || !(rest.is_empty() || rest.starts_with([',', '['])) {
            return;
        }
        let edges = &mut self.found.edges;
        // A path of properties, as in a binding, and the accessors `get_X` and `set_X`.
        for part in
            name.split('.').filter_map(|it| symbols.name_id(conventions::without_accessor(it)))
        {
            edges.add(piece.from, Node::QuotedName(part), EdgeKind::Discovery);
        }
        // A bare word is more often a tag or a label than the name of a type.
        let is_bare = rest.is_empty() && !name.contains(['.', '+']);
        let condition = is_bare.then_some(Node::Ability(Ability::FindsTypesByName));
        for named in symbols.types_named(name) {
            edges.add_if(piece.from, condition, Node::TypeReflected(named), EdgeKind::Discovery);
        }
    }

    /// The members of a script that could not be outlined may be anywhere. So all of it counts as one
    /// piece, which makes every type that any of its words could mean.
    fn read_unclear(&mut self) {
        let (symbols, script) = (self.symbols, self.script);
        let piece =
            Piece { from: Node::FileLoaded(script.file), around: None, name_at: usize::MAX };
        self.read(&piece, 0..self.source.len());
        for name in script.names() {
            self.add(piece.from, Node::QuotedName(name));
            symbols.names[name]
                .types
                .iter()
                .for_each(|&it| self.add(piece.from, Node::TypeReflected(it)));
        }
        script.members().for_each(|it| self.add(piece.from, Node::Member(it)));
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
    // The method's name stands before `<` or before `(typeof(`.
    let method = start.wrapping_sub(if source.word(start.wrapping_sub(2)) == Some("typeof") {
        4
    } else {
        2
    });
    source.word(method).is_some_and(conventions::asks_for_subtypes)
}

fn may_be_attribute(source: &Source, at: usize) -> bool {
    matches!(source.punct(at + 1), b'(' | b']' | b',')
        && matches!(source.punct(source.path_start(at).wrapping_sub(1)), b'[' | b',' | b':')
}
