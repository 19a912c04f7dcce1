//! A rule is declared once, beside the code that applies it. Reasons refer to that declaration,
//! and `xtask rules` writes the tables of `docs/rules` from it.

/// One thing that a pass checks or does. Declare it with [`rules!`](crate::rules).
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Users search for it and store it, so it never changes: `lanai.compare.flags-live-out`.
    pub id: &'static str,
    /// What would have to change for the pass to decide otherwise.
    pub remedy: Option<&'static str>,
    /// The page never shows this, so its modules leave it out.
    #[cfg(not(target_family = "wasm"))]
    pub manual: Manual,
}

/// What only the manual says of a rule.
#[derive(Debug, PartialEq, Eq)]
pub struct Manual {
    pub kind: RuleKind,
    /// When the rule applies; for a [`RuleKind::Check`], what it demands.
    pub checks: &'static str,
    pub why: &'static str,
    /// A file under `fixtures` that shows the rule, or `None` if no file does.
    pub fixture: Option<&'static str>,
}

/// How a rule shows in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Applied,
    Declined,
    /// Applied or declined.
    Either,
    Warning,
    /// A line in the checklist of another rule's reason.
    Check,
}

/// Declares each rule as a `static`, and `ALL` as the list of them, in the manual's order.
///
/// ```text
/// passlens_base::rules! {
///     DELAY_SLOT = Declined "lanai.nop.delay-slot" {
///         checks: "The `NOP` fills a delay slot.",
///         why: "The next instruction would run in the slot.",
///         remedy: "Another instruction would have to take the slot.",
///         fixture: Some("lanai/drop-nops.mir"),
///     }
/// }
/// ```
#[macro_export]
macro_rules! rules {
    (@remedy) => { None };
    (@remedy $remedy:literal) => { Some($remedy) };
    ($($name:ident = $kind:ident $id:literal {
        checks: $checks:literal,
        why: $why:literal,
        $(remedy: $remedy:literal,)?
        fixture: $fixture:expr,
    })*) => {
        $(
            #[doc = $checks]
            pub static $name: $crate::trace::Rule = $crate::trace::Rule {
                id: $id,
                remedy: $crate::rules!(@remedy $($remedy)?),
                #[cfg(not(target_family = "wasm"))]
                manual: $crate::trace::Manual {
                    kind: $crate::trace::RuleKind::$kind,
                    checks: $checks,
                    why: $why,
                    fixture: $fixture,
                },
            };
        )*

        pub const ALL: &[&$crate::trace::Rule] = &[$(&$name),*];
    };
}
