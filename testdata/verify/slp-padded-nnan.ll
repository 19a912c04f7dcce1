; opt -passes=slp-vectorizer -slp-vectorize-non-power-of-2 -mcpu=bdver2
; Right: SLP 22 is guilty: the lane that it pads with 1.0 gets `nnan`, so a NaN that was only copied becomes poison.
target triple = "x86_64-unknown-linux-gnu"
define void @scale_one(ptr noalias %to, ptr %from) {
  %second = getelementptr float, ptr %from, i64 1
  %a = load float, ptr %from
  %b = load float, ptr %second
  %scaled = fmul nnan float %a, 3.0
  %next = getelementptr float, ptr %to, i64 1
  store float %scaled, ptr %to
  store float %b, ptr %next
  ret void
}
