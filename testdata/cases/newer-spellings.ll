; Spellings of LLVM's main branch, which LLVM 22 refuses. The file opens, and printing keeps them.

define float @halve(ptr dead_on_return(8) %scratch, float %x) denormal_fpenv(preservesign) {
  store float %x, ptr %scratch
  %half = fmul float %x, 5.000000e-01
  ret float %half
}
