//! The edges from a script's code to the types, members and files that it spells. Start at [`read`].
//!
//! A script is read piece by piece: each type's header, each member, and each assembly attribute.
//! `tokens.rs` says what one word or string means there, and `untyped.rs` what a `new()` makes.

mod tokens;
mod untyped;

use super::files::Literal;
use super::{Edges, abilities};
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node, Numbering};
use crate::project::{MemberId, MemberSymbol, ScriptId, ScriptSymbols, Symbols, TypeId};
use crate::unity::csharp::{MemberKind, Source, Span, Type, TypeKind};
use tokens::Meaning;

/// What one script spells.
pub struct Mentions {
    pub edges: Edges,
    /// These become edges once it is known which files have such names.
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
        edges: Edges::new(numbering),
        strings: Vec::new(),
    };
    for (declared, &owner) in outline.types.iter().zip(&script.types) {
        reader.read_header(declared, owner);
    }
    script.members().for_each(|member| reader.read_member(member));
    for attribute in &outline.assembly_attributes {
        let piece = Piece::outside_types(Node::AssemblyUsed(script.assembly));
        reader.read_tokens(&piece, attribute.span.clone());
    }
    if outline.unclear {
        reader.read_unclear();
    }
    let Reader { mut edges, strings, .. } = reader;
    edges.list.sort_unstable();
    edges.list.dedup();
    Mentions { edges, strings }
}

/// A member, a type's header or an assembly's attribute.
struct Piece {
    /// The node that its edges start at.
    from: Node,
    /// The type in which its words are looked up.
    around: Option<TypeId>,
    /// Where its own name is declared. That word is not a use of the name.
    name_at: Option<usize>,
}

impl Piece {
    fn outside_types(from: Node) -> Self {
        Self { from, around: None, name_at: None }
    }
}

struct Reader<'s> {
    symbols: &'s Symbols<'s>,
    id: ScriptId,
    script: &'s ScriptSymbols<'s>,
    source: &'s Source,
    /// For each distinct word of the source.
    meanings: Vec<Meaning>,
    edges: Edges,
    strings: Vec<Literal>,
}

impl Reader<'_> {
    fn add(&mut self, from: Node, to: Node) {
        self.edges.add(from, to, EdgeKind::Code);
    }

    fn read_header(&mut self, declared: &Type, owner: TypeId) {
        let (symbols, source) = (self.symbols, self.source);
        let from = Node::TypeNamed(owner);
        let header = Piece { from, around: Some(owner), name_at: Some(declared.at) };
        // An enum's header includes its list of values. Their names are declared there, not used.
        let is_value = |at: &usize| {
            declared.kind == TypeKind::Enum
                && matches!(source.punct(at.wrapping_sub(1)), b'{' | b',' | b']')
                && matches!(source.punct(at + 1), b',' | b'=' | b'}')
        };
        let types = self.read_tokens(&header, declared.header.clone().filter(|at| !is_value(at)));
        // A record or a delegate declares its parameters in the type's header and not in a member.
        // So the header's types are recorded as the signature of the type's own name.
        self.add_signature(symbols.types[owner].name, owner, &types);
        // Code outside the project may call a delegate, with objects that it made itself.
        if declared.kind == TypeKind::Delegate {
            types.iter().for_each(|&it| self.add(from, Node::TypeMade(it)));
        }
        symbols.static_imports(self.id).for_each(|it| self.add(from, Node::TypeNamed(it)));
    }

    fn read_member(&mut self, id: MemberId) {
        let member = &self.symbols.members[id];
        let (declaration, owner) = (member.declaration, member.owner);
        let piece =
            Piece { from: Node::Member(id), around: Some(owner), name_at: Some(declaration.at) };
        let mut types = self.read_tokens(&piece, declaration.span.start..declaration.body.start);
        self.add_signature(member.name, owner, &types);
        let may_be_injected =
            declaration.kind != MemberKind::Method || !declaration.attributes.is_empty();
        if may_be_injected && !declaration.is_static() {
            self.add_injected_parts(id, &types);
        }
        types.extend(self.read_body(&piece, declaration.body.clone()));
        // A constructor's `: this(new())` stands before its body.
        let is_constructor = declaration.kind == MemberKind::Constructor;
        let code_start = if is_constructor { declaration.at } else { declaration.body.start };
        self.read_untyped_news(&piece, code_start..declaration.span.end, &types);
        self.read_untyped_reflection(&piece, declaration.body.clone(), &types);
    }

    /// When an injector or a serializer makes an object, it also makes the types of its fields and
    /// properties, and of its constructors' parameters. `parts` are those of the member `id`.
    fn add_injected_parts(&mut self, id: MemberId, parts: &[TypeId]) {
        let MemberSymbol { owner, declaration, .. } = self.symbols.members[id];
        // An `[Inject]` member is also filled in on an object that was made with `new` or by a scene.
        // So is a base class's member, when a subclass is made by reflection.
        let is_filled_later = declaration.attributes.iter().any(|it| it.name.contains("Inject"))
            || !self.symbols.types[owner].subtypes.is_empty();
        let made = if is_filled_later { Node::TypeMade(owner) } else { Node::TypeReflected(owner) };
        let injects = Node::Ability(Ability::CreatesObjects);
        for &part in parts {
            self.edges.add_if(
                made,
                injects,
                Node::TypeReflected(part),
                self.kind_for_reflected(part),
            );
        }
    }

    /// The kind of edge to a type that reflection is asked to make. No constructor can make a
    /// component, so that has to exist already.
    fn kind_for_reflected(&self, id: TypeId) -> EdgeKind {
        if self.symbols.types[id].is_component() {
            EdgeKind::ComponentNamed
        } else {
            EdgeKind::Discovery
        }
    }

    /// As [`Reader::read_tokens`], but the handler in `editorEvent += handler;` counts only for a
    /// test that makes the editor raise the event.
    fn read_body(&mut self, piece: &Piece, body: Span) -> Vec<TypeId> {
        let source = self.source;
        let is_subscription = |&at: &usize| {
            matches!(source.punct(at + 1), b'+' | b'-') && source.punct(at + 2) == b'='
        };
        let (mut types, mut unread) = (Vec::new(), body.start);
        for event in body.clone().filter(is_subscription) {
            let raiser = source.word(event).and_then(abilities::raiser_of_event);
            let Some(raiser) = raiser.filter(|_| event >= unread) else {
                continue;
            };
            types.extend(self.read_tokens(piece, unread..event + 1));
            unread = source.find(event, body.end, b";");
            let first_of_handler = self.edges.list.len();
            types.extend(self.read_tokens(piece, event + 1..unread));
            let condition = self.edges.numbering.id(Node::Ability(raiser));
            for edge in &mut self.edges.list[first_of_handler..] {
                (edge.condition, edge.kind) = (Some(condition), EdgeKind::Dispatch);
            }
        }
        types.extend(self.read_tokens(piece, unread..body.end));
        types
    }

    /// The members of a script that could not be outlined may be anywhere. So all of it counts as one
    /// piece, which makes every type that any of its words could mean.
    fn read_unclear(&mut self) {
        let (symbols, script) = (self.symbols, self.script);
        let from = Node::FileLoaded(script.file);
        self.read_tokens(&Piece::outside_types(from), 0..self.source.len());
        for name in script.names() {
            self.add(from, Node::QuotedName(name));
            let types = &symbols.names[name].types;
            types.iter().for_each(|&it| self.add(from, Node::TypeReflected(it)));
        }
        script.members().for_each(|it| self.add(from, Node::Member(it)));
    }
}
