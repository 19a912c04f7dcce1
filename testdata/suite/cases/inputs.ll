; Right: passes, on either engine and through a link.
; RUN: opt -S -passes=dce %s | FileCheck %S/../Inputs/returns.txt
define i32 @f(i32 %a) {
  %unused = mul i32 %a, 3
  ret i32 %a
}
