//! The run-time routines of ARM's ABI, by the names that the interpreter knows.

/// Both names are without their `__`.
pub fn usual_name(name: &str) -> &str {
    let Some(own) = name.strip_prefix("aeabi_").or(name.strip_prefix("gnu_")) else { return name };
    let own = if own.starts_with("mem") { own.trim_end_matches(['4', '8']) } else { own };
    let mut pairs = NAMES.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.find(|pair| pair.0 == own.trim_end_matches("_ieee")).map_or(name, |pair| pair.1)
}

const NAMES: &str = "
    idiv=divsi3 idivmod=divsi3 uidiv=udivsi3 uidivmod=udivsi3 ldivmod=divdi3 uldivmod=udivdi3
    lmul=muldi3 llsl=ashldi3 llsr=lshrdi3 lasr=ashrdi3
    memcpy=memcpy memmove=memmove memset=memfill memclr=bzero
    fadd=addsf3 fsub=subsf3 fmul=mulsf3 fdiv=divsf3 dadd=adddf3 dsub=subdf3 dmul=muldf3 ddiv=divdf3
    fcmpeq=iseqsf2 fcmplt=isltsf2 fcmple=islesf2 fcmpgt=isgtsf2 fcmpge=isgesf2 fcmpun=unordsf2
    dcmpeq=iseqdf2 dcmplt=isltdf2 dcmple=isledf2 dcmpgt=isgtdf2 dcmpge=isgedf2 dcmpun=unorddf2
    f2iz=fixsfsi f2uiz=fixunssfsi f2lz=fixsfdi f2ulz=fixunssfdi
    d2iz=fixdfsi d2uiz=fixunsdfsi d2lz=fixdfdi d2ulz=fixunsdfdi
    i2f=floatsisf ui2f=floatunsisf l2f=floatdisf ul2f=floatundisf
    i2d=floatsidf ui2d=floatunsidf l2d=floatdidf ul2d=floatundidf
    f2d=extendsfdf2 h2f=extendhfsf2 d2f=truncdfsf2 f2h=truncsfhf2 d2h=truncdfhf2";
