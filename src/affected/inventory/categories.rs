//! NUnit's categories of a test: its own, its class's, its base classes' and its assembly's.

use rustc_hash::FxHashMap;

use crate::affected::strings::Evaluator;
use crate::project::{MemberId, ScriptId, Symbols, TypeId};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Attribute, MemberKind, Span, Type};

#[derive(Clone)]
pub struct Categories {
    pub names: Vec<String>,
    /// False if one could not be read, or if only some of the test's cases may have it.
    pub are_complete: bool,
}

impl Default for Categories {
    fn default() -> Self {
        Self { names: Vec::new(), are_complete: true }
    }
}

pub struct CategoryReader<'s, 'a> {
    symbols: &'s Symbols<'a>,
    /// The project's subclasses of `CategoryAttribute`, by their names without `Attribute`.
    subclasses: FxHashMap<&'a str, TypeId>,
    of_assemblies: FxHashMap<AssemblyId, Categories>,
    /// Whether any code gives single test cases a category as it makes them.
    cases_may_differ: bool,
}

impl<'s, 'a> CategoryReader<'s, 'a> {
    pub fn new(symbols: &'s Symbols<'a>) -> Self {
        let subclasses = symbols.types.iter().enumerate();
        let subclasses = subclasses.filter(|(_, it)| it.derives_from(&["CategoryAttribute"]));
        let mut reader = Self {
            symbols,
            subclasses: subclasses
                .map(|(id, it)| (it.first().name.trim_end_matches("Attribute"), id))
                .collect(),
            of_assemblies: FxHashMap::default(),
            cases_may_differ: symbols
                .scripts
                .iter()
                .any(|it| it.script.source.mentions("SetCategory")),
        };
        for (id, script) in symbols.scripts.iter().enumerate().filter(|(_, it)| it.is_at_head) {
            for attribute in &script.script.outline.assembly_attributes {
                let mut categories =
                    reader.of_assemblies.remove(&script.assembly).unwrap_or_default();
                reader.add(id, attribute, &mut categories);
                reader.of_assemblies.insert(script.assembly, categories);
            }
        }
        reader
    }

    /// `parts` are the declarations of the class and of its bases.
    pub fn of_class(
        &self,
        class: TypeId,
        parts: impl Iterator<Item = (ScriptId, &'a Type)>,
    ) -> Categories {
        let assembly = self.symbols.types[class].assembly;
        let mut categories = self.of_assemblies.get(&assembly).cloned().unwrap_or_default();
        for (script, part) in parts {
            // Of several `[TestFixture(...)]`, each is a fixture with categories of its own.
            let is_repeated =
                part.attributes.iter().filter(|it| it.name == "TestFixture").count() > 1;
            for attribute in &part.attributes {
                if is_repeated && self.named_argument(script, attribute).is_some() {
                    categories.are_complete = false;
                } else {
                    self.add(script, attribute, &mut categories);
                }
            }
        }
        categories
    }

    pub fn of_method(&self, method: MemberId, of_class: &Categories) -> Categories {
        let member = &self.symbols.members[method];
        let mut categories = of_class.clone();
        for attribute in &member.declaration.attributes {
            self.add(member.script, attribute, &mut categories);
        }
        categories.names.sort_unstable();
        categories.names.dedup();
        categories
    }

    fn add(&self, script: ScriptId, attribute: &Attribute, categories: &mut Categories) {
        let named = self.named_argument(script, attribute);
        match (attribute.name.as_str(), named) {
            ("Category", _) => match self.constant(script, attribute.arguments.clone()) {
                Some(name) => categories.names.push(name),
                None => categories.are_complete = false,
            },
            // Unity's performance testing package.
            ("Performance", _) => categories.names.push("Performance".to_owned()),
            ("TestFixture", Some(list)) => match self.constant(script, list) {
                Some(list) => categories.names.extend(list.split(',').map(str::to_owned)),
                None => categories.are_complete = false,
            },
            (_, Some(_)) => categories.are_complete = false,
            ("TestCaseSource" | "TestFixtureSource", _) => {
                categories.are_complete &= !self.cases_may_differ
            }
            (name, _) => match self.subclasses.get(name) {
                Some(&class) if self.has_constructor(class) => categories.are_complete = false,
                Some(_) => categories.names.push(name.to_owned()),
                None => {}
            },
        }
    }

    /// A constructor may pass any name on. Without one, the category is named after the class.
    fn has_constructor(&self, class: TypeId) -> bool {
        let mut members =
            self.symbols.lineage(class).flat_map(|it| &self.symbols.types[it].members);
        members.any(|&it| self.symbols.members[it].declaration.kind == MemberKind::Constructor)
    }

    /// The value in `Category = ...`.
    fn named_argument(&self, script: ScriptId, attribute: &Attribute) -> Option<Span> {
        let source = &self.symbols.scripts[script].script.source;
        let is_category = |it: &Span| {
            source.word(it.start) == Some("Category") && source.punct(it.start + 1) == b'='
        };
        let argument =
            source.split(attribute.arguments.clone(), b',').into_iter().find(is_category)?;
        Some(argument.start + 2..argument.end)
    }

    fn constant(&self, script: ScriptId, expression: Span) -> Option<String> {
        let values = Evaluator::new(self.symbols).constant(script, expression);
        let [value] = <[String; 1]>::try_from(values).ok()?;
        (!value.contains('*')).then_some(value)
    }
}
