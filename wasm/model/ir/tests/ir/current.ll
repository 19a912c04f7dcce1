source_filename = "all.c"
target datalayout = "e-p:32:32-i64:64"

module asm "nop"

%pair = type <{ i8, %"a b" }>
%"a b" = type { [2 x i16] }

$group = comdat any

@0 = private unnamed_addr constant [3 x i8] c"a\00\FF", section "s", comdat($group), align 2
@wide = thread_local(localexec) global { i256, fp128, half, float, double } { i256 -3, fp128 0xL00000000000000003FFF000000000000, half 0xH3C00, float 0x3FB99999A0000000, double -2.500000e-01 }
@place = global ptr blockaddress(@flow, %5)

@next = alias i8, getelementptr inbounds (i8, ptr @0, i32 1)

define internal fastcc zeroext i1 @flow(i32 %0, ptr byval(%pair) align 4 %p) personality ptr @throws {
  switch i32 %0, label %2 [
    i32 7, label %5
  ]

2:                                                ; preds = %1
  invoke void (...) @throws(i32 %0) [ "deopt"(i32 1) ]
          to label %5 unwind label %3

3:                                                ; preds = %2
  %4 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  resume { ptr, i32 } %4

5:                                                ; preds = %2, %1
  %6 = phi i1 [ true, %1 ], [ false, %2 ]
  ret i1 %6
}

; Function Attrs: nounwind
define <2 x float> @data(ptr %p, <2 x float> %v) #0 {
entry:
  %slot = alloca i64, i32 2, align 8
  %old = atomicrmw volatile umax ptr %p, i32 1 syncscope("singlethread") acquire, align 4
  %swap = cmpxchg weak ptr %p, i32 %old, i32 0 seq_cst monotonic, align 4
  %seen = load atomic i32, ptr %p unordered, align 4, !range !0
  %sum = fadd nnan nsz <2 x float> %v, splat (float 1.000000e+00)
  %mix = shufflevector <2 x float> %v, <2 x float> %sum, <2 x i32> <i32 3, i32 poison>
  tail call void asm sideeffect "dmb", "~{memory}"() #0
  ret <2 x float> %mix
}

declare void @throws(...)

attributes #0 = { nounwind }

!0 = !{i32 0, i32 9}
