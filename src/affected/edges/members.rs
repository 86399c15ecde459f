//! When a member runs.
//!
//! Most members run if running code spells their name and their type is in use: an instance member
//! needs an object of the type, and a static one only needs the type to be named. Others run as soon
//! as the type is in use, because C#, Unity or a library calls them without spelling their name.
//! This is rapid type analysis, with names in place of resolved calls.

use super::Edges;
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{MemberId, MemberSymbol, Symbols, TypeId, TypeSymbol, is_interface_name};
use crate::unity::csharp::{MemberKind, Modifier, TypeKind, conventions};

pub fn add(Sources { symbols, .. }: Sources, edges: &mut Edges) {
    for id in 0..symbols.types.len() {
        add_type(symbols, id, edges);
    }
    for id in 0..symbols.members.len() {
        add_member(symbols, id, edges);
    }
}

fn add_type(symbols: &Symbols, id: TypeId, edges: &mut Edges) {
    let symbol = &symbols.types[id];
    let mut add = |from, to| edges.add(from, to, EdgeKind::Code);
    add(Node::TypeReflected(id), Node::TypeMade(id));
    add(Node::TypeMade(id), Node::TypeNamed(id));
    add(
        Node::TypeNamed(id),
        symbol.outer.map_or(Node::AssemblyUsed(symbol.assembly), Node::TypeNamed),
    );
    if has_unknown_interface(symbol) {
        add(Node::TypeMade(id), Node::TypeExposed(id));
    }
    for &base in &symbol.bases {
        for node in [Node::TypeMade, Node::TypeExposed] {
            add(node(id), node(base));
        }
    }
    if exists_when_named(symbol) {
        let kind = if symbol.is_component() { EdgeKind::ComponentNamed } else { EdgeKind::Code };
        edges.add(Node::TypeNamed(id), Node::TypeMade(id), kind);
    }
    // A test that names the class can get at an object of it that a load hook has made.
    edges.add_if(Node::TypeNamed(id), Node::TypeMade(id), Node::TypeMade(id), EdgeKind::Dispatch);
    edges.add(Node::TypeNamed(id), Node::AssemblyWhole(symbol.assembly), EdgeKind::SameAssembly);
}

/// Whether objects come into being with no `new`: values, and what Unity or a library creates.
fn exists_when_named(symbol: &TypeSymbol) -> bool {
    !matches!(symbol.first().kind, TypeKind::Class | TypeKind::Interface)
        || symbol.outside_class().is_some()
        || symbol
            .parts
            .iter()
            .flat_map(|(_, part)| &part.attributes)
            .any(|it| !conventions::is_inert_attribute(&it.name))
}

/// Whether it implements an interface from outside the project whose members are not known.
fn has_unknown_interface(symbol: &TypeSymbol) -> bool {
    symbol
        .outside_bases
        .iter()
        .any(|it| is_interface_name(it) && !conventions::is_known_interface(it))
}

fn add_member(symbols: &Symbols, id: MemberId, edges: &mut Edges) {
    let member = &symbols.members[id];
    let (declaration, owner, node) = (member.declaration, member.owner, Node::Member(id));
    let may_be_component = symbols.types[owner].outside_class().is_some();
    // An abstract or interface member needs no object of the project: a test may call it on a mock.
    let needs_object = !declaration.is_static()
        && !declaration.modifiers.has(Modifier::Abstract)
        && symbols.types[owner].first().kind != TypeKind::Interface;
    let in_use = if needs_object { Node::TypeMade(owner) } else { Node::TypeNamed(owner) };
    edges.add(node, Node::TypeNamed(owner), EdgeKind::Code);

    if runs_with_type(symbols, id) {
        edges.add(in_use, node, EdgeKind::Code);
        // The unseen caller of a virtual member runs its overrides too, so their name counts as spelt.
        let is_overridable = declaration.modifiers.has_any(&[
            Modifier::Virtual,
            Modifier::Abstract,
            Modifier::Override,
        ]) || symbols.types[owner].first().kind == TypeKind::Interface;
        if is_overridable && !declaration.stores_value(member.source) {
            edges.add(node, Node::Name(member.name), EdgeKind::Code);
        }
        return;
    }

    // A private or static member gets its edge straight from the code that uses it, in `mentions`.
    if !member.is_private && !declaration.is_static() {
        let kind = if needs_object && is_dispatched(symbols, member) {
            EdgeKind::Dispatch
        } else {
            EdgeKind::Code
        };
        edges.add_if(Node::Name(member.name), in_use, node, kind);
    }
    let mut found_by = |finder: Node| edges.add_if(finder, in_use, node, EdgeKind::Discovery);
    found_by(Node::QuotedName(member.name));
    if needs_object && !member.is_private {
        found_by(Node::TypeExposed(owner));
    }
    found_by(Node::Ability(Ability::CallsAnyMethod));
    match declaration.kind {
        MemberKind::Property => found_by(Node::Ability(Ability::ReadsAnyProperty)),
        MemberKind::Method if may_be_component && needs_object => {
            found_by(Node::Ability(Ability::MessagesComponents))
        }
        // A constant, which `typeof(T).GetFields()` lists.
        MemberKind::Field => found_by(Node::TypeReflected(owner)),
        _ => {}
    }
}

/// Whether code can call `member` on an object without naming the member's own class.
fn is_dispatched(symbols: &Symbols, member: &MemberSymbol) -> bool {
    let owner = &symbols.types[member.owner];
    let declares_it = |&base: &TypeId| {
        symbols
            .members_around(base, member.name)
            .iter()
            .any(|&it| symbols.members[it].owner == base)
    };
    !owner.subtypes.is_empty() || owner.ancestors.iter().any(declares_it)
}

/// Whether a member can run although no code spells its name.
pub fn runs_with_type(symbols: &Symbols, id: MemberId) -> bool {
    let member = &symbols.members[id];
    let (declaration, name) = (member.declaration, symbols.names[member.name].text);
    let owner = &symbols.types[member.owner];
    matches!(declaration.kind, MemberKind::Constructor | MemberKind::Operator | MemberKind::Indexer)
        || (declaration.stores_value(member.source) && owner.first().kind != TypeKind::Interface)
        || declaration.attributes.iter().any(|it| !conventions::is_inert_attribute(&it.name))
        || (conventions::is_called_by_compiler(name) && !declaration.is_extension(member.source))
        // The `ToString` that the compiler writes for a record reads its properties.
        || (declaration.kind == MemberKind::Property && owner.first().is_record)
        // Generated code calls a partial method.
        || declaration.modifiers.has(Modifier::Partial)
        // It also calls the private `Execute` of a partial `IJobEntity`, and may do the like for others.
        || (member.is_private && owner.first().modifiers.has(Modifier::Partial) && has_unknown_interface(owner))
        // The branches of an `#if` may give it different names.
        || member.source.has_directive(declaration.type_span.start..declaration.body.start)
        || owner.outside_class().is_some_and(|base| is_called_by_base(symbols, member, base))
        || is_async_builder(symbols, owner)
}

/// Whether a base class from outside the project, or the framework behind it, may call `member`.
fn is_called_by_base(symbols: &Symbols, member: &MemberSymbol, base: &str) -> bool {
    let declaration = member.declaration;
    let parameter_count = |it: &MemberSymbol| {
        it.declaration.parameters.clone().map(|span| it.source.split(span, b',').len())
    };
    let is_overridden_here = |it: MemberId| {
        let inherited = &symbols.members[it];
        let modifiers = inherited.declaration.modifiers;
        modifiers.has_any(&[Modifier::Virtual, Modifier::Abstract])
            && !modifiers.has(Modifier::Override)
            && parameter_count(inherited) == parameter_count(member)
    };
    if declaration.modifiers.has(Modifier::Override)
        && !symbols.members_of(member.owner, member.name).any(is_overridden_here)
    {
        return true;
    }
    declaration.kind == MemberKind::Method
        && (conventions::is_unity_message(symbols.names[member.name].text)
            || (member.is_private && !conventions::is_known_class(base)))
}

/// The compiler calls all members of the type that builds a custom kind of task.
fn is_async_builder(symbols: &Symbols, owner: &TypeSymbol) -> bool {
    owner.first().name.ends_with("Builder")
        && owner
            .members
            .iter()
            .any(|&it| symbols.names[symbols.members[it].name].text == "SetStateMachine")
}
