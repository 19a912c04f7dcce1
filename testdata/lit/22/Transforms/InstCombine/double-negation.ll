; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; CHECK-LABEL: @twice(
; CHECK-NEXT: ret i32 %x
define i32 @twice(i32 %x) {
  %once = sub i32 0, %x
  %twice = sub i32 0, %once
  ret i32 %twice
}
