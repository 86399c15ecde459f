//! What a name stands for: a parameter, a local, or a member of this or another type.

use rustc_hash::FxHashMap;

use super::{Evaluator, Scope, Site, Values, bounded, gap, product};
use crate::affected::world::{FileId, World};
use crate::unity::csharp::{ARROW, Member, Script, Source, Span};

pub(super) fn string_members<'a>(
    world: &World<'a>,
) -> FxHashMap<&'a str, Vec<(FileId, &'a Script, &'a Member)>> {
    let mut members: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for &(file, _, script) in world.scripts.iter().filter(|it| world.is_at_head(it.0)) {
        let source = &script.source;
        for member in &script.outline.members {
            // `string`, `string[]`, `string?` or `List<string>`.
            let mut before = (member.span.start..member.at).rev().take(3);
            if let Some("string" | "String" | "DirectoryInfo") =
                before.find_map(|at| source.word(at))
                && let Some(name) = source.word(member.at)
            {
                members.entry(name).or_default().push((file, script, member));
            }
        }
    }
    members
}

/// A parameter's name, and the expression of its default.
fn parameter(source: &Source, span: Span) -> (Option<&str>, Option<Span>) {
    let equals = source.find(span.start, span.end, b"=");
    (source.word(equals.wrapping_sub(1)), (equals < span.end).then_some(equals + 1..span.end))
}

fn has_modifier(script: &Script, member: &Member, modifiers: &[&str]) -> bool {
    let mut words = (member.span.start..member.at).filter_map(|at| script.source.word(at));
    words.any(|word| modifiers.contains(&word))
}

impl<'a> Evaluator<'a> {
    /// The value of the name at `at`.
    pub(super) fn binding(
        &mut self,
        scope: Scope<'a>,
        at: usize,
        qualifier: Option<&str>,
    ) -> Values {
        let (source, outline) = (&scope.script.source, &scope.script.outline);
        let name = source.word(at).unwrap_or_default();
        if qualifier.is_none()
            && let Some(member) = outline.member_at(at)
        {
            let passed = self.argument(scope, member, name);
            let body =
                member.parameters.as_ref().map_or(member.at + 1, |it| it.end)..member.span.end;
            if let Some(values) = self.assigned(scope, name, body, passed) {
                return values;
            }
        }
        let named = self.members.get(name).map_or(&[][..], Vec::as_slice);
        let owner =
            |it: &(FileId, &'a Script, &'a Member)| it.1.outline.types[it.2.owner].name.as_str();
        let is_test = |file| self.code.catalog.is_test_code(file);
        let among = |keep: &dyn Fn(&(FileId, &'a Script, &'a Member)) -> bool| {
            Some(named.iter().copied().filter(keep).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let found = match qualifier.filter(|it| !["this", "base"].contains(it)) {
            Some(class) => among(&|it| owner(it) == class),
            // Else a base class, another part of this class or a `using static`; else a test's further ancestors.
            None => among(&|it| it.0 == scope.file)
                .or_else(|| among(&|it| source.mentions(owner(it))))
                .or_else(|| among(&|it| is_test(it.0) && is_test(scope.file))),
        };
        let Some(mut found) = found else {
            return gap();
        };
        if found.iter().any(|it| has_modifier(it.1, it.2, &["abstract", "virtual"])) {
            found.retain(|it| !has_modifier(it.1, it.2, &["abstract"]));
            found.extend(among(&|it| has_modifier(it.1, it.2, &["override"])).unwrap_or_default());
        }
        if found.is_empty() || !self.spend(named.len() * 50) {
            return gap();
        }
        let values = found.into_iter().flat_map(|(file, script, member)| {
            self.member(Scope { file, script, level: None }, member, name)
        });
        bounded(values.collect())
    }

    /// What the caller passes, if `name` is a parameter of `member`.
    fn argument(&mut self, scope: Scope<'a>, member: &Member, name: &str) -> Option<Values> {
        let source = &scope.script.source;
        let parameters = source.split(member.parameters.clone()?, b',');
        let index =
            parameters.iter().position(|it| parameter(source, it.clone()).0 == Some(name))?;
        let has = |at: usize, word| parameters[at].clone().any(|it| source.word(it) == Some(word));
        let default = parameter(source, parameters[index].clone()).1;
        let Some(level) = scope.level else {
            return Some(gap());
        };
        let passed = match self.chain.get(level + 1).cloned() {
            Some(caller) if has(0, "this") && index == 0 => {
                Some((caller.clone(), vec![receiver(&caller)]))
            }
            Some(caller)
                if !caller.arguments.is_empty() || default.is_some() || has(index, "params") =>
            {
                let position = index - usize::from(has(0, "this"));
                let spans = caller.passed(position, name, has(index, "params"));
                Some((caller, spans))
            }
            Some(_) => None,
            None => {
                self.needs_caller = true;
                None
            }
        };
        Some(match (passed, default) {
            (Some((Site { file, script, .. }, spans)), _) if !spans.is_empty() => {
                self.either(Scope { file, script, level: Some(level + 1) }, spans)
            }
            (_, Some(default)) => self.value(Scope { level: None, ..scope }, default),
            (Some(_), None) if has(index, "params") => Vec::new(),
            _ => gap(),
        })
    }

    /// `initial`, and whatever `span` assigns to `name` or loops it over. `None` if there is neither.
    fn assigned(
        &mut self,
        scope: Scope<'a>,
        name: &str,
        span: Span,
        initial: Option<Values>,
    ) -> Option<Values> {
        let source = &scope.script.source;
        if !self.spend(span.len() / 8) {
            return Some(gap());
        }
        let mut values = initial;
        for at in source.positions(name, span.clone()) {
            let is_own =
                source.punct(at.wrapping_sub(1)) != b'.' || source.qualifier(at) == Some("this");
            let (start, appends) =
                match (source.punct(at + 1), source.punct(at + 2), source.word(at + 1)) {
                    _ if !is_own || self.active.contains(&(scope.file, at)) => continue,
                    (b'=', ..) | (.., Some("in")) => (at + 2, false),
                    (b'+', b'=', _) => (at + 3, true),
                    (b'.', ..) if matches!(source.word(at + 2), Some("Add" | "AddRange")) => {
                        (at + 4, false)
                    }
                    // A lambda's parameter.
                    (ARROW, ..) if matches!(source.punct(at - 1), b'(' | b',') => (at + 1, false),
                    _ => continue,
                };
            if !self.spend(0) {
                return Some(gap());
            }
            self.active.push((scope.file, at));
            let more = self.value(scope, start..source.find(start, span.end, b";,"));
            self.active.pop();
            let values = values.get_or_insert_default();
            values.extend(if appends { product(values, "", &more) } else { more });
            *values = bounded(std::mem::take(values));
        }
        values
    }

    /// A field's or property's assignments, and what a property or method returns.
    fn member(&mut self, scope: Scope<'a>, member: &Member, name: &str) -> Values {
        let source = &scope.script.source;
        if self.active.contains(&(scope.file, member.span.start)) {
            return Vec::new();
        }
        self.active.push((scope.file, member.span.start));
        let end = member.span.end;
        let header = source.find(member.at, end, &[b'{', b'=', b';', ARROW]);
        let returns = source.positions("return", member.span.clone());
        let getters = source.positions("get", member.span.clone()).map(|at| at + 1).chain([header]);
        let initializer = Some(source.find(member.at, end, b"="))
            .filter(|&at| at < end && source.punct(at - 1) == b'}');
        let starts =
            returns.chain(getters.filter(|&at| source.punct(at) == ARROW)).chain(initializer);
        let results: Vec<Span> = starts.map(|at| at + 1..source.find(at + 1, end, b";")).collect();
        let mut values = (!results.is_empty()).then(|| self.either(scope, results));
        if member.parameters.is_none() && source.punct(header) != ARROW {
            let is_fixed = has_modifier(scope.script, member, &["const"]);
            let span = if is_fixed { member.span.clone() } else { 0..source.len() };
            values = self.assigned(scope, name, span, values);
            let is_constant =
                is_fixed || has_modifier(scope.script, member, &["readonly", "static"]);
            let is_public_field =
                source.punct(header) != b'{' && has_modifier(scope.script, member, &["public"]);
            if !is_constant
                && (is_public_field || has_modifier(scope.script, member, &["SerializeField"]))
            {
                // The inspector can set it.
                values.get_or_insert_default().extend(gap());
            }
        }
        self.active.pop();
        values.unwrap_or_else(gap)
    }
}

/// The expression before the dot of a call, if it is a name, a literal or a `new`.
pub(in crate::affected::code) fn receiver(site: &Site) -> Span {
    const MAX_TOKENS: usize = 200;
    let source = &site.script.source;
    let Some(last) = site.at.checked_sub(2).filter(|_| source.punct(site.at - 1) == b'.') else {
        return 0..0;
    };
    let creates = |&at: &usize| {
        source.word(at) == Some("new")
            && source.find(at, site.at, b"(") < last
            && source.find(source.find(at, site.at, b"(") + 1, site.at, &[]) == last
    };
    let start = match source.punct(last) {
        b')' => (last.saturating_sub(MAX_TOKENS)..last).rev().find(creates).unwrap_or(last),
        _ => source.path_start(last),
    };
    start..last + 1
}

impl Site<'_> {
    /// The argument called `name`, or else the one at `position`; with `rest`, those after it too.
    pub fn passed(&self, position: usize, name: &str, rest: bool) -> Vec<Span> {
        let source = &self.script.source;
        let label =
            |span: &Span| source.word(span.start).filter(|_| source.punct(span.start + 1) == b':');
        if let Some(named) = self.arguments.iter().find(|it| label(it) == Some(name)) {
            return vec![named.clone()];
        }
        let from_position =
            self.arguments.iter().skip(position).take(if rest { usize::MAX } else { 1 });
        from_position.filter(|it| label(it).is_none()).cloned().collect()
    }
}
