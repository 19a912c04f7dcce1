; RUN: llc -mtriple=aarch64 < %s | FileCheck %s
; It fails, under lit too: the multiplication becomes a shift.

; CHECK-LABEL: times_eight:
; CHECK: mul
define i32 @times_eight(i32 %x) {
  %product = mul i32 %x, 8
  ret i32 %product
}
