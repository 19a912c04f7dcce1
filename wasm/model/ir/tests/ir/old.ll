; Function Attrs: nounwind readonly
define i32 @first(i8* nocapture, { i8, i32 }* byval %s) #0 {
  %2 = bitcast i8* %0 to <2 x i32>*
  %3 = load <2 x i32>, <2 x i32>* %2
  br label %4

; <label>:4:                                      ; preds = %1
  %5 = shufflevector <2 x i32> %3, <2 x i32> <i32 1, i32 1>, <2 x i32> <i32 2, i32 undef>
  %field = getelementptr { i8, i32 }, { i8, i32 }* %s, i32 0, i32 1
  %6 = load i32, i32* %field, align 4
  ret i32 %6
}

attributes #0 = { nounwind readonly }
