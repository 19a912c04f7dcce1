//! libFuzzer has the `main`, and the library what it calls.

#![no_main]

use passlens_fuzz as _;
