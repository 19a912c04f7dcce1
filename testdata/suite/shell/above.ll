; RUN: llvm-link -S %s %S/../Inputs/shared.ll | FileCheck %s
; RUN: opt -S < %p/../Inputs/shared.ll | diff -I ModuleID - %s.expected
; CHECK: define i32 @shared
