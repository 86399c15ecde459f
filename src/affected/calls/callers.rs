//! The places that use a member, judged by its name and its number of arguments.

use super::Tracer;
use crate::affected::edges::runs_with_type;
use crate::affected::strings::Site;
use crate::project::{MemberId, ScriptId};
use crate::unity::csharp::{MemberKind, Modifier, Source, Span};

/// Callers further away than this are not followed.
const MAX_CALLERS: usize = 6;

#[derive(Default)]
pub struct Callers<'s> {
    /// Each use, with the member that it is in.
    pub sites: Vec<(MemberId, Site<'s>)>,
    /// Whether code can use the member in no other way. A constructor, for one, is also called by
    /// `base(...)` and `new(...)`, and a test method by NUnit.
    pub are_all: bool,
}

impl<'s> Tracer<'_, 's> {
    pub(super) fn callers(&mut self, id: MemberId) -> Callers<'s> {
        let symbols = self.sources.symbols;
        let member = &symbols.members[id];
        let mut sites = Vec::new();
        let mut is_finished = self.evaluator.chain.len() <= MAX_CALLERS;
        for script in self.users[member.name].iter().map(|&it| it as ScriptId) {
            let source = &symbols.scripts[script].script.source;
            is_finished = is_finished && self.evaluator.spend(source.len() / 16);
            if !is_finished {
                break;
            }
            for at in source.positions(symbols.names[member.name].text, 0..source.len()) {
                let Some(user) = symbols.member_at(script, at) else {
                    continue;
                };
                let site = Site::new(script, source, at);
                if symbols.members[user].declaration.at == at || !self.may_mean(id, user, &site) {
                    continue;
                }
                // A method that calls itself may pass anything on, after any number of rounds.
                let is_loop =
                    self.evaluator.chain.iter().any(|it| (it.script, it.at) == (script, at));
                is_finished = is_finished && !is_loop && self.evaluator.spend(200);
                sites.extend(is_finished.then_some((user, site)));
            }
        }
        let is_only_named = matches!(
            member.declaration.kind,
            MemberKind::Method | MemberKind::Property | MemberKind::Field
        ) && (member.declaration.stores_value(member.source)
            || !runs_with_type(symbols, id));
        Callers { are_all: is_finished && is_only_named && !sites.is_empty(), sites }
    }

    /// Whether the name at `site`, in the member `user`, can mean the member `id`.
    fn may_mean(&self, id: MemberId, user: MemberId, site: &Site) -> bool {
        let symbols = self.sources.symbols;
        let (member, around) = (&symbols.members[id], symbols.members[user].owner);
        let declaration = member.declaration;
        if member.is_private
            && symbols.types[around].outermost != symbols.types[member.owner].outermost
        {
            return false;
        }
        let is_qualified = site.source.punct(site.at.wrapping_sub(1)) == b'.';
        if declaration.is_static() && !declaration.is_extension(member.source) && is_qualified {
            let qualifier = site.source.before_type_arguments(site.at.wrapping_sub(2));
            let types = symbols.types_at(site.script, Some(around), qualifier);
            if !types.iter().any(|&it| symbols.lineage(it).any(|it| it == member.owner)) {
                return false;
            }
        }
        match &declaration.parameters {
            Some(parameters) if site.is_call() => takes(
                member.source,
                parameters.clone(),
                site.arguments.len() + usize::from(site.has_receiver(symbols, id)),
            ),
            // A constructor's name is the type's, and without a call it stands for that.
            _ => {
                declaration.kind != MemberKind::Constructor
                    && !declaration.modifiers.has(Modifier::Event)
            }
        }
    }
}

/// Whether a method with `parameters` can be called with `given` arguments.
fn takes(source: &Source, parameters: Span, given: usize) -> bool {
    let parameters = source.split(parameters, b',');
    let is_variadic = |it: &Span| it.clone().any(|at| source.word(at) == Some("params"));
    let is_optional =
        |it: &&Span| is_variadic(it) || (*it).clone().any(|at| source.punct(at) == b'=');
    given + parameters.iter().filter(is_optional).count() >= parameters.len()
        && (given <= parameters.len() || parameters.last().is_some_and(is_variadic))
}
