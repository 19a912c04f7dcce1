; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s --check-prefixes=CHECK,WIDE
; RUN: llc -mtriple=i686-linux-gnu -O1 %s -o %t.s
; RUN: FileCheck %s --input-file %t.s
; RUN: not llc -mtriple=x86_64 -run-pass=no-such-pass -x=mir %s -o /dev/null

; CHECK-LABEL: sum:
; WIDE: leal (%rdi,%rsi), %eax
; CHECK: ret
define i32 @sum(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}
