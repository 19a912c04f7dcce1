; RUN: llc -mtriple=thumbv7a-none-eabi %s -o - | FileCheck %s
; A loop with a branch inside, with typed pointers, which every release from 3.9 on reads.

; CHECK-LABEL: count_matches:
; CHECK: ldr
; CHECK: cmp
define i32 @count_matches(i32* %values, i32 %n, i32 %wanted, i32* %last) {
entry:
  %is_empty = icmp slt i32 %n, 1
  br i1 %is_empty, label %exit, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %count = phi i32 [ 0, %entry ], [ %counted, %latch ]
  %at = getelementptr inbounds i32, i32* %values, i32 %i
  %value = load i32, i32* %at
  %matches = icmp eq i32 %value, %wanted
  br i1 %matches, label %found, label %latch

found:
  store i32 %i, i32* %last
  %more = add i32 %count, 1
  br label %latch

latch:
  %counted = phi i32 [ %more, %found ], [ %count, %loop ]
  %next = add nsw i32 %i, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %loop, label %exit

exit:
  %result = phi i32 [ 0, %entry ], [ %counted, %latch ]
  ret i32 %result
}
