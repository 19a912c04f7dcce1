// Loops for comparing the MVE passes with llc. The fixtures in fixtures/mve come from these.
#include <arm_mve.h>

#define EACH(lanes, vctp) \
  for (mve_pred16_t p; n > 0 && (p = vctp(n), 1); n -= lanes, a += lanes, d += lanes)
#define EACH32 EACH(4, vctp32q)
#define EACH16 EACH(8, vctp16q)
#define EACH8 EACH(16, vctp8q)
#define SCALAR _Pragma("clang loop vectorize(disable) unroll(disable)")
#define SCALAR_TAIL _Pragma("clang loop vectorize_predicate(disable) unroll(disable)")
#define UNROLLED _Pragma("unroll")
#define PREDICATED _Pragma("clang loop vectorize_predicate(enable)")

void report(int);

// Plain C, left to the vectoriser.

void add_arrays(int *restrict d, const int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] + b[i];
}

void add_arrays_scalar_tail(int *restrict d, const int *a, const int *b, int n) {
  SCALAR_TAIL for (int i = 0; i < n; i++) d[i] = a[i] + b[i];
}

int dot16(const short *a, const short *b, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += a[i] * b[i];
  return s;
}

void saxpy(float *restrict d, const float *a, float k, int n) {
  for (int i = 0; i < n; i++) d[i] += k * a[i];
}

void brighten(uint8_t *restrict d, const uint8_t *a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] > 215 ? 255 : a[i] + 40;
}

void keep_positive(int *restrict d, const int *a, int n) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) d[i] = a[i];
}

void split_by_sign(int *restrict d, int *restrict e, const int *a, int n) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) d[i] = a[i]; else e[i] = -a[i] * 3;
}

int largest(const int *a, int n) {
  int m = 0;
  PREDICATED for (int i = 0; i < n; i++) m = a[i] > m ? a[i] : m;
  return m;
}

int xor_all(const int *a, int n) {
  int m = 0;
  PREDICATED for (int i = 0; i < n; i++) m ^= a[i];
  return m;
}

void matrix_times_vector(int *restrict d, const short *a, const short *v, int rows, int n) {
  for (int row = 0; row < rows; row++, a += n) {
    int s = 0;
    for (int i = 0; i < n; i++) s += a[i] * v[i];
    d[row] = s;
  }
}

void two_passes(int *restrict d, int *restrict a, int n) {
  for (int i = 0; i < n; i++) d[i] = a[i] * 3;
  for (int i = 0; i < n; i++) a[i] += d[n - 1];
}

void gather(int *restrict d, const int *a, const int *index, int n) {
  for (int i = 0; i < n; i++) d[i] = a[index[i]];
}

void copy_bytes(char *restrict d, const char *restrict a, unsigned n) { __builtin_memcpy(d, a, n); }

// Scalar loops.

void running_sum(int *a, int n) {
  int s = 0;
  SCALAR for (int i = 0; i < n; i++) a[i] = s += a[i];
}

unsigned checksum(const uint8_t *a, unsigned n) {
  unsigned s = 0;
  SCALAR while (n--) s = s * 31 + *a++;
  return s;
}

void report_each(const int *a, int n) {
  SCALAR for (int i = 0; i < n; i++) report(a[i]);
}

long long divide_each(const long long *a, long long k, unsigned n) {
  long long s = 0;
  SCALAR while (n--) s ^= *a++ / k;
  return s;
}

void call_before(int *a, unsigned n) {
  if (!n) return;
  report(0);
  SCALAR do *a++ *= 3; while (--n);
}

void long_body(int *a, unsigned n) {
  SCALAR while (n--) { *a++ += 1; __asm__ volatile(".space 4096"); }
}

void nearly_long_body(int *a, unsigned n) {
  SCALAR while (n--) { *a++ += 1; __asm__ volatile(".space 4000\n\tnop @ padding; nop"); }
}

// Intrinsics.

void scale(int32_t *d, const int32_t *a, int n) {
  EACH32 vst1q_p(d, vmulq(vld1q_z(a, p), 3), p);
}

void scale_whole_store(int32_t *d, const int32_t *a, int n) {
  EACH32 vst1q(d, vmulq(vld1q_z(a, p), 3));
}

void scale_by_twos(int32_t *d, const int32_t *a, int n) {
  EACH(2, vctp32q) vst1q_p(d, vmulq(vld1q_z(a, p), 3), p);
}

void scale_two_counts(int32_t *d, const int32_t *a, int n, int m) {
  EACH32 { vst1q_p(d, vmulq(vld1q_z(a, vctp32q(m)), 3), p); m -= 4; }
}

void scale_fixed_mask(int32_t *d, const int32_t *a, int n, mve_pred16_t mask) {
  EACH32 vst1q_p(d, vmulq(vld1q_z(a, mask), 3), p);
}

void scale_sometimes(int32_t *d, const int32_t *a, const volatile int *on, int n) {
  EACH32 if (*on) vst1q_p(d, vmulq(vld1q_z(a, p), 3), p);
}

void scale_if(int32_t *d, const int32_t *a, const volatile int *on, int n) {
  if (!*on) return;
  EACH32 vst1q_p(d, vmulq(vld1q_z(a, p), 3), p);
}

int32_t total(const int32_t *a, int32_t *d, int n) {
  int32_t s = 0;
  EACH32 s = vaddvaq(s, vld1q_z(a, p));
  return s;
}

int32_t total_plus_one(const int32_t *a, int32_t *d, int n) {
  int32_t s = 0;
  EACH32 s = vaddvaq(s, vaddq(vld1q_z(a, p), 1));
  return s;
}

int32_t total_plus_one_masked(const int32_t *a, int32_t *d, int n) {
  int32_t s = 0;
  EACH32 s = vaddvaq_p(s, vaddq(vld1q_z(a, p), 1), p);
  return s;
}

int32_t smallest(const int32_t *a, int32_t *d, int n) {
  int32_t s = INT32_MAX;
  EACH32 s = vminvq(s, vld1q_z(a, p));
  return s;
}

int32_t smallest_masked(const int32_t *a, int32_t *d, int n) {
  int32_t s = INT32_MAX;
  EACH32 s = vminvq_p(s, vld1q_z(a, p), p);
  return s;
}

void swap_halves(int32_t *d, const int32_t *a, int n) {
  EACH32 vst1q_p(d, vrev64q(vld1q_z(a, p)), p);
}

void swap_halves_masked(int32_t *d, const int32_t *a, int n) {
  EACH32 vst1q_p(d, vrev64q_x(vld1q_z(a, p), p), p);
}

void widen_by_halves(int16_t *d, const int16_t *a, int n) {
  EACH16 { int16x8_t v = vld1q_z(a, p); vst1q_p(d, (int16x8_t)vshllbq(v, 3), p); }
}

void widen_by_words(int32_t *d, const int32_t *a, int n) {
  EACH32 { int16x8_t v = (int16x8_t)vld1q_z(a, p); vst1q_p(d, vshllbq(v, 3), p); }
}

void narrow(int32_t *d, const int32_t *a, int16x8_t low, int n) {
  EACH32 vst1q_p(d, (int32x4_t)vqmovntq(low, vld1q_z(a, p)), p);
}

void narrow_masked(int32_t *d, const int32_t *a, int16x8_t low, int n) {
  EACH32 vst1q_p(d, (int32x4_t)vqmovntq_m(low, vld1q_z(a, p), p), p);
}

int32x4_t lane_totals(const int32_t *a, int32_t *d, int32x4_t s, int n) {
  EACH32 s = vaddq(s, vaddq(vld1q_z(a, p), 1));
  return s;
}

int32x4_t lane_totals_masked(const int32_t *a, int32_t *d, int32x4_t s, int n) {
  EACH32 s = vaddq_m(s, s, vaddq(vld1q_z(a, p), 1), p);
  return s;
}

int32x4_t pass_through(int32_t *d, const int32_t *a, int32x4_t kept, int n) {
  EACH32 vst1q_p(d, vmulq(vld1q_z(a, p), 3), p);
  return kept;
}

int32x4_t negate_often(int32_t *d, const int32_t *a, int32x4_t v, int n) {
  EACH32 { vst1q_p(d, vld1q_z(a, p), p); v = vnegq(v); }
  return v;
}

int32x4_t negate_loaded(int32_t *d, const int32_t *a, const int32_t *first, int n) {
  int32x4_t v = vld1q(first);
  EACH32 { vst1q_p(d, vld1q_z(a, p), p); v = vnegq(v); }
  return v;
}

int32x4_t last_or_default(int32_t *d, const int32_t *a, int32x4_t otherwise, int n) {
  int32x4_t v = otherwise;
  EACH32 { v = vabsq_m(otherwise, vld1q_z(a, p), p); vst1q_p(d, v, p); }
  return v;
}

void default_inside(int32_t *d, const int32_t *a, int32x4_t otherwise, int n) {
  EACH32 vst1q_p(d, vabsq_m(otherwise, vld1q_z(a, p), p), p);
}

float32x4_t last_fused(float *d, const float *a, float32x4_t base, float32x4_t k, int n) {
  float32x4_t v = base;
  EACH32 { v = vfmaq_m(base, vld1q_z(a, p), k, p); vst1q_p(d, v, p); }
  return v;
}

float32x4_t last_sum(float *d, const float *a, float32x4_t base, float32x4_t k, int n) {
  float32x4_t v = base;
  EACH32 { v = vaddq_m(base, vld1q_z(a, p), k, p); vst1q_p(d, v, p); }
  return v;
}

int32x4_t mask_after(int32_t *d, const int32_t *a, int32x4_t x, int32x4_t y, int n) {
  mve_pred16_t p;
  do { p = vctp32q(n); vst1q_p(d, vld1q_z(a, p), p); a += 4; d += 4; } while ((n -= 4) > 0);
  return vpselq(x, y, p);
}

int32x4_t mask_made_again(int32_t *d, const int32_t *a, int32x4_t x, int32x4_t y, int n) {
  int last = (n - 1) % 4 + 1;
  EACH32 vst1q_p(d, vld1q_z(a, p), p);
  return vpselq(x, y, vctp32q(last));
}

int count_vectors_with_match(const uint8_t *a, uint8_t *d, int n) {
  int s = 0;
  EACH8 s += vcmpeqq_m(vld1q_z(a, p), 10, p) != 0;
  return s;
}

int count_matches(const uint8_t *a, uint8_t *d, int n) {
  uint32_t s = 0;
  EACH8 s = vaddvaq_p(s, vdupq_n_u8(1), vcmpeqq_m(vld1q_z(a, p), 10, p));
  return s;
}

void store_above(int32_t *d, const int32_t *a, int32_t floor, int n) {
  EACH32 { int32x4_t v = vld1q_z(a, p); vst1q_p(d, v, vcmpgtq_m(v, floor, p)); }
}

void store_between(int32_t *d, const int32_t *a, int32_t low, int32_t high, int n) {
  EACH32 {
    int32x4_t v = vld1q_z(a, p);
    vst1q_p(d, v, vcmpltq_m(v, high, vcmpgtq_m(v, low, p)));
  }
}

void store_either(int32_t *d, int32_t *e, const int32_t *a, int n) {
  EACH32 {
    int32x4_t v = vld1q_z(a, p);
    mve_pred16_t above = vcmpgtq_m(v, 0, p);
    vst1q_p(d, v, above);
    vst1q_p(e, v, vpnot(above));
    e += 4;
  }
}

void store_both_compared(int32_t *d, int32_t *e, const int32_t *a, int n) {
  EACH32 {
    int32x4_t v = vld1q_z(a, p);
    vst1q_p(d, v, vcmpgtq_m(v, 0, p));
    vst1q_p(e, v, vcmpleq_m(v, 0, p));
    e += 4;
  }
}

void store_far_either(int32_t *d, int32_t *e, const int32_t *a, int n) {
  EACH32 {
    int32x4_t v = vld1q_z(a, p);
    mve_pred16_t above = vcmpgtq_m(v, 0, p);
    UNROLLED for (int i = 0; i < 5; i++) vst1q_p(d + 16 * i, v, above);
    vst1q_p(e, v, vpnot(above));
    e += 4;
  }
}

void fill_past_end(int32_t *d, const int32_t *a, int32x4_t fill, int n) {
  EACH32 vst1q_p(d, vpselq(vld1q_z(a, p), fill, vcmpgtq(vld1q_z(d, p), 0)), p);
}

void clamp(float *d, const float *a, float limit, int n) {
  EACH32 {
    float32x4_t v = vld1q_z(a, p);
    v = vdupq_m(v, limit, vcmpgtq(v, limit));
    vst1q_p(d, vdupq_m(v, -limit, vcmpltq(v, -limit)), p);
  }
}

void polynomial(float *d, const float *a, const float32x4_t *c, int n) {
  float32x4_t k[10];
  UNROLLED for (int i = 0; i < 10; i++) k[i] = c[i];
  EACH32 {
    float32x4_t x = vld1q_z(a, p), y = k[0];
    UNROLLED for (int i = 1; i < 10; i++) y = vfmaq(k[i], y, x);
    vst1q_p(d, y, p);
  }
}

// No loop: only masks and blocks.

void five_stores(int32_t *d, int32x4_t v, int32x4_t limit) {
  mve_pred16_t p = vcmpgtq(v, limit);
  UNROLLED for (int i = 0; i < 5; i++) vst1q_p(d + 8 * i, v, p);
}

void opposite_compares(int32_t *d, int32_t *e, int32x4_t v, int32x4_t limit) {
  vst1q_p(d, v, vcmpgtq(v, limit));
  vst1q_p(e, v, vcmpleq(v, limit));
}

void unrelated_compares(int32_t *d, int32_t *e, int32x4_t v, int32x4_t limit) {
  vst1q_p(d, v, vcmpgtq(v, limit));
  vst1q_p(e, v, vcmpltq(v, limit));
}

void long_else(int32_t *d, int32_t *e, int32x4_t v, int32x4_t limit) {
  mve_pred16_t p = vcmpgtq(v, limit);
  vst1q_p(d, v, p);
  UNROLLED for (int i = 0; i < 4; i++) vst1q_p(e + 8 * i, v, vpnot(p));
}

void opposite_constants(int32_t *d, int32_t *e, int32x4_t v) {
  vst1q_p(d, v, 0x0f0f);
  vst1q_p(e, v, 0xf0f0);
  vst1q_p(d + 4, v, 0x0f0f);
}

void back_and_forth(int32_t *d, int32_t *e, int32x4_t v, int32x4_t limit) {
  mve_pred16_t p = vcmpgtq(v, limit);
  vst1q_p(d, v, p);
  vst1q_p(e, v, vpnot(p));
  vst1q_p(d + 4, limit, p);
  vst1q_p(e + 4, limit, vpnot(p));
}
