//! Calls from the page to a WebAssembly module. Both the call and its answer are JSON.

mod typescript;

use serde::{Deserialize, Serialize};

pub use typescript::Declarations;

/// An error is a sentence for the user.
pub type Outcome<T> = Result<T, String>;

/// Lists the methods of a type that the page may call. It defines `dispatch`, and a test that keeps
/// their TypeScript current. `dispatch::<false>` lacks those marked `where WHOLE`, and their code.
#[macro_export]
macro_rules! protocol {
    (
        $session:ty, $typescript:literal;
        $($method:ident($($param:ident: $type:ty),*) -> $result:ty $(where $whole:ident)?;)*
    ) => {
        pub fn dispatch<const WHOLE: bool>(
            session: &mut $session,
            method: &str,
            params: &str,
        ) -> $crate::Outcome<String> {
            match method {
                $(stringify!($method) $(if $whole)? => {
                    #[derive(serde::Deserialize)]
                    struct Params { $($param: $type),* }
                    let Params { $($param),* } = $crate::from_json(params)?;
                    $crate::to_json::<$result>(&session.$method($($param),*)?)
                })*
                _ => Err(format!("the core has no method `{method}`")),
            }
        }

        #[test]
        fn the_pages_types_are_current() {
            let mut declarations = $crate::Declarations::new(file!(), env!("CARGO_PKG_NAME"));
            $(
                let params = [$((stringify!($param), declarations.type_of::<$type>())),*];
                let result = declarations.type_of::<$result>();
                declarations.method(stringify!($method), &params, &result);
            )*
            expect_test::expect_file![$typescript].assert_eq(&declarations.text());
        }
    };
}

/// Defines the class `Facade`, which a worker makes its calls through. `$install` is given a source
/// of tables, which asks the worker for them. The worker also does the demangling.
#[macro_export]
macro_rules! facade {
    ($session:ident, $dispatch:expr, $($install:path),+) => {
        use wasm_bindgen::prelude::wasm_bindgen;

        #[wasm_bindgen]
        extern "C" {
            fn load_tables(target: &str) -> Vec<u8>;
            #[cfg(target_family = "wasm")]
            fn readable_name(symbol: &str) -> Option<String>;
        }

        #[wasm_bindgen]
        #[derive(Default)]
        pub struct Facade($session);

        #[wasm_bindgen]
        impl Facade {
            #[wasm_bindgen(constructor)]
            pub fn new() -> Self {
                // A bare trap would say only "unreachable".
                std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
                $($install(|place| load_tables(passlens_targets::FOLDERS[place]).into());)+
                #[cfg(target_family = "wasm")]
                passlens_demangle::install(readable_name);
                Self::default()
            }

            pub fn call(&mut self, method: &str, params: &str) -> String {
                $crate::answer($dispatch(&mut self.0, method, params))
            }
        }
    };
}

pub fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Outcome<T> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

pub fn to_json<T: Serialize>(value: &T) -> Outcome<String> {
    serde_json::to_string(value).map_err(|error| error.to_string())
}

/// `{"ok": RESULT}` or `{"error": MESSAGE}`.
pub fn answer(outcome: Outcome<String>) -> String {
    match outcome {
        Ok(json) => format!("{{\"ok\":{json}}}"),
        Err(message) => format!("{{\"error\":{}}}", to_json(&message).unwrap_or_default()),
    }
}
