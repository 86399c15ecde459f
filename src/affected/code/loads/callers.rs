//! The places that use a method, property or field, judged by its name and its number of arguments.

use super::Tracer;
use crate::affected::code::values::Site;
use crate::unity::csharp::Member;

/// Callers further away than this are not followed.
const MAX_CALLERS: usize = 6;

impl<'a> Tracer<'a> {
    /// The uses of `member`, and whether the search was finished.
    pub(super) fn callers(&mut self, site: &Site<'a>, member: &Member) -> (Vec<Site<'a>>, bool) {
        let (source, symbols) = (&site.script.source, &self.code.symbols);
        let name = source.word(member.at).unwrap_or_default();
        let owner = &site.script.outline.types[member.owner].name;
        let has = |word| (member.span.start..member.at).any(|at| source.word(at) == Some(word));
        let parameters = member.parameters.clone().map(|it| source.split(it, b','));
        let is_extension = member
            .parameters
            .clone()
            .is_some_and(|mut it| it.any(|at| source.word(at) == Some("this")));
        let is_static = has("static") && !is_extension;
        let takes = |count: usize| {
            parameters.as_ref().is_none_or(|all| {
                let optional = |it: &&std::ops::Range<usize>| {
                    (*it).clone().any(|at| {
                        source.punct(at) == b'='
                            || matches!(source.word(at), Some("params" | "this"))
                    })
                };
                let is_variadic =
                    all.last().is_some_and(|it| source.word(it.start) == Some("params"));
                count + all.iter().filter(optional).count() >= all.len()
                    && (count <= all.len() || is_variadic)
            })
        };
        let is_private =
            !(has("public") || has("internal") || has("protected") || source.mentions("partial"));
        let mut files = if is_private { vec![site.file] } else { symbols.users_of_file(site.file) };
        if !is_private && self.code.catalog.is_test_code(site.file) {
            files.extend(self.code.heirs.of(&[owner]).into_iter().map(|(file, _)| file));
            files.sort_unstable();
            files.dedup();
        }
        let mut callers = Vec::new();
        for file in files.into_iter().filter(|&it| self.world.is_at_head(it)) {
            let Some(script) = self.world.files[file].script() else {
                continue;
            };
            let tokens = &script.source;
            if self.evaluator.chain.len() > MAX_CALLERS || !self.evaluator.spend(tokens.len() / 16)
            {
                return (callers, false);
            }
            // `[TestCaseSource(typeof(Levels), "All")]` names a member in a string.
            let quoted = (self.code.catalog.has_fixtures(file)
                && tokens.strings().any(|it| it == name))
            .then(|| (0..tokens.len()).find(|&at| tokens.string(at) == Some(name)));
            for at in tokens.positions(name, 0..tokens.len()).chain(quoted.flatten()) {
                let is_declaration = script.outline.member_at(at).is_none_or(|it| it.at == at);
                let is_other = is_static && tokens.qualifier(at).is_some_and(|it| it != owner);
                let is_loop = self.evaluator.chain.iter().any(|it| (it.file, it.at) == (file, at));
                if is_declaration || is_other || is_loop {
                    continue;
                }
                let caller = Site::new(file, script, at);
                let is_call = tokens.call_at(at).is_some();
                // A constructor's name is the type's, and mostly stands for that.
                if if is_call { takes(caller.arguments.len()) } else { name != owner } {
                    if !self.evaluator.spend(200) {
                        return (callers, false);
                    }
                    callers.push(caller);
                }
            }
        }
        (callers, true)
    }
}
