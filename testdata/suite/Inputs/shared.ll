define i32 @shared() {
  ret i32 7
}
