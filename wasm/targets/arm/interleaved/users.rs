//! Rewrites the other users of a load, so that only shuffles are left.

use passlens_base::trace::Reason;
use passlens_ir::{InstId, Op, TypeId, Value};

use super::{Decision, Editor, rules};

/// What reads a load.
#[derive(Default)]
pub struct Users {
    pub shuffles: Vec<InstId>,
    /// With the lane that each takes.
    pub extracts: Vec<(InstId, u128)>,
    /// Shuffles of arithmetic on the load, with that arithmetic.
    pub behind_arithmetic: Vec<(InstId, InstId)>,
    pub other: Option<InstId>,
}

impl Users {
    pub fn of(editor: &Editor, load: InstId) -> Self {
        let is_split = |id: InstId| matches!(editor.function[id].op, Op::Shuffle { rhs, .. } if editor.module.is_undefined(rhs));
        let (mut users, mut all) = (Self::default(), editor.users(load));
        all.dedup();
        for user in all {
            match editor.function[user].op {
                Op::ExtractElement { index, .. } if editor.module.as_number(index).is_some() => {
                    users.extracts.extend(editor.module.as_number(index).map(|lane| (user, lane)));
                }
                Op::Binary { .. } => {
                    let next = editor.users(user);
                    if next.is_empty() || !next.iter().all(|&id| is_split(id)) {
                        users.other = Some(user);
                    } else {
                        users
                            .behind_arithmetic
                            .extend(next.into_iter().map(|shuffle| (shuffle, user)));
                    }
                }
                _ if is_split(user) => users.shuffles.push(user),
                _ => users.other = Some(user),
            }
        }
        users
    }

    pub fn all_shuffles(&self) -> impl Iterator<Item = InstId> {
        self.shuffles
            .iter()
            .copied()
            .chain(self.behind_arithmetic.iter().map(|&(shuffle, _)| shuffle))
    }
}

/// Makes each extract read a shuffle that has its lane. Either all are rewritten, or none.
pub fn redirect_extracts(editor: &mut Editor, users: &Users) -> Decision {
    let mut sources = vec![];
    for &(extract, lane) in &users.extracts {
        let mut before =
            users.shuffles.iter().filter(|&&shuffle| editor.dominates(shuffle, extract));
        let holder = before.find_map(|&shuffle| {
            let place =
                editor.mask(shuffle).iter().position(|one| one.map(u128::from) == Some(lane))?;
            Some((extract, shuffle, place))
        });
        sources.push(holder.ok_or_else(|| {
            let message = format!(
                "{} takes lane {lane} of the load, and no shuffle before it has that lane.",
                editor.name(extract)
            );
            Reason::declined(&rules::EXTRACT, message).about([extract])
        })?);
    }
    for (extract, shuffle, place) in sources {
        let message = format!(
            "{} now reads lane {place} of {}, and not the load.",
            editor.name(extract),
            editor.name(shuffle)
        );
        editor
            .reasons
            .push(Reason::applied(&rules::REDIRECT_EXTRACT, message).about([extract, shuffle]));
        let new = editor.build(extract, |builder| {
            let index = builder.number(TypeId::I64, place as u128);
            builder.add(
                Op::ExtractElement { vector: shuffle.into(), index },
                builder.function[extract].ty,
            )
        });
        editor.replace(extract, new);
        editor.erase(extract);
    }
    Ok(())
}

/// Turns `shuffle(a + b)` into `shuffle(a) + shuffle(b)`, and adds those of the load to `users`.
pub fn shuffle_before_arithmetic(editor: &mut Editor, load: InstId, users: &mut Users) {
    for (shuffle, arithmetic) in std::mem::take(&mut users.behind_arithmetic) {
        let Op::Binary { op, lhs, rhs } = editor.function[arithmetic].op else { continue };
        let (mask, ty) = (editor.mask(shuffle).to_vec(), editor.function[shuffle].ty);
        let (halves, result) = editor.build(shuffle, |builder| {
            let halves = [lhs, rhs].map(|lhs| {
                let rhs = builder.poison(builder.type_of(lhs));
                let half = builder.add(Op::Shuffle { lhs, rhs, mask: mask.clone() }, ty);
                builder.name_after(half, shuffle)
            });
            builder.derive_from(&[arithmetic, shuffle]);
            let result = builder.binary(op, halves[0], halves[1]);
            let flags = builder.function[arithmetic].flags;
            result.as_inst().into_iter().for_each(|id| builder.function[id].flags = flags);
            (halves, builder.name_after(result, arithmetic))
        });
        // A quirk of LLVM's `replaceBinOpShuffles`: the new instructions get no debug location.
        for id in halves.into_iter().chain([result]).filter_map(Value::as_inst) {
            editor.function[id].metadata.clear();
        }
        let of_load =
            halves.into_iter().zip([lhs, rhs]).filter(|&(_, source)| source == load.into());
        users.shuffles.extend(of_load.filter_map(|(half, _)| half.as_inst()));
        let message = format!(
            "{} is moved before the `{op}` {}, so that it reads the load itself.",
            editor.name(shuffle),
            editor.name(arithmetic)
        );
        editor.reasons.push(
            Reason::applied(&rules::THROUGH_ARITHMETIC, message).about([shuffle, arithmetic]),
        );
        editor.replace(shuffle, result);
        editor.erase(shuffle);
        if editor.users(arithmetic).is_empty() {
            editor.erase(arithmetic);
        }
    }
}
