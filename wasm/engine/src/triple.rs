//! The spelling that `opt` gives the triple of `-mtriple`.

const VENDORS: &str = "apple pc scei sie fsl ibm img mti nvidia csr amd mesa suse oe intel";
const SYSTEMS: &str = "aix amdhsa amdpal cuda darwin dragonfly driverkit emscripten freebsd fuchsia \
    haiku ios linux macos netbsd openbsd rtems solaris tvos uefi wasi watchos win32 windows xros zos";
const ENVIRONMENTS: &str =
    "android coff cygnus eabi elf gnu itanium macabi macho msvc musl simulator";

/// Puts each part in its place in `arch-vendor-system-environment`, with `unknown` in the gaps.
pub fn normalize(triple: &str) -> String {
    let (mut parts, mut given): (Vec<&str>, Vec<_>) = (vec![], triple.split('-').collect());
    given.sort_by_key(|part| passlens_isa::Target::from_triple(part).is_none());
    for part in given {
        let is_in = |list: &str| list.split(' ').any(|known| part.starts_with(known));
        let place = [VENDORS, SYSTEMS, ENVIRONMENTS].into_iter().position(is_in);
        let gap = place.filter(|_| !parts.is_empty()).map_or(0, |place| place + 1);
        parts.resize(gap.max(parts.len()), "");
        parts.push(part);
    }
    // The `none` of `arm-none-eabi` is its system.
    if let [_, vendor @ "none", system @ "", _] = &mut parts[..] {
        std::mem::swap(vendor, system);
    }
    if let Some(system @ (&mut "win32" | &mut "windows")) = parts.get_mut(2) {
        *system = "windows";
        parts.extend((parts.len() == 3).then_some("msvc"));
    }
    let named = parts.into_iter().map(|part| if part.is_empty() { "unknown" } else { part });
    named.collect::<Vec<_>>().join("-")
}

#[test]
fn triples_are_spelled_as_opt_spells_them() {
    passlens_targets::install();
    for (given, spelled) in [
        ("arm", "arm"),
        ("arm-none", "arm-none"),
        ("arm-eabi", "arm-unknown-unknown-eabi"),
        ("armv7--eabi", "armv7-unknown-unknown-eabi"),
        ("armv7a-none-eabi", "armv7a-unknown-none-eabi"),
        ("armv7-linux-gnueabi", "armv7-unknown-linux-gnueabi"),
        ("armv7-none-linux-gnueabi", "armv7-none-linux-gnueabi"),
        ("thumbv7-apple-ios", "thumbv7-apple-ios"),
        ("linux-arm-gnueabihf", "arm-unknown-linux-gnueabihf"),
        ("thumbv7-windows", "thumbv7-unknown-windows-msvc"),
        ("thumbv7m-macho", "thumbv7m-unknown-unknown-macho"),
    ] {
        assert_eq!(normalize(given), spelled);
    }
}
