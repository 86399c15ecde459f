//! What a script declares: its usings, types and members. `outline.rs` reads these from the tokens.

use super::conditions::Condition;
use super::source::{ARROW, Source, Span};

/// A hash of some tokens and of the `#if` conditions around them. Comments and layout do not count.
pub type Fingerprint = u64;

#[derive(Debug, Default)]
pub struct Outline {
    pub usings: Vec<Using>,
    /// An outer type comes before the types in it.
    pub types: Vec<Type>,
    /// In the order of the source.
    pub members: Vec<Member>,
    /// `[assembly: ...]` and `[module: ...]`.
    pub assembly_attributes: Vec<Attribute>,
    /// Of what can change the meaning of any declaration in the file, such as a `#define`.
    pub context: Fingerprint,
    /// Of every token of the file.
    pub fingerprint: Fingerprint,
    /// Whether declarations may be missing or wrong.
    pub unclear: bool,
}

#[derive(Debug)]
pub struct Using {
    pub kind: UsingKind,
    pub is_global: bool,
    /// The namespace that it stands in.
    pub namespace: String,
    /// The namespace or type that it names.
    pub target: Span,
    pub fingerprint: Fingerprint,
}

#[derive(Debug, PartialEq, Eq)]
pub enum UsingKind {
    Namespace,
    Static,
    Alias(String),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// The last part of its name, without `Attribute`. An alias is replaced by what it stands for.
    pub name: String,
    /// Its name and its arguments.
    pub span: Span,
    /// Between the parentheses; empty if there are none.
    pub arguments: Span,
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TypeKind {
    /// Also a record that is no struct.
    #[default]
    Class,
    Struct,
    Interface,
    Enum,
    Delegate,
}

/// One declaration of a type. A partial type has several.
#[derive(Debug, Default)]
pub struct Type {
    pub kind: TypeKind,
    pub namespace: String,
    /// `Outer+` for a nested type.
    pub outer: String,
    /// The type that it is nested in, as an index into [`Outline::types`].
    pub parent: Option<usize>,
    pub name: String,
    /// Where its name stands.
    pub at: usize,
    /// From its attributes to its opening brace. For an enum or a delegate, all of it.
    pub header: Span,
    pub modifiers: Modifiers,
    pub is_record: bool,
    /// The number of its type parameters.
    pub arity: usize,
    /// Whether NUnit's name for it cannot be told: it has a `TestName`, or lies in a generic type.
    pub is_renamed: bool,
    pub bases: Vec<Base>,
    pub attributes: Vec<Attribute>,
    pub condition: Condition,
    /// Of `header`.
    pub fingerprint: Fingerprint,
}

/// A base class or an interface in a type's header.
#[derive(Debug)]
pub struct Base {
    /// The last part of its name. An alias is replaced by what it stands for.
    pub name: String,
    /// Where that last part stands.
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// Also an event without accessors.
    Field,
    /// Also an event with accessors.
    Property,
    Indexer,
    Method,
    /// Also a finalizer.
    Constructor,
    Operator,
}

/// `int a, b;` gives two members that share everything but `at`.
#[derive(Clone, Debug)]
pub struct Member {
    pub kind: MemberKind,
    /// An index into [`Outline::types`].
    pub owner: usize,
    /// Where its name stands.
    pub at: usize,
    /// All of it, attributes included.
    pub span: Span,
    pub modifiers: Modifiers,
    /// The type of a field or property, or what a method returns.
    pub type_span: Span,
    /// Between the brackets; `None` for a field or property.
    pub parameters: Option<Span>,
    /// What follows the signature: a block, accessors, `=> ...`, `= ...` or only `;`.
    pub body: Span,
    pub attributes: Vec<Attribute>,
    pub condition: Condition,
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Public,
    Protected,
    Internal,
    Static,
    Const,
    Readonly,
    Virtual,
    Override,
    Abstract,
    Partial,
    Event,
    Delegate,
    /// `private`, which is the default, and the modifiers that nothing here asks about.
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u16);

impl Modifier {
    pub(super) fn of(word: &str) -> Option<Self> {
        Some(match word {
            "public" => Self::Public,
            "protected" => Self::Protected,
            "internal" => Self::Internal,
            "static" => Self::Static,
            "const" => Self::Const,
            "readonly" => Self::Readonly,
            "virtual" => Self::Virtual,
            "override" => Self::Override,
            "abstract" => Self::Abstract,
            "partial" => Self::Partial,
            "event" => Self::Event,
            "delegate" => Self::Delegate,
            "private" | "sealed" | "async" | "unsafe" | "extern" | "new" | "volatile" | "ref"
            | "fixed" | "required" | "implicit" | "explicit" => Self::Other,
            _ => return None,
        })
    }
}

impl Modifiers {
    pub(super) fn add(&mut self, modifier: Modifier) {
        self.0 |= 1 << modifier as u16;
    }

    pub fn has(self, modifier: Modifier) -> bool {
        self.0 & 1 << modifier as u16 != 0
    }

    pub fn has_any(self, modifiers: &[Modifier]) -> bool {
        modifiers.iter().any(|&it| self.has(it))
    }
}

impl Type {
    /// As NUnit spells it, without type arguments.
    pub fn full_name(&self) -> String {
        let dot = if self.namespace.is_empty() { "" } else { "." };
        [&self.namespace, dot, &self.outer, &self.name].concat()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|it| it.name == attribute)
    }
}

impl Member {
    pub fn name<'a>(&self, source: &'a Source) -> &'a str {
        source.word(self.at).unwrap_or_default()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|it| it.name == attribute)
    }

    pub fn is_static(&self) -> bool {
        self.modifiers.has_any(&[Modifier::Static, Modifier::Const])
    }

    /// Whether it is written `IThing.Name`, and so can only be called through that interface.
    pub fn implements_explicitly(&self, source: &Source) -> bool {
        source.punct(self.at.wrapping_sub(1)) == b'.'
    }

    pub fn is_extension(&self, source: &Source) -> bool {
        let mut parameters = self.parameters.clone().into_iter().flatten();
        self.is_static() && parameters.any(|at| source.word(at) == Some("this"))
    }

    /// Whether it is a generic method that may give its caller an object of a type argument which the
    /// caller did not make: it has a `ref` or `out` parameter, or the constraint `new()`.
    pub fn may_make_type_argument(&self, source: &Source) -> bool {
        let is_sign = |at| matches!(source.word(at), Some("ref" | "out" | "new"));
        source.punct(self.at + 1) == b'<' && (self.at..self.body.start).any(is_sign)
    }

    /// Whether each object, or the type, stores a value for it: a field or an automatic property.
    pub fn stores_value(&self, source: &Source) -> bool {
        let is_automatic = || {
            let first = source.find(self.body.start + 1, self.body.end, &[b';', b'{', ARROW]);
            let close = source.close(self.body.start);
            source.punct(self.body.start) == b'{'
                && (source.punct(first) == b';' || close + 1 < self.body.end)
        };
        match self.kind {
            MemberKind::Field => !self.modifiers.has(Modifier::Const),
            MemberKind::Property => !self.modifiers.has(Modifier::Abstract) && is_automatic(),
            _ => false,
        }
    }
}

impl Outline {
    pub fn member_index_at(&self, at: usize) -> Option<usize> {
        let index = self.members.partition_point(|member| member.span.end <= at);
        self.members.get(index)?.span.contains(&at).then_some(index)
    }
}
