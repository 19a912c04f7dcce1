//! Groups changes by their pass, and those of one pass by what it did differently.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::report::{Change, Concern, Cost, Edit, Kind, Shape};

/// A kind of its own takes this many changes, and a fifth of those of its pass.
const FEWEST_ALIKE: usize = 3;
const SHARE: usize = 5;
const NAMED_OPCODES: usize = 3;

/// How alike the changes of a kind are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    Edit(&'a Edit),
    Shape(Shape),
    Pass,
}

/// `changes` are in order, and so are the kinds and the changes of each.
pub fn of(changes: &[Change]) -> Vec<Kind> {
    let mut by_pass = BTreeMap::<_, Vec<usize>>::new();
    for (index, change) in changes.iter().enumerate() {
        let alarm = change.is_alarming().then_some(change.concern);
        by_pass.entry((alarm, &change.pass)).or_default().push(index);
    }
    let mut kinds = vec![];
    for ((_, pass), members) in by_pass {
        let enough = if pass.is_some() { FEWEST_ALIKE.max(members.len() / SHARE) } else { 1 };
        let mut rest = members;
        for likeness in
            [|edit| Likeness::Edit(edit), |edit| Likeness::Shape(edit.shape), |_| Likeness::Pass]
                as [fn(&Edit) -> Likeness; 3]
        {
            let mut groups = BTreeMap::<_, Vec<usize>>::new();
            for index in rest.drain(..) {
                groups.entry(likeness(&changes[index].edit)).or_default().push(index);
            }
            for (likeness, group) in groups {
                let is_worth_a_kind = match likeness {
                    Likeness::Edit(_) => pass.is_some() && group.len() >= enough,
                    Likeness::Shape(_) => group.len() >= enough,
                    Likeness::Pass => true,
                };
                if is_worth_a_kind { kinds.push(kind(changes, group)) } else { rest.extend(group) }
            }
            rest.sort_unstable();
        }
    }
    kinds.sort_by_key(|kind| (kind.concern, Reverse(kind.changes.len()), kind.changes[0]));
    kinds
}

fn kind(all: &[Change], changes: Vec<usize>) -> Kind {
    let members: Vec<&Change> = changes.iter().map(|&index| &all[index]).collect();
    Kind {
        pass: members[0].pass.clone(),
        title: title(&members),
        concern: members[0].concern,
        tests: members.iter().map(|change| &change.test).collect::<BTreeSet<_>>().len(),
        cost: members.iter().fold(Cost::default(), |sum, change| sum.plus(&change.cost)),
        changes,
    }
}

/// As the new side has it.
fn title(members: &[&Change]) -> String {
    let shape = members[0].edit.shape;
    let lost = commonest(members.iter().flat_map(|change| &change.edit.lost));
    let gained = commonest(members.iter().flat_map(|change| &change.edit.gained));
    match shape {
        _ if members[0].concern == Concern::Counterexample => "the results differ".into(),
        _ if members.iter().any(|change| change.edit.shape != shape) => "various changes".into(),
        Shape::Fails => "fails".into(),
        Shape::Recovers => "no longer fails".into(),
        Shape::More => format!("more {gained}"),
        Shape::Fewer => format!("fewer {lost}"),
        Shape::Replaced => format!("{gained} in place of {lost}"),
        Shape::Moved => "the same instructions in another order".into(),
        Shape::Operands => "other operands".into(),
        Shape::Details => "other flags, attributes or numbers".into(),
        Shape::Lone => "functions that only one side has".into(),
        Shape::Elsewhere => "output outside the functions".into(),
        Shape::Spelling => "checks that depend on spelling".into(),
    }
}

fn commonest<'a>(opcodes: impl Iterator<Item = &'a String>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    opcodes.for_each(|opcode| *counts.entry(opcode).or_default() += 1);
    let mut all: Vec<_> = counts.into_iter().collect();
    all.sort_by_key(|(_, count)| Reverse(*count));
    let named = all.iter().take(NAMED_OPCODES).map(|(opcode, _)| format!("`{opcode}`"));
    let more = (all.len() > NAMED_OPCODES).then(|| "…".to_owned());
    named.chain(more).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_changes_read_as_a_few_kinds_and_an_alarm_is_in_none_of_them() {
        let change = |number: usize| {
            let (shape, gained) = match number % 20 {
                0..10 => (Shape::More, vec!["COPY".into()]),
                10..19 => (Shape::More, vec![format!("OP{number}")]),
                _ => (Shape::Operands, vec![]),
            };
            Change {
                test: format!("{}.ll", number / 2),
                pass: Some("sink".into()),
                concern: if number == 0 { Concern::Counterexample } else { Concern::Worse },
                edit: Edit { shape, lost: vec![], gained },
                ..Change::default()
            }
        };
        let kinds = of(&(0..200).map(change).collect::<Vec<_>>());
        let kinds: Vec<_> =
            kinds.iter().map(|it| (&*it.title, it.changes.len(), it.tests)).collect();
        assert_eq!(
            kinds,
            [
                ("the results differ", 1, 1),
                ("more `COPY`", 99, 50),
                ("more `OP10`, `OP11`, `OP110`, …", 90, 50),
                ("other operands", 10, 10)
            ]
        );
    }
}
