//! What a name can hold: a parameter, a local, or a field, property or method of some type.
//!
//! Every place that can write to the variable is looked at. One that is not understood makes the
//! value unknown, and so does a field that code elsewhere, or the Inspector, can set.

use super::{Evaluator, Scope, Values, bounded, gap, product};
use crate::project::{MemberId, TypeId};
use crate::unity::csharp::{ARROW, Member, MemberKind, Modifier, Source, Span};

/// Words after which a name is used. After any other word, the name is being declared.
const BEFORE_A_USE: [&str; 12] =
    ["return", "in", "await", "case", "else", "is", "as", "throw", "when", "and", "or", "not"];
/// Members of a collection that do not add to it.
const READ_ONLY: [&str; 12] = [
    "Count", "Length", "Contains", "ToArray", "ToList", "Select", "Where", "Any", "All", "First",
    "ForEach", "Clear",
];

/// What one occurrence of a variable's name does to it.
enum Write {
    /// It gets the value of the expression that starts here, or that is added to it as an element.
    Assigns(usize),
    /// `+=`, which a loop may repeat, so that only the start stays known.
    Appends,
    /// `out`, `ref`, a tuple, a pattern, or a parameter of a lambda or local function.
    Unknown,
    /// It is handed on or has a method called, which changes it only if it is a collection.
    MayGrow,
}

fn is_declared_at(source: &Source, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    let ends_type = source.punct(before) == b'>' && source.before_type_arguments(before) != before;
    let ends_array = source.punct(before) == b']' && source.punct(at.wrapping_sub(2)) == b'[';
    ends_type || ends_array || source.word(before).is_some_and(|it| !BEFORE_A_USE.contains(&it))
}

fn write_at(source: &Source, at: usize, end: usize) -> Option<Write> {
    const MAX_LIST_TOKENS: usize = 200;
    let closing = |from: usize| source.find(from, end.min(from + MAX_LIST_TOKENS), &[]);
    let is_target = |at| matches!(source.punct(at), b'=' | ARROW) || source.word(at) == Some("in");
    match (source.punct(at + 1), source.punct(at + 2), source.punct(at + 3)) {
        (b'=', ..) => Some(Write::Assigns(at + 2)),
        _ if source.word(at + 1) == Some("in") => Some(Write::Assigns(at + 2)),
        (b'?', b'?', b'=') => Some(Write::Assigns(at + 4)),
        (b'+', b'=', _) => Some(Write::Appends),
        (b'[', ..) => is_target(closing(at + 2) + 1).then(|| Write::Assigns(closing(at + 2) + 2)),
        (b'.', ..) => match source.word(at + 2)? {
            "Add" | "AddRange" => Some(Write::Assigns(at + 4)),
            member => (!READ_ONLY.contains(&member)).then_some(Write::MayGrow),
        },
        (ARROW, ..) => Some(Write::Unknown),
        (b';', ..) if is_declared_at(source, at) => None,
        _ if is_declared_at(source, source.path_start(at)) => Some(Write::Unknown),
        (b',' | b')', ..) => {
            let close = closing(at + 1);
            let is_tuple = source.punct(close) == b')' && is_target(close + 1);
            let is_iterated = source.word(at.wrapping_sub(1)) == Some("in");
            if is_tuple { Some(Write::Unknown) } else { (!is_iterated).then_some(Write::MayGrow) }
        }
        (b';', ..) => Some(Write::MayGrow),
        _ => None,
    }
}

/// Whether the expression at `start` makes a list or a set, which unlike an array can grow.
fn is_growable(source: &Source, start: usize) -> bool {
    let after_type = source.after_type_arguments(source.type_name_end(start + 1) + 1);
    source.word(start) == Some("new")
        && (source.punct(start + 1) == b'(' || source.punct(after_type - 1) == b'>')
}

/// A parameter's name, and the expression of its default.
fn parameter(source: &Source, span: Span) -> (Option<&str>, Option<Span>) {
    let equals = source.find(span.start, span.end, b"=");
    (source.word(equals.wrapping_sub(1)), (equals < span.end).then_some(equals + 1..span.end))
}

impl<'a> Evaluator<'_, 'a> {
    /// The values of the name at `at`.
    pub(super) fn variable(&mut self, scope: Scope<'a>, at: usize) -> Values {
        let (symbols, source) = (self.symbols, scope.source);
        let name = source.word(at).unwrap_or_default();
        let around = symbols.member_at(scope.script, at).map(|it| &symbols.members[it]);
        let mut values = Vec::new();
        if let Some(member) =
            around.map(|it| it.declaration).filter(|_| source.qualifier(at).is_none())
        {
            let passed = self.argument(scope, member, name);
            let is_parameter = passed.is_some();
            let body =
                member.parameters.as_ref().map_or(member.body.start, |it| it.end)..member.span.end;
            values = self.written(scope, name, body.clone(), passed.unwrap_or_default());
            // A local may share its name with a field that other blocks of the method mean.
            let is_local = source.positions(name, body).any(|it| is_declared_at(source, it));
            if is_parameter || (is_local && self.members_at(scope, at).is_empty()) {
                return if values.is_empty() && !is_parameter { gap() } else { values };
            }
        }
        let members = self.members_at(scope, at);
        if members.is_empty() || !self.spend(members.len() * 50) {
            return gap();
        }
        values.extend(members.into_iter().flat_map(|it| self.member(it)));
        bounded(values)
    }

    /// The members that the name at `at` can mean, with those that override them.
    /// There are none if it follows an expression whose type is not known.
    fn members_at(&self, scope: Scope<'a>, at: usize) -> Vec<MemberId> {
        let (symbols, script) = (self.symbols, &self.symbols.scripts[scope.script]);
        let Some(name) = script.name_at(at) else {
            return Vec::new();
        };
        let in_header =
            || script.script.outline.types.iter().position(|it| it.header.contains(&at));
        let around = symbols.member_at(scope.script, at).map(|it| symbols.members[it].owner);
        let around = around.or_else(|| Some(script.types[in_header()?]));
        let owners: Vec<TypeId> = match scope.source.qualifier(at) {
            None | Some("this" | "base") => {
                let outers = std::iter::successors(around, |&it| symbols.types[it].outer);
                outers.chain(symbols.static_imports(scope.script)).collect()
            }
            Some(_) => symbols.types_at(scope.script, around, at - 2),
        };
        let mut found: Vec<MemberId> =
            owners.iter().flat_map(|&it| symbols.members_of(it, name)).collect();
        let has = |member: MemberId, modifiers: &[Modifier]| {
            symbols.members[member].declaration.modifiers.has_any(modifiers)
        };
        if found
            .iter()
            .any(|&it| has(it, &[Modifier::Abstract, Modifier::Virtual, Modifier::Override]))
        {
            found.extend(
                symbols.names[name].members.iter().filter(|&&it| has(it, &[Modifier::Override])),
            );
        }
        found.retain(|&it| {
            !has(it, &[Modifier::Abstract])
                && symbols.scripts[symbols.members[it].script].is_at_head
        });
        found
    }

    /// What the caller passes, if `name` is a parameter of `member`.
    fn argument(&mut self, scope: Scope<'a>, member: &Member, name: &str) -> Option<Values> {
        let source = scope.source;
        let parameters = source.split(member.parameters.clone()?, b',');
        let index =
            parameters.iter().position(|it| parameter(source, it.clone()).0 == Some(name))?;
        let Some(level) = scope.level else {
            return Some(gap());
        };
        let Some(caller) = self.chain.get(level + 1).cloned() else {
            self.needs_caller = true;
            return Some(gap());
        };
        let has_receiver =
            caller.has_receiver(self.symbols, self.symbols.member_at(scope.script, member.at)?);
        let passed: Vec<Span> = match index.checked_sub(usize::from(has_receiver)) {
            _ if !caller.is_call() => return Some(gap()),
            None => vec![caller.receiver()],
            Some(position) if source.word(parameters[index].start) == Some("params") => {
                caller.arguments.iter().skip(position).cloned().collect()
            }
            Some(position) => caller.argument(position, name).into_iter().collect(),
        };
        Some(match parameter(source, parameters[index].clone()).1 {
            _ if !passed.is_empty() => {
                self.either(self.scope(caller.script, Some(level + 1)), passed)
            }
            Some(default) => self.value(Scope { level: None, ..scope }, default),
            None => gap(),
        })
    }

    /// `values`, and whatever the code in `span` writes to `name`.
    fn written(&mut self, scope: Scope<'a>, name: &str, span: Span, mut values: Values) -> Values {
        let source = scope.source;
        if !self.spend(span.len() / 8) {
            return gap();
        }
        let (mut is_collection, mut may_grow, mut appended) = (false, false, Vec::new());
        for at in source.positions(name, span.clone()) {
            match write_at(source, at, span.end) {
                None => {}
                Some(Write::MayGrow) => may_grow = true,
                Some(Write::Unknown) => values.extend(gap()),
                // `path = path + "/x"`, which a loop may repeat any number of times.
                Some(_) if self.active.contains(&(scope.script, at)) => {
                    values.extend(product(&values, "", &gap()));
                }
                Some(Write::Assigns(start)) => {
                    is_collection |= is_growable(source, start);
                    values.extend(self.assigned(scope, at, start..span.end));
                }
                Some(Write::Appends) => appended = gap(),
            }
            values = bounded(values);
        }
        values.extend(product(&values, "", &appended));
        if is_collection && may_grow {
            values.extend(gap());
        }
        bounded(values)
    }

    /// The value of the expression at the start of `rest`, which is assigned to the name at `target`.
    fn assigned(&mut self, scope: Scope<'a>, target: usize, rest: Span) -> Values {
        if !self.spend(0) {
            return gap();
        }
        let statement = rest.start..scope.source.find(rest.start, rest.end, b";");
        let mut parts = scope.source.split(statement, b',');
        // `Add(key, value)` may be a dictionary's. Otherwise a comma ends the expression.
        parts.truncate(if scope.source.punct(rest.start - 1) == b'(' { 2 } else { 1 });
        self.active.push((scope.script, target));
        let values = self.either(scope, parts);
        self.active.pop();
        values
    }

    /// What a field or property can hold, or what a method returns.
    fn member(&mut self, id: MemberId) -> Values {
        let symbol = &self.symbols.members[id];
        let (member, source, scope) =
            (symbol.declaration, symbol.source, self.scope(symbol.script, None));
        let is_text = |at| matches!(source.word(at), Some("string" | "String" | "DirectoryInfo"));
        if !member.type_span.clone().any(is_text)
            || self.active.contains(&(scope.script, member.span.start))
        {
            return gap();
        }
        self.active.push((scope.script, member.span.start));
        let end = member.span.end;
        let returns = source.positions("return", member.body.clone());
        let arrows = source
            .positions("get", member.body.clone())
            .map(|at| at + 1)
            .chain([member.body.start]);
        let initializer = Some(source.close(member.body.start) + 1).filter(|&at| {
            member.kind == MemberKind::Property && at < end && source.punct(at) == b'='
        });
        let starts =
            returns.chain(arrows.filter(|&at| source.punct(at) == ARROW)).chain(initializer);
        let results: Vec<Span> = starts.map(|at| at + 1..source.find(at + 1, end, b";")).collect();
        let mut values = self.either(scope, results);
        if member.modifiers.has(Modifier::Const) {
            values = self.written(scope, member.name(source), member.span.clone(), values);
        } else if member.stores_value(source) {
            values = self.stored(id, values);
        }
        self.active.pop();
        if values.is_empty() { gap() } else { values }
    }

    /// `values`, and whatever is written to the field or automatic property `id`.
    fn stored(&mut self, id: MemberId, mut values: Values) -> Values {
        let symbols = self.symbols;
        let symbol = &symbols.members[id];
        let (member, source) = (symbol.declaration, symbol.source);
        let parts = symbols.types[symbol.owner].parts.iter().map(|&(script, _)| script);
        for script in parts.filter(|&it| symbols.scripts[it].is_at_head) {
            let scope = self.scope(script, None);
            // The declaration of a property is no write, whatever it looks like.
            let own = if script == symbol.script && member.kind == MemberKind::Property {
                member.span.clone()
            } else {
                0..0
            };
            for span in [0..own.start, own.end..scope.source.len()] {
                values = self.written(scope, member.name(source), span, values);
            }
        }
        let has_setter =
            member.body.clone().any(|at| matches!(source.word(at), Some("set" | "init")));
        let is_fixed = match member.kind {
            MemberKind::Field => member.modifiers.has(Modifier::Readonly),
            _ => !has_setter,
        };
        let is_collection = member.type_span.clone().any(|at| source.punct(at) == b'<');
        let is_set_elsewhere = !symbol.is_private && (!is_fixed || is_collection);
        // An attribute such as `[SerializeField]` or `[Inject]` has it set from outside.
        if is_set_elsewhere || !member.attributes.is_empty() {
            values.extend(gap());
        }
        values
    }
}
