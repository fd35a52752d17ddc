//! Bytes to message bodies, and back.

use std::io::{BufRead, Error, ErrorKind, Read, Result};

const HEADER_BYTES: u64 = 8 * 1024;

#[derive(Clone, Copy, Debug)]
pub enum Framing {
    /// `Content-Length: N`, then an empty line.
    ContentLength,
    /// An unsigned 64-bit big-endian length.
    LengthPrefix,
}

impl Framing {
    /// Reads one body of at most `limit` bytes, or `None` if the input ends between frames.
    pub fn read(self, input: &mut impl BufRead, limit: usize) -> Result<Option<Vec<u8>>> {
        if input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let length = match self {
            Self::ContentLength => read_headers(input)?,
            Self::LengthPrefix => {
                let mut prefix = [0; 8];
                input.read_exact(&mut prefix)?;
                u64::from_be_bytes(prefix)
            }
        };
        if length == 0 || length > limit as u64 {
            return Err(invalid(format!(
                "a frame announces {length} bytes, outside 1 to {limit}"
            )));
        }
        let mut body = vec![0; length as usize];
        input.read_exact(&mut body)?;
        Ok(Some(body))
    }

    /// The whole frame for a body.
    pub fn encode(self, body: &[u8]) -> Vec<u8> {
        let mut frame = match self {
            Self::ContentLength => format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes(),
            Self::LengthPrefix => (body.len() as u64).to_be_bytes().to_vec(),
        };
        frame.extend_from_slice(body);
        frame
    }
}

fn read_headers(input: &mut impl BufRead) -> Result<u64> {
    let mut headers = input.take(HEADER_BYTES);
    let mut length = None;
    loop {
        let mut line = String::new();
        headers.read_line(&mut line)?;
        let Some(line) = line.strip_suffix('\n') else {
            return Err(match headers.limit() {
                0 => invalid(format!("a frame's headers exceed {HEADER_BYTES} bytes")),
                _ => ErrorKind::UnexpectedEof.into(),
            });
        };
        let line = line.strip_suffix('\r').unwrap_or(line);
        if line.is_empty() {
            return length.ok_or_else(|| invalid("a frame has no Content-Length"));
        }
        let (name, value) = line
            .split_once(':')
            .ok_or_else(|| invalid(format!("{line:?} is not a header")))?;
        if name.eq_ignore_ascii_case("content-length")
            && length.replace(parse_length(value.trim())?).is_some()
        {
            return Err(invalid("a frame repeats Content-Length"));
        }
    }
}

fn parse_length(text: &str) -> Result<u64> {
    // `parse` alone would take a plus sign.
    let length = text.parse().ok().filter(|_| !text.starts_with('+'));
    length.ok_or_else(|| invalid(format!("{text:?} is not a length")))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidData, message.into())
}
