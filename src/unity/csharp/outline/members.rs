//! Reads one member of a type: what kind it is, its name, and where it ends.

use super::{Head, Reader};
use crate::unity::csharp::declarations::*;
use crate::unity::csharp::source::Span;

/// A field declaration with more names than this is not understood.
const MAX_DECLARATORS: usize = 256;

impl Reader<'_> {
    /// The position after the member whose signature ends at `body`.
    fn member_end(&mut self, body: usize) -> usize {
        let source = self.source;
        let mut end = body;
        if source.punct(end) == b'{' {
            end = self.block_end(end);
        }
        if end == body || source.punct(end) == b'=' {
            end = source.find(end, source.len(), b";");
            self.outline.unclear |= source.punct(end) != b';';
            end += usize::from(source.punct(end) == b';');
        }
        end
    }

    /// Reads the member that starts with `head`, and returns where the next declaration begins.
    pub(super) fn member(&mut self, head: Head) -> usize {
        let source = self.source;
        let body = head.signature.end..self.member_end(head.signature.end);
        let end = body.end;
        if head.signature.is_empty() {
            // Another body of the last member, in another branch of an `#if`.
            match self.outline.members.last_mut().filter(|it| it.span.end == head.start) {
                Some(last) => {
                    (last.span.end, last.body.end) = (end, end);
                    last.fingerprint = self.lexed.fingerprint(last.span.clone());
                }
                None => self.outline.unclear = true,
            }
            return end;
        }
        let (kind, at, parameters) = self.signature(head.signature.clone());
        if head.modifiers.has(Modifier::Delegate) && source.punct(head.signature.start) != b'*' {
            let declared = self.new_type(TypeKind::Delegate, head, at, end);
            self.outline.types.push(declared);
            return end;
        }
        let Some(owner) = self.scope.owner else {
            self.outline.unclear = true;
            return end;
        };
        let conditions = head.attributes.iter().map(|it| it.span.start).chain([at]);
        let member = Member {
            kind,
            owner,
            at,
            span: head.start..end,
            modifiers: head.modifiers,
            type_span: head.signature.start..at,
            parameters,
            body,
            condition: conditions.map(|it| source.condition(it)).max().unwrap_or_default(),
            attributes: head.attributes,
            fingerprint: self.lexed.fingerprint(head.start..end),
        };
        let more = if kind == MemberKind::Field { self.more_declarators(at..end) } else { vec![] };
        let more: Vec<Member> = more.iter().map(|&at| Member { at, ..member.clone() }).collect();
        self.outline.members.push(member);
        self.outline.members.extend(more);
        end
    }

    /// Where the names after the first stand in `a = 1, b, c;`.
    fn more_declarators(&mut self, declarators: Span) -> Vec<usize> {
        let parts = self.source.split(declarators, b',');
        self.outline.unclear |= parts.len() > MAX_DECLARATORS;
        let starts = parts.iter().skip(1).take(MAX_DECLARATORS).map(|it| it.start);
        starts.filter(|&at| self.source.word(at).is_some()).collect()
    }

    /// A member's kind, where its name stands, and its parameters.
    fn signature(&self, signature: Span) -> (MemberKind, usize, Option<Span>) {
        let source = self.source;
        let between = |open: usize| Some(open + 1..source.close(open));
        let (mut at, mut name) = (signature.start, signature.start);
        while at < signature.end {
            match (source.word(at), source.punct(at)) {
                (Some("operator"), _) => {
                    let open = source.find(at, signature.end, b"(");
                    return (MemberKind::Operator, at, between(open));
                }
                (Some("this"), _) => return (MemberKind::Indexer, at, between(at + 1)),
                (Some(word), _) => {
                    name = at;
                    at = source.after_type_arguments(at + 1);
                    if source.punct(at) == b'(' && Modifier::of(word).is_none() {
                        let has_type = (signature.start..name).any(|it| source.word(it).is_some());
                        let kind =
                            if has_type { MemberKind::Method } else { MemberKind::Constructor };
                        return (kind, name, between(at));
                    }
                }
                (_, b',') => return (MemberKind::Field, name, None),
                (_, b'(' | b'[') => at = source.close(at) + 1,
                _ => at += 1,
            }
        }
        let is_field = matches!(source.punct(signature.end), b';' | b'=');
        (if is_field { MemberKind::Field } else { MemberKind::Property }, name, None)
    }
}
