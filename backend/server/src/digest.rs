//! Names that are derived from content.

use sha2::{Digest, Sha256};

/// 80 bits of SHA-256, in 16 characters that are safe in addresses and file names.
///
/// Short links are named by this, so it may never change.
pub fn digest(parts: &[&[u8]]) -> String {
    const CROCKFORD: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..16]
        .iter()
        .map(|byte| char::from(CROCKFORD[usize::from(byte % 32)]))
        .collect()
}
