; Right: passes. It is not UTF-8, and reaches opt byte for byte.
; RUN: opt -S %s | FileCheck %s
; CHECK: c"caf\E9"
@s = constant [4 x i8] c"café"
