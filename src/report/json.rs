//! JSON that reads back exactly and is still harmless in a terminal or a CI log.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

use super::harmless::{is_unsafe, replace_command_brackets};

/// Writes `document`, usually the results, as indented JSON.
pub fn json(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write(document, PrettyFormatter::new(), out)
}

/// Writes `document` as one line of JSON.
pub fn json_line(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write(document, CompactFormatter, out)
}

fn write(document: &impl Serialize, layout: impl Formatter, out: &mut dyn Write) -> io::Result<()> {
    document.serialize(&mut Serializer::with_formatter(&mut *out, Escaping(layout)))?;
    out.write_all(b"\n")
}

/// Escapes more than JSON requires. No line can start with `::`, since strings start with a quote.
struct Escaping<F>(F);

macro_rules! delegate {
    ($($method:ident($($argument:ident: $type:ty)?)),*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $argument: $type)?) -> io::Result<()> {
            self.0.$method(out $(, $argument)?)
        }
    )*};
}

impl<F: Formatter> Formatter for Escaping<F> {
    delegate!(
        begin_array(),
        begin_array_value(first: bool),
        end_array_value(),
        end_array(),
        begin_object(),
        begin_object_key(first: bool),
        begin_object_value(),
        end_object_value(),
        end_object()
    );

    /// JSON as a user wrote it. Only white space can be unsafe outside its strings.
    fn write_raw_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        self.write_string_fragment(out, &fragment.replace(['\t', '\r', '\n'], " "))
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if !fragment.contains(|c| c == '[' || is_unsafe(c)) {
            return out.write_all(fragment.as_bytes());
        }
        for c in replace_command_brackets(fragment, "\\u005b").chars() {
            if is_unsafe(c) {
                write!(out, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(out, "{c}")?;
            }
        }
        Ok(())
    }
}
