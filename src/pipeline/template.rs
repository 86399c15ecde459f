//! The user's own comment template, from `report.template`.

use std::path::Path;

use crate::error::Result;
use crate::input::text;
use crate::job::Context;
use crate::report::comment;

pub struct Template {
    /// The file, as an error names it.
    pub name: String,
    pub source: String,
}

impl Template {
    /// Reads the file, and checks its syntax.
    pub fn read(context: &Context, configured: &Path) -> Result<Self> {
        let path = context.path(configured)?;
        let name = context.workspace.name(&path);
        let source =
            text::read_file(&path, comment::MAX_TEMPLATE_BYTES, &name)?.replace("\r\n", "\n");
        comment::check(&source).map_err(|error| error.in_file(&name))?;
        Ok(Self { name, source })
    }
}
