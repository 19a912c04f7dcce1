; RUN: llc -mtriple=thumbv7m-none-eabi < %s | FileCheck %s

; Its checks were written by hand, so no script may replace them.
; CHECK: lsls
; CHECK: eor
define void @flip_if(ptr %p, i32 %a, i32 %b, i1 %c) {
entry:
  %x = xor i32 %a, %b
  br i1 %c, label %then, label %done
then:
  store i32 %x, ptr %p
  br label %done
done:
  ret void
}
