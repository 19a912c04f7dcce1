; opt -passes=loop-vectorize -force-vector-width=2 -force-vector-interleave=1
; Right: a counterexample. The overlap check holds for one round of the outer loop, but the scopes that
; the vectoriser adds speak of the whole call, and the second round reads what the first wrote.
target datalayout = "e-p:64:64-i64:64"

define void @there_and_back(ptr %a, ptr %b, i64 %n) {
entry:
  br label %round
round:
  %from = phi ptr [ %a, %entry ], [ %to, %turn ]
  %to = phi ptr [ %b, %entry ], [ %from, %turn ]
  %last = phi i1 [ false, %entry ], [ true, %turn ]
  br label %add
add:
  %i = phi i64 [ 0, %round ], [ %next, %add ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr %q
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %turn, label %add
turn:
  br i1 %last, label %exit, label %round
exit:
  ret void
}
