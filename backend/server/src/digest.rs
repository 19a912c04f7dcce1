//! Names that are derived from content.

use sha2::{Digest, Sha256};

const CROCKFORD: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 16;

pub fn is_digest(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| CROCKFORD.contains(&byte))
}

/// 80 bits of SHA-256, in 16 characters that are safe in addresses and file names.
///
/// Short links are named by this, so it may never change.
pub fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..LENGTH]
        .iter()
        .map(|byte| char::from(CROCKFORD[usize::from(byte % 32)]))
        .collect()
}
