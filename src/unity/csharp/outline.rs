//! The declarations of a script: namespaces, types and members. Bodies are passed over.

use super::source::{ARROW, Condition, Source, Span};

/// Types and namespaces nested deeper than this are not understood.
const MAX_NESTING: usize = 64;
/// A longer namespace or type name is not understood.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub struct Outline {
    pub types: Vec<Type>,
    /// In the order of the source.
    pub members: Vec<Member>,
    /// Whether it has a `global using`.
    pub global_using: bool,
    /// Whether it has an attribute for the whole assembly, or a module initializer.
    pub assembly_attribute: bool,
    /// Whether declarations may be missing or wrong.
    pub unclear: bool,
}

#[derive(Debug, Default)]
pub struct Type {
    pub namespace: String,
    /// `Outer+` for a nested type.
    pub outer: String,
    pub name: String,
    /// Where its name stands.
    pub at: usize,
    pub is_class: bool,
    pub is_abstract: bool,
    pub is_generic: bool,
    /// Whether NUnit's name for it cannot be told: it has a `TestName`, or lies in a generic type.
    pub is_renamed: bool,
    /// Each base's last name, and whether it has type arguments.
    pub bases: Vec<(String, bool)>,
    /// Last names, without `Attribute`.
    pub attributes: Vec<String>,
    pub condition: Condition,
}

#[derive(Debug)]
pub struct Member {
    /// An index into [`Outline::types`].
    pub owner: usize,
    /// Where its name stands.
    pub at: usize,
    /// All of it, attributes included.
    pub span: Span,
    /// Between the parentheses; `None` for a field or property.
    pub parameters: Option<Span>,
    /// Those of a method.
    pub attributes: Vec<String>,
    pub condition: Condition,
}

impl Type {
    /// As NUnit spells it, without type arguments.
    pub fn full_name(&self) -> String {
        let dot = if self.namespace.is_empty() { "" } else { "." };
        [&self.namespace, dot, &self.outer, &self.name].concat()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|it| it == attribute)
    }
}

impl Outline {
    pub fn member_at(&self, at: usize) -> Option<&Member> {
        let index = self.members.partition_point(|member| member.span.end <= at);
        self.members.get(index).filter(|member| member.span.contains(&at))
    }
}

#[derive(Clone, Default)]
struct Scope {
    namespace: String,
    owner: Option<usize>,
}

#[derive(Default)]
struct Attributes {
    names: Vec<String>,
    renames: bool,
    condition: Condition,
}

struct Reader<'a> {
    source: &'a Source,
    outline: Outline,
    scope: Scope,
    enclosing: Vec<Scope>,
    aliases: rustc_hash::FxHashMap<&'a str, &'a str>,
}

pub fn read(source: &Source) -> Outline {
    let mut reader = Reader {
        source,
        outline: Outline::default(),
        scope: Scope::default(),
        enclosing: Vec::new(),
        aliases: Default::default(),
    };
    let mut at = 0;
    while at < source.len() && reader.enclosing.len() <= MAX_NESTING {
        at = reader.declaration(at).max(at + 1);
    }
    reader.outline.unclear |= source.damaged || !reader.enclosing.is_empty();
    reader.outline
}

const TYPE_KEYWORDS: [&str; 5] = ["class", "struct", "interface", "enum", "record"];
const MODIFIERS: [&str; 16] = [
    "public",
    "private",
    "protected",
    "internal",
    "static",
    "virtual",
    "override",
    "abstract",
    "sealed",
    "async",
    "readonly",
    "unsafe",
    "extern",
    "new",
    "partial",
    "delegate",
];

impl<'a> Reader<'a> {
    /// Reads the declaration at `start`, and returns where the next begins.
    fn declaration(&mut self, start: usize) -> usize {
        let source = self.source;
        let (attributes, at) = self.attributes(start);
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
            (Some("global"), Some("using")) => {
                self.outline.global_using = true;
                self.using(end)
            }
            (Some("using"), _) | (Some("extern"), Some("alias")) => self.using(end),
            (Some("namespace"), _) => self.namespace(at + 1, end),
            _ => {
                let head = (at..end).take_while(|&it| source.word(it).is_some());
                let mut keywords = head.filter(|&it| self.is_type_keyword(it));
                match keywords.next() {
                    Some(keyword) => self.type_declaration(at, keyword, end, attributes),
                    None => self.member(start, at..end, attributes),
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

    fn last_name(&self, at: usize) -> Option<&'a str> {
        let name = self.source.word(self.source.path_end(at))?;
        Some(self.aliases.get(name).copied().unwrap_or(name))
    }

    fn attributes(&mut self, mut at: usize) -> (Attributes, usize) {
        let source = self.source;
        let mut found = Attributes::default();
        while source.punct(at) == b'[' {
            let close = source.close(at);
            let target = source.word(at + 1).filter(|_| source.punct(at + 2) == b':');
            if matches!(target, Some("assembly" | "module")) {
                self.outline.assembly_attribute = true;
            } else {
                for part in source.split(at + if target.is_some() { 3 } else { 1 }..close, b',') {
                    let name = self.last_name(part.start).unwrap_or_default();
                    let name = name.strip_suffix("Attribute").unwrap_or(name);
                    self.outline.assembly_attribute |= name == "ModuleInitializer";
                    found.renames |= name == "TestFixture"
                        && part.clone().any(|it| source.word(it) == Some("TestName"));
                    found.condition = found.condition.max(source.condition(at));
                    found.names.push(name.to_owned());
                }
            }
            at = close + 1;
        }
        (found, at)
    }

    fn using(&mut self, end: usize) -> usize {
        let source = self.source;
        if source.punct(end) == b'='
            && let (Some(alias), Some(name)) = (source.word(end - 1), self.last_name(end + 1))
        {
            self.aliases.insert(alias, name);
        }
        source.find(end, source.len(), b";") + 1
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

    fn new_type(&mut self, at: usize) -> Type {
        let outer = self.scope.owner.map(|index| &self.outline.types[index]);
        let name = self.source.word(at).unwrap_or_default();
        self.outline.unclear |= name.len() > MAX_NAME_BYTES;
        Type {
            namespace: self.scope.namespace.clone(),
            outer: outer.map_or_else(String::new, |it| [&it.outer, &it.name, "+"].concat()),
            name: name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned(),
            at,
            is_generic: self.source.punct(at + 1) == b'<',
            is_renamed: outer.is_some_and(|it| it.is_generic || it.is_renamed),
            condition: self.source.condition(at),
            ..Type::default()
        }
    }

    fn type_declaration(
        &mut self,
        start: usize,
        keyword: usize,
        end: usize,
        attributes: Attributes,
    ) -> usize {
        let source = self.source;
        let mut declared = self.new_type(keyword + 1);
        declared.is_class = matches!(source.word(keyword), Some("class" | "record"));
        declared.is_abstract = (start..keyword).any(|it| source.word(it) == Some("abstract"));
        declared.is_renamed |= attributes.renames;
        declared.attributes = attributes.names;
        let (mut at, mut constraints) = (keyword + 2, false);
        while at < end {
            match (source.punct(at), source.word(at)) {
                (b'<', _) => at = source.after_type_arguments(at).max(at + 1) - 1,
                (b'(', _) => at = source.close(at),
                (b':' | b',', _) if !constraints => {
                    let generic = source.punct(source.path_end(at + 1) + 1) == b'<';
                    declared
                        .bases
                        .extend(self.last_name(at + 1).map(|name| (name.to_owned(), generic)));
                }
                (_, Some("where")) => constraints = true,
                // The header again, in another branch of an `#if`.
                _ if self.is_type_keyword(at) => {
                    self.outline.unclear |= source.word(at + 1) != Some(&declared.name);
                    constraints = false;
                }
                _ => {}
            }
            at += 1;
        }
        let block = source.punct(end) == b'{';
        if !block
            && source.word(keyword) != Some("record")
            && source.condition(end) == Condition::Sometimes
        {
            // The same, where each branch had its own brace.
            match self.scope.owner.map(|index| &mut self.outline.types[index]) {
                Some(first) if first.name == declared.name => {
                    first.bases.append(&mut declared.bases)
                }
                _ => self.outline.unclear = true,
            }
            return end + 1;
        }
        self.outline.types.push(declared);
        if block && source.word(keyword) == Some("enum") {
            return self.block_end(end);
        } else if block {
            self.enclosing.push(self.scope.clone());
            self.scope.owner = Some(self.outline.types.len() - 1);
        }
        end + 1
    }

    fn block_end(&mut self, open: usize) -> usize {
        let close = self.source.close(open);
        self.outline.unclear |= self.source.punct(close) != b'}';
        close + 1
    }

    fn member(&mut self, start: usize, header: Span, attributes: Attributes) -> usize {
        let source = self.source;
        let (name, parameters) = self.member_name(header.clone());
        let mut end = header.end;
        if source.punct(end) == b'{' {
            end = self.block_end(end);
        }
        if end == header.end || source.punct(end) == b'=' {
            end = source.find(end, source.len(), b";");
            self.outline.unclear |= source.punct(end) != b';';
            end += usize::from(source.punct(end) == b';');
        }
        let is_delegate = (header.start..name).any(|it| source.word(it) == Some("delegate"));
        match self.scope.owner {
            _ if is_delegate => {
                let declared = self.new_type(name);
                self.outline.types.push(declared);
            }
            Some(owner) => self.outline.members.push(Member {
                owner,
                at: name,
                span: start..end,
                attributes: if parameters.is_some() { attributes.names } else { Vec::new() },
                parameters,
                condition: attributes.condition.max(source.condition(name)),
            }),
            None => self.outline.unclear = true,
        }
        end
    }

    /// Where a member's name stands, and its parameters if it is a method.
    fn member_name(&self, header: Span) -> (usize, Option<Span>) {
        let source = self.source;
        let (mut at, mut last) = (header.start, header.start);
        while at < header.end {
            if let Some(word) = source.word(at) {
                last = at;
                at = source.after_type_arguments(at + 1);
                if source.punct(at) == b'(' && !MODIFIERS.contains(&word) {
                    return (last, Some(at + 1..source.close(at)));
                }
            } else if matches!(source.punct(at), b'(' | b'[') {
                at = source.close(at) + 1;
            } else {
                at += 1;
            }
        }
        (last, None)
    }
}
