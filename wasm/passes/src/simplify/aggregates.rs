//! Fields that are read from a struct or an array that was just put together.

use passlens_ir::Op;

use super::{Rewrite, Site, rules};

const LONGEST_CHAIN: usize = 128;

pub fn extract_chain(site: &mut Site) -> Option<Rewrite> {
    let Op::ExtractValue { aggregate: whole, indices } = site.op else { return None };
    let mut aggregate = *whole;
    for _ in 0..LONGEST_CHAIN {
        let Some(Op::InsertValue { aggregate: below, element, indices: written }) =
            site.function.op_of(aggregate)
        else {
            break;
        };
        let why = format!("that is what {} puts there", site.name(aggregate));
        match indices.strip_prefix(&written[..]) {
            Some([]) => return Rewrite::value(&rules::EXTRACT_CHAIN, *element, why),
            Some(inside) => {
                return Rewrite::op(
                    &rules::EXTRACT_CHAIN,
                    Op::ExtractValue { aggregate: *element, indices: inside.to_vec() },
                    why,
                );
            }
            None if written.starts_with(indices) => break,
            None => aggregate = *below,
        }
    }
    let why = format!("the inserts since {} are to other fields", site.name(aggregate));
    Rewrite::op(
        &rules::EXTRACT_CHAIN,
        Op::ExtractValue { aggregate, indices: indices.clone() },
        why,
    )
    .filter(|_| aggregate != *whole)
}
