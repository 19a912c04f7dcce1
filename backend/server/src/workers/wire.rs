//! What a server and its worker say to each other: a head of JSON, and then plain bytes.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The head of a message to a worker. `None` cancels the job before it.
pub type Order<J> = Option<J>;

/// The head of a worker's answer.
#[derive(Serialize, serde::Deserialize)]
pub enum Reply {
    Done { is_repeatable: bool },
    Refused { status: u16, code: String, message: String },
}

pub fn send(mut to: impl Write, head: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let head = serde_json::to_vec(head)?;
    to.write_all(&[&head.len().to_le_bytes()[..], &bytes.len().to_le_bytes(), &head].concat())?;
    to.write_all(bytes)
}

/// Also gives the number of bytes that follow.
pub fn read_head<T: DeserializeOwned>(mut from: impl Read) -> io::Result<(T, usize)> {
    let mut lengths = [[0; size_of::<usize>()]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let [of_head, of_bytes] = lengths.map(usize::from_le_bytes);
    Ok((serde_json::from_slice(&read_bytes(from, of_head)?)?, of_bytes))
}

pub fn read_bytes(mut from: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}
