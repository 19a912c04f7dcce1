; Right: instruction selection is cleared for each function, on any target that has a vector unit.
@counter = external global i32
declare i32 @many(i32, i64, double, i32, i32, i32, i32, i32, i32, i32, i32)
declare double @scale(float, double)
declare signext i8 @narrow(i16 zeroext)
declare float @sqrtf(float)
declare double @floor(double) memory(none)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define i32 @on_the_stack(i32 %a, i64 %b, double %c) {
  %d = add i32 %a, 1
  %r = call i32 @many(i32 %a, i64 %b, double %c, i32 1, i32 2, i32 3, i32 4, i32 5, i32 %d, i32 7, i32 %a)
  %s = xor i32 %r, %a
  ret i32 %s
}

define double @floats(double %a, float %b) {
  %r = call double @scale(float %b, double %a)
  %s = fadd double %r, %a
  ret double %s
}

define i32 @extended(i16 %a) {
  %r = call signext i8 @narrow(i16 zeroext %a)
  %s = sext i8 %r to i32
  ret i32 %s
}

define i64 @by_routine(i64 %a, i64 %b) {
  %d = or i64 %b, 1
  %r = urem i64 %a, %d
  ret i64 %r
}

define double @by_instruction(float %a) {
  %root = call float @sqrtf(float %a)
  %wide = fpext float %root to double
  %r = call double @floor(double %wide)
  ret double %r
}

define void @block(ptr noalias %to, ptr noalias %from, i32 %n) {
  %size = and i32 %n, 63
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %size, i1 false)
  ret void
}

define i32 @global(i32 %a) {
  %old = load i32, ptr @counter
  store i32 %a, ptr @counter
  ret i32 %old
}

define <4 x i8> @short_vector(<4 x i8> %a, <4 x i8> %b) {
  %r = sub <4 x i8> %a, %b
  ret <4 x i8> %r
}
