// One loop for each rule of the vectoriser's tail mask and of `hardware-loops`, on Cortex-M55 at -O2.
// The comment above a function names the rules that its loops get, and words of their messages.
#include <arm_mve.h>

#define WHOLE _Pragma("clang loop unroll(disable)")

void report(int);

// mve.mask.preferred; mve.hardware-loop.made
void plain(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] + 1;
}

// mve.mask.preferred
void loads_widen_and_stores_narrow(short *restrict d, const signed char *a, const int *b, int n) {
  for (int i = 0; i < n; i++) d[i] = (a[i] * b[i]) >> 9;
}

// mve.mask.preferred
void gathered(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[3 * i] * 5 + d[i];
}

// mve.mask.no-tail: multiple of 4
void fixed_count(int *restrict d, const int *a) {
  WHOLE for (int i = 0; i < 400; i++) d[i] = a[i] + 1;
}

// mve.mask.no-tail: multiple of 8
void whole_blocks(short *restrict d, const short *a, unsigned blocks) {
  for (unsigned i = 0; i < blocks * 8; i++) d[i] = a[i] + 1;
}

// mve.mask.preferred
void half_blocks(short *restrict d, const short *a, unsigned blocks) {
  for (unsigned i = 0; i < blocks * 4; i++) d[i] = a[i] + 1;
}

// mve.mask.size
__attribute__((cold)) void for_size(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] < 9 ? a[i] + 1 : 3;
}

// mve.mask.short-loop: at most 15 times
void few_rounds(int *restrict d, const int *a) {
  WHOLE for (int i = 0; i < 15; i++) d[i] = a[i] < 9 ? a[i] + 1 : 3;
}

// mve.mask.pragma: vectorize_predicate(disable)
void refused_by_pragma(int *restrict d, const int *a, int n) {
#pragma clang loop vectorize_predicate(disable)
  for (int i = 0; i < n; i++) d[i] = a[i] + 1;
}

// mve.mask.pragma: vectorize_predicate(enable)
void asked_by_pragma(int *restrict d, const int *a, int n) {
#pragma clang loop vectorize_predicate(enable)
  for (int i = 0; i < n; i++) d[i] = a[i] < 9 ? a[i] + 1 : 3;
}

// mve.mask.one-block: at line 64
void guarded_store(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) d[i] = a[i];
}

// mve.mask.live-out: The pointer
int *returns_the_end(int *restrict d, const int *a, const int *end) {
  int n = end - a;
  do *d++ = *a++ + 1;
  while (--n > 0);
  return d;
}

// mve.mask.compare: at line 78 is a comparison
void chosen(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++)
    d[i] = a[i] < 9 ? a[i] + 1 : 3;
}

// mve.mask.compare: is a maximum
void clamped(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] < 0 ? 0 : a[i];
}

// mve.mask.float-compare
void thresholded(float *restrict d, const float *a, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) d[i] = a[i] < 0.5f ? 2 : 3;
}

// mve.mask.float-conversion: `half` to `float`
void from_halves(float *restrict d, const _Float16 *a, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) d[i] = a[i];
}

// mve.mask.extension: `i16` to `i32`
void widened_late(int *restrict d, const unsigned short *a, const unsigned short *b, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] ^ b[i];
}

// mve.mask.truncation: `i32` to `i16`
void narrowed_early(short *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] += a[i] >> 3;
}

// mve.mask.wide-type: 64 bits
long long long_dot(const int *a, const int *b, int n) {
  long long sum = 0;
  for (int i = 0; i < n; i++) sum += (long long)a[i] * b[i];
  return sum;
}

// mve.mask.stride: steps by 2 elements
void pairs(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[2 * i] + a[2 * i + 1];
}

// mve.mask.stride: walks backwards
void reversed(int *restrict d, const int *a, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) d[i] = a[n - i] + 1;
}

// mve.mask.stride: does not move by a fixed step
void looked_up(int *restrict d, const int *table, const int *a, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) d[i] = table[a[i]];
}

// mve.mask.hardware-loop: `sinf`; mve.hardware-loop.call
void sines(float *restrict d, const float *a, int n) {
#pragma clang loop vectorize_width(4)
  for (int i = 0; i < n; i++) d[i] = __builtin_elementwise_sin(a[i]);
}

// mve.mask.early-exit
void two_ends(int *restrict d, int *restrict e, const int *a, unsigned n, unsigned most) {
#pragma clang loop vectorize_predicate(enable) vectorize_width(4)
  for (unsigned i = 0; i < n; i++) {
    d[i] = a[i] + 1;
    if (i >= most) break;
    e[i] = a[i] * 3;
  }
}

// mve.mask.own
void own_mask(int *d, const int *a, int n) {
  for (; n > 0; n -= 4, a += 4, d += 4) vst1q_p(d, vld1q_z(a, vctp32q(n)), vctp32q(n));
}

// mve.mask.intrinsics
void whole_vectors(int *d, const int *a, int vectors) {
  for (; vectors; vectors--, a += 4, d += 4) vst1q(d, vaddq(vld1q(a), 1));
}

// mve.mask.tail-after: after it at line 161
void tail_after(short *d, const short *a, unsigned n) {
  for (unsigned left = n / 8; left; left--, a += 8, d += 8) vst1q(d, vaddq(vld1q(a), 1));
  if (n % 8) vst1q_p(d, vaddq(vld1q(a), 1), vctp16q(n % 8));
}

// mve.hardware-loop.inner-loop: at line 167
void rows(int *restrict d, const int *a, int height, int width) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) d[y * width + x] = a[x] + y;
}

// mve.hardware-loop.call: `report`
void calls(const int *a, int n) {
  for (int i = 0; i < n; i++) report(a[i]);
}

// mve.hardware-loop.call: 64-bit division at line 177 becomes a call of `__aeabi_ldivmod`
void divides(long long *d, long long by, int n) {
  WHOLE for (int i = 0; i < n; i++) d[i] /= by;
}

// mve.hardware-loop.call: `__aeabi_dmul`
__attribute__((target("no-fp64"))) void doubles(double *d, int n) {
  WHOLE for (int i = 0; i < n; i++) d[i] *= 3;
}

// mve.hardware-loop.count: not known on entry
int list_length(void **node) {
  int length = 0;
  WHOLE for (; node; node = *node) length++;
  return length;
}

// mve.hardware-loop.wide-count: 64 bits
void long_count(volatile int *port, unsigned long long n) {
  WHOLE for (unsigned long long i = 0; i < n; i++) *port = 1;
}

// mve.hardware-loop.exit
__attribute__((minsize)) void not_rotated(volatile int *port, unsigned n) {
  for (unsigned i = 0; i < n; i++) *port = i;
}

// mve.hardware-loop.switched-off: no low-overhead branches
__attribute__((target("no-lob"))) void without_the_extension(volatile int *port, unsigned n) {
  WHOLE for (unsigned i = 0; i < n; i++) *port = i;
}
