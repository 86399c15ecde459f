//! Reads the declarations of a script from its tokens. Bodies are passed over. Start at [`read`].
//!
//! This file reads usings, namespaces and types, and `members.rs` what the types hold.

mod members;

use rustc_hash::FxHashMap;

use super::conditions::Condition;
use super::declarations::*;
use super::lexer::Lexed;
use super::source::{ARROW, Source, Span};

/// Types and namespaces nested deeper than this are not understood.
const MAX_NESTING: usize = 64;
/// A longer namespace or type name is not understood.
const MAX_NAME_BYTES: usize = 1024;

const TYPE_KEYWORDS: [&str; 5] = ["class", "struct", "interface", "enum", "record"];

pub fn read(lexed: &Lexed) -> Outline {
    let source = &lexed.source;
    let mut reader = Reader {
        lexed,
        source,
        outline: Outline { context: lexed.defines, ..Outline::default() },
        scope: Scope::default(),
        enclosing: Vec::new(),
        aliases: FxHashMap::default(),
    };
    let mut at = 0;
    while at < source.len() && reader.enclosing.len() <= MAX_NESTING {
        at = reader.declaration(at).max(at + 1);
    }
    let mut outline = reader.outline;
    outline.unclear |= source.damaged || !reader.enclosing.is_empty();
    outline.fingerprint = super::hash((lexed.defines, lexed.fingerprint(0..source.len())));
    outline.members.shrink_to_fit();
    outline
}

#[derive(Clone, Default)]
struct Scope {
    namespace: String,
    owner: Option<usize>,
}

/// What every declaration of a type or member starts with.
struct Head {
    /// The first token, attributes included.
    start: usize,
    attributes: Vec<Attribute>,
    modifiers: Modifiers,
    /// From after the modifiers to the `{`, `;`, `=` or `=>` that ends the signature.
    signature: Span,
}

struct Reader<'a> {
    lexed: &'a Lexed,
    source: &'a Source,
    outline: Outline,
    scope: Scope,
    enclosing: Vec<Scope>,
    aliases: FxHashMap<&'a str, &'a str>,
}

impl<'a> Reader<'a> {
    /// Reads the declaration at `start`, and returns where the next begins.
    fn declaration(&mut self, start: usize) -> usize {
        let source = self.source;
        if source.punct(start) == b'['
            && matches!(source.word(start + 1), Some("assembly" | "module"))
            && source.punct(start + 2) == b':'
        {
            let (attributes, next) = self.attribute_list(start);
            self.outline.assembly_attributes.extend(attributes);
            return next;
        }
        let (mut attributes, mut at) = (Vec::new(), start);
        let mut modifiers = Modifiers::default();
        // Branches of an `#if` may each have attributes and modifiers, so the two can alternate.
        loop {
            if source.punct(at) == b'[' {
                let (more, next) = self.attribute_list(at);
                attributes.extend(more);
                at = next;
            } else if let Some(modifier) = source.word(at).and_then(Modifier::of) {
                modifiers.add(modifier);
                at += 1;
            } else {
                break;
            }
        }
        match source.punct(at) {
            b';' | b',' => return at + 1,
            b'}' => {
                match self.enclosing.pop() {
                    Some(scope) => self.scope = scope,
                    None => self.outline.unclear = true,
                }
                return at + 1;
            }
            _ if at >= source.len() => return at,
            _ => {}
        }
        let end = source.find(at, source.len(), &[b'{', b';', b'=', ARROW]);
        match (source.word(at), source.word(at + 1)) {
            (Some("global"), Some("using")) | (Some("using"), _) => self.using(at, end),
            (Some("alias"), _) if self.scope.owner.is_none() => end + 1,
            (Some("namespace"), _) => self.namespace(at + 1, end),
            _ => {
                let head = Head { start, attributes, modifiers, signature: at..end };
                let words = (at..end).take_while(|&it| source.word(it).is_some());
                match words.into_iter().find(|&it| self.is_type_keyword(it)) {
                    Some(keyword) => self.type_declaration(head, keyword),
                    None => self.member(head),
                }
            }
        }
    }

    /// Whether `at` holds the last keyword before a type's name.
    fn is_type_keyword(&self, at: usize) -> bool {
        let is_keyword = |word| TYPE_KEYWORDS.contains(&word);
        self.source.word(at).is_some_and(is_keyword)
            && self.source.word(at + 1).is_some_and(|next| !is_keyword(next) && next != "where")
    }

    /// The word at `at`, or the last name of what it is an alias for.
    fn unaliased(&self, at: usize) -> Option<&'a str> {
        let name = self.source.word(at)?;
        Some(self.aliases.get(name).copied().unwrap_or(name))
    }

    /// The attributes in the square brackets at `open`, and the position after those.
    fn attribute_list(&self, open: usize) -> (Vec<Attribute>, usize) {
        let source = self.source;
        let close = source.close(open);
        let has_target = source.punct(open + 2) == b':';
        let parts = source.split(open + if has_target { 3 } else { 1 }..close, b',');
        let attribute = |span: Span| {
            let last = source.type_name_end(span.start);
            let name = self.unaliased(last).unwrap_or_default();
            Attribute {
                name: name.strip_suffix("Attribute").unwrap_or(name).to_owned(),
                arguments: source.call_at(last).map_or(0..0, |it| it + 1..source.close(it)),
                fingerprint: self.lexed.fingerprint(span.clone()),
                span,
            }
        };
        (parts.into_iter().map(attribute).collect(), close + 1)
    }

    fn using(&mut self, start: usize, signature_end: usize) -> usize {
        let source = self.source;
        let is_global = source.word(start) == Some("global");
        let first = start + 1 + usize::from(is_global);
        let end = source.find(signature_end, source.len(), b";");
        let (kind, target) = match source.word(first) {
            Some(alias) if source.punct(signature_end) == b'=' => {
                let name = self.unaliased(source.type_name_end(signature_end + 1));
                self.aliases.extend(name.map(|name| (alias, name)));
                (UsingKind::Alias(alias.to_owned()), signature_end + 1)
            }
            Some("static") => (UsingKind::Static, first + 1),
            _ => (UsingKind::Namespace, first),
        };
        let fingerprint = super::hash((&self.scope.namespace, self.lexed.fingerprint(start..end)));
        let namespace = self.scope.namespace.clone();
        self.outline.usings.push(Using {
            kind,
            is_global,
            namespace,
            target: target..end,
            fingerprint,
        });
        end + 1
    }

    fn namespace(&mut self, at: usize, end: usize) -> usize {
        let source = self.source;
        let last = source.path_end(at);
        let block = source.punct(end) == b'{';
        // Each branch of an `#if` may name another one.
        self.outline.unclear |= last + 1 != end || (!block && !self.scope.namespace.is_empty());
        if block {
            self.enclosing.push(self.scope.clone());
        }
        for part in (at..=last).filter_map(|it| source.word(it)) {
            let namespace = &mut self.scope.namespace;
            if namespace.len() + part.len() > MAX_NAME_BYTES {
                self.outline.unclear = true;
                break;
            }
            namespace.extend((!namespace.is_empty()).then_some('.'));
            namespace.push_str(part);
        }
        end + 1
    }

    /// The type whose name stands at `at` and whose header ends at `end`, without its bases.
    fn new_type(&mut self, kind: TypeKind, head: Head, at: usize, end: usize) -> Type {
        let source = self.source;
        let outer = self.scope.owner.map(|index| &self.outline.types[index]);
        let name = source.word(at).unwrap_or_default();
        self.outline.unclear |= name.len() > MAX_NAME_BYTES;
        let renames = |it: &Attribute| {
            it.name == "TestFixture"
                && it.arguments.clone().any(|at| source.word(at) == Some("TestName"))
        };
        Type {
            kind,
            namespace: self.scope.namespace.clone(),
            outer: outer.map_or_else(String::new, |it| [&it.outer, &it.name, "+"].concat()),
            parent: self.scope.owner,
            name: name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned(),
            at,
            header: head.start..end,
            modifiers: head.modifiers,
            is_record: source.word(head.signature.start) == Some("record"),
            arity: source.arity(at).unwrap_or(1),
            is_renamed: outer.is_some_and(|it| it.arity > 0 || it.is_renamed)
                || head.attributes.iter().any(renames),
            bases: Vec::new(),
            attributes: head.attributes,
            condition: source.condition(at),
            fingerprint: self.lexed.fingerprint(head.start..end),
        }
    }

    fn type_declaration(&mut self, head: Head, keyword: usize) -> usize {
        let source = self.source;
        let end = head.signature.end;
        let block = source.punct(end) == b'{';
        let kind = match source.word(keyword) {
            Some("struct") => TypeKind::Struct,
            Some("interface") => TypeKind::Interface,
            Some("enum") => TypeKind::Enum,
            _ => TypeKind::Class,
        };
        let header_end = if block && kind == TypeKind::Enum { self.block_end(end) } else { end };
        let mut declared = self.new_type(kind, head, keyword + 1, header_end);
        self.read_bases(&mut declared, end);
        if !block && !declared.is_record && source.condition(end) == Condition::Sometimes {
            // The header again, in another branch of an `#if` that had its own brace.
            self.outline.context = super::hash((self.outline.context, declared.fingerprint));
            match self.scope.owner.map(|index| &mut self.outline.types[index]) {
                Some(first) if first.name == declared.name => {
                    first.bases.append(&mut declared.bases);
                    first.header.end = end;
                }
                _ => self.outline.unclear = true,
            }
            return end + 1;
        }
        self.outline.types.push(declared);
        if block && kind != TypeKind::Enum {
            self.enclosing.push(self.scope.clone());
            self.scope.owner = Some(self.outline.types.len() - 1);
        }
        header_end.max(end + 1)
    }

    fn read_bases(&mut self, declared: &mut Type, end: usize) {
        let source = self.source;
        let (mut at, mut in_constraints) = (declared.at + 1, false);
        while at < end {
            match (source.punct(at), source.word(at)) {
                (b'<', _) => at = source.after_type_arguments(at).max(at + 1) - 1,
                (b'(', _) => at = source.close(at),
                (_, Some("where")) => in_constraints = true,
                // The header again, in another branch of an `#if`.
                _ if self.is_type_keyword(at) => {
                    self.outline.unclear |= source.word(at + 1) != Some(&declared.name);
                    in_constraints = false;
                    at += 1;
                }
                (_, Some(word)) if !in_constraints && Modifier::of(word).is_none() => {
                    at = source.type_name_end(at);
                    let base = self.unaliased(at).map(|name| Base { name: name.to_owned(), at });
                    declared.bases.extend(base);
                }
                (b'[', _) => at = source.close(at),
                _ => {}
            }
            at += 1;
        }
    }

    fn block_end(&mut self, open: usize) -> usize {
        let close = self.source.close(open);
        self.outline.unclear |= self.source.punct(close) != b'}';
        close + 1
    }
}
