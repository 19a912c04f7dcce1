; A little of everything that the verifier has rules for. LLVM 22 accepts it.

%pair = type { i32, ptr }

$group = comdat any

@counter = common global i32 0
@table = internal constant [2 x ptr] [ptr @counter, ptr getelementptr (i8, ptr @shared, i32 2)]
@shared = weak global i32 1, comdat($group)
@outside = external global i32
@other = hidden alias i32, ptr @shared
@llvm.used = appending global [1 x ptr] [ptr @table]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

declare i32 @personality(...)
declare extern_weak void @fill(ptr sret(%pair), i32 zeroext)
declare fastcc noalias ptr @allocate(i32, float) allocsize(0)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.bswap.i32(i32)
declare float @llvm.fabs.f32(float)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)

define internal void @start() noinline optnone {
  ret void
}

define i32 @atomics(ptr nonnull %p, i32 %x, float %f) {
  %a = load atomic i32, ptr %p acquire, align 4
  %unused = load atomic i64, ptr %p unordered, align 8
  store atomic i32 1, ptr %p release, align 4
  fence seq_cst
  %b = cmpxchg ptr %p, i32 0, i32 1 acq_rel monotonic
  %c = atomicrmw add ptr %p, i32 1 seq_cst
  %d = atomicrmw fadd ptr %p, float %f monotonic
  ret i32 %a
}

define i32 @intrinsics(ptr %p, i32 %x, float %f, <4 x i1> %m, i1 %c) alwaysinline {
  %slot = alloca %pair
  call void @llvm.lifetime.start.p0(ptr %slot)
  %a = call i32 @llvm.ctlz.i32(i32 %x, i1 0)
  %b = call i32 @llvm.bswap.i32(i32 %a)
  %g = call nnan float @llvm.fabs.f32(float %f)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.memcpy.p0.p0.i32(ptr %slot, ptr %p, i32 8, i1 0)
  %s = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, <4 x i1> %m, <4 x i32> poison)
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)
  ret i32 %r
}

define i32 @calls(ptr %p, i32 %x, float %f) {
  call void @fill(ptr sret(%pair) %p, i32 zeroext 1)
  %q = tail call fastcc ptr @allocate(i32 8, float %f)
  %a = call i32 asm "mov $0, $1", "=r,r,*m,~{memory}"(i32 %x, ptr elementtype(i32) %q)
  %r = musttail call i32 @atomics(ptr %p, i32 %a, float %f)
  ret i32 %r
}

define i32 @flow(ptr %p, i1 %c) personality ptr @personality {
entry:
  %field = getelementptr %pair, ptr %p, i32 0, i32 1
  %q = load ptr, ptr %field, !nonnull !{}, !align !{i64 8}
  %x = load i32, ptr %q, !range !{i32 0, i32 2, i32 3, i32 8}, !tbaa !1
  %wide = zext i32 %x to i64
  br i1 %c, label %try, label %join, !prof !{!"branch_weights", i32 1, i32 8}
try:
  %y = invoke i32 @calls(ptr %p, i32 1, float 1.0) to label %done unwind label %pad
done:
  br label %join
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %caught
join:
  %z = phi i32 [ %x, %entry ], [ %y, %done ]
  ret i32 %z
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{!2, !3, i64 8}
!2 = !{!"pair", !3, i64 0, !3, i64 8}
!3 = !{!"int", !4, i64 0}
!4 = !{!"root"}
