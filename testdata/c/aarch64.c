// What AArch64 has and ARM has not, and the ways in which it passes values.
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdatomic.h>

uint32_t absolute_differences(const uint8_t *a, const uint8_t *b, int n) {
  uint16x8_t sum = vdupq_n_u16(0);
  for (; n > 0; n--, a += 16, b += 16) {
    uint8x16_t x = vld1q_u8(a), y = vld1q_u8(b);
    sum = vabal_high_u8(vabal_u8(sum, vget_low_u8(x), vget_low_u8(y)), x, y);
  }
  return vaddlvq_u16(sum);
}

int32_t dot(const int8_t *a, const int8_t *b, int n) {
  int32x4_t sum = vdupq_n_s32(0);
  for (; n > 0; n--, a += 16, b += 16)
    sum = vdotq_laneq_s32(vdotq_s32(sum, vld1q_s8(a), vld1q_s8(b)), vld1q_s8(b), vld1q_s8(a), 2);
  return vaddvq_s32(sum);
}

uint8x16_t translate(const uint8_t *table, uint8x16_t text) {
  uint8x16x4_t low = vld1q_u8_x4(table);
  return vqtbx2q_u8(vqtbl4q_u8(low, text), vld1q_u8_x2(table + 64), text - 64);
}

int16x8_t requantise(int32x4_t a, int32x4_t b, int32x4_t scales) {
  a = vqrdmulhq_laneq_s32(a, scales, 1);
  return vqrshrn_high_n_s32(vqmovn_s32(vrshlq_s32(a, scales)), b, 3);
}

int16_t extremes(int16x8_t a, uint8x16_t b) { return vmaxvq_s16(a) - vminvq_u8(b) + vaddlvq_s8(b); }
int32_t saturated(int32_t a, int16_t b, int16_t c) { return vqadds_s32(a, vqdmullh_s16(b, c)); }

void one_pixel(uint16_t *d, const uint16_t *s) {
  uint16x8x3_t p = vld3q_lane_u16(s + 3, vld3q_dup_u16(s), 5);
  vst3q_lane_u16(d, p, 5);
  vst3q_u16(d + 3, p);
}

void complex_products(double *d, const double *s, int n) {
  for (; n > 0; n--, s += 4, d += 2) {
    float64x2_t a = vld1q_f64(s), b = vld1q_f64(s + 2);
    vst1q_f64(d, vcmlaq_rot90_f64(vcmlaq_f64(vld1q_f64(d), a, b), a, b));
  }
}

float normalise(float32x4_t v, float32x4_t w) {
  float32x4_t square = vfmaq_laneq_f32(v * v, w, v, 3), root = vrsqrteq_f32(square);
  return vaddvq_f32(root * vrsqrtsq_f32(square * root, root)) - vmaxnmvq_f32(w);
}

int32x4_t rounded(float64x2_t a, float32x4_t b) {
  return vcvtnq_s32_f32(vcvt_high_f32_f64(vcvtx_f32_f64(a), a)) - vcvtq_n_s32_f32(b, 4);
}

_Float16 halves(_Float16 a, _Float16 b, int n) { return a < b ? a - b : b / n; }
uint8x16_t cipher(uint8x16_t a, uint8x16_t key) { return vaesmcq_u8(vaeseq_u8(a, key)); }
uint32_t checksum(uint32_t sum, uint64_t data) { return __crc32cd(sum, data); }

unsigned __int128 wide(unsigned __int128 a, uint64_t b, int by) { return (a * b >> (by & 127)) - a; }
long fields(long a, unsigned b, short c) { return (a & ~0xff00L | (b & 0xff) << 8) - (a >> 7) / (c | 1); }
int chained(int a, long b, int c) { return a > 3 && b != c ? -a : ~c; }

long many(int a, long b, char c, long d, int e, long f, long g, long h, short i, long j, double k) {
  return a - b + c * d - e + f - g + h * i - j + (long)k;
}

struct Triple { long a, b, c; };
struct Triple spread(long a, int b) { return (struct Triple){a, b, a - b}; }

extern int counts[64];
int visit(int, double);
int dispatch(unsigned kind, int a, int b) {
  switch (kind) {
  case 0: return a - b;
  case 1: return counts[a & 63];
  case 2: return visit(b, 0.1) + a;
  case 3: return a << (b & 31);
  case 4: return __builtin_clz(a | 1);
  case 5: return counts[b & 63] = a;
  case 6: return a * b;
  case 7: return a < b;
  case 8: return a / 7;
  case 9: return __builtin_popcount(b);
  case 10: return __builtin_bswap32(a);
  case 11: return b % 10;
  case 12: return a & ~b;
  case 13: return a | 0x1234567;
  }
  return -1;
}

int claim(atomic_int *lock, int expected, int owner) {
  atomic_compare_exchange_strong(lock, &expected, owner);
  return atomic_fetch_add(lock + 1, owner) - expected;
}
