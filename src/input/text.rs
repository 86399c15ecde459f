//! Bytes to text, for every file that people save.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::error::{Code, Error, Result};

/// Decodes by the byte order mark, else as UTF-8, else as Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let marked = Encoding::for_bom(bytes);
    let (encoding, mark) = marked.unwrap_or((UTF_8, 0));
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) => Ok(text),
        None if marked.is_none() => Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0),
        None => Err(Error::new(
            Code::Encoding,
            format!("the file is not valid {}", encoding.name()),
        )),
    }
}
