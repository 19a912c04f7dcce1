; RUN: llc < %s -mcpu=cortex-a8 -march=thumb
; Averages the green of two rows of pixels and swaps red with blue, in the spelling of LLVM 3.9.
target triple = "thumbv7-apple-ios5.1.0"

define void @blend_rows(i8*, i8*, i8*, i32) nounwind {
  %5 = icmp sgt i32 %3, 0
  br i1 %5, label %6, label %34

; <label>:6
  %7 = phi i8* [ %0, %4 ], [ %30, %6 ]
  %8 = phi i8* [ %1, %4 ], [ %29, %6 ]
  %9 = phi i8* [ %2, %4 ], [ %31, %6 ]
  %10 = phi i32 [ %3, %4 ], [ %32, %6 ]
  %11 = call { <16 x i8>, <16 x i8>, <16 x i8> } @llvm.arm.neon.vld3.v16i8(i8* %7, i32 1)
  %12 = call { <16 x i8>, <16 x i8>, <16 x i8> } @llvm.arm.neon.vld3.v16i8(i8* %8, i32 1)
  %13 = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %11, 0
  %14 = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %11, 1
  %15 = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %11, 2
  %16 = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %12, 1
  %17 = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %12, 2
  %18 = bitcast <16 x i8> %14 to <2 x i64>
  %19 = shufflevector <2 x i64> %18, <2 x i64> undef, <1 x i32> zeroinitializer
  %20 = bitcast <1 x i64> %19 to <8 x i8>
  %21 = zext <8 x i8> %20 to <8 x i16>
  %22 = add <8 x i16> zeroinitializer, %21
  %23 = add <8 x i16> %22, <i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1>
  %24 = call <8 x i8> @llvm.arm.neon.vshiftn.v8i8(<8 x i16> %23, <8 x i16> <i16 -1, i16 -1, i16 -1, i16 -1, i16 -1, i16 -1, i16 -1, i16 -1>)
  %25 = shufflevector <8 x i8> %24, <8 x i8> %24, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %26 = call <16 x i8> @llvm.arm.neon.vhaddu.v16i8(<16 x i8> %25, <16 x i8> %16)
  %27 = add <16 x i8> %17, %17
  call void @llvm.arm.neon.vst3.v16i8(i8* %9, <16 x i8> %15, <16 x i8> %26, <16 x i8> %13, i32 1)
  %28 = sub i32 %10, 1
  %29 = getelementptr inbounds i8, i8* %8, i32 48
  %30 = getelementptr inbounds i8, i8* %7, i32 48
  %31 = getelementptr inbounds i8, i8* %9, i32 48
  %32 = sub i32 %10, 16
  %33 = icmp sgt i32 %32, 0
  br i1 %33, label %6, label %34

; <label>:34
  ret void
}

declare { <16 x i8>, <16 x i8>, <16 x i8> } @llvm.arm.neon.vld3.v16i8(i8*, i32) nounwind readonly
declare void @llvm.arm.neon.vst3.v16i8(i8*, <16 x i8>, <16 x i8>, <16 x i8>, i32) nounwind
declare <8 x i8> @llvm.arm.neon.vshiftn.v8i8(<8 x i16>, <8 x i16>) nounwind readnone
declare <16 x i8> @llvm.arm.neon.vhaddu.v16i8(<16 x i8>, <16 x i8>) nounwind readnone
