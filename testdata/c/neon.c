// Kernels written with NEON's intrinsics. `n` is at most 40, and each pointer has 3,840 bytes.
#include <arm_neon.h>

void grey(uint8_t *d, const uint8_t *s, int n) {
  for (; n > 0; n--, s += 24, d += 8) {
    uint8x8x3_t p = vld3_u8(s);
    uint16x8_t y = vmull_u8(p.val[0], vdup_n_u8(77));
    y = vmlal_u8(y, p.val[1], vdup_n_u8(150));
    vst1_u8(d, vrshrn_n_u16(vmlal_u8(y, p.val[2], vdup_n_u8(29)), 8));
  }
}

void rotate_channels(uint8_t *d, const uint8_t *s, int n) {
  for (; n > 0; n--, s += 64, d += 64) {
    uint8x16x4_t p = vld4q_u8(s), q = {{p.val[3], p.val[0], p.val[1], p.val[2]}};
    vst4q_u8(d, q);
  }
}

void blend(uint8_t *d, const uint8_t *s, int n) {
  for (; n > 0; n--, s += 32, d += 32) {
    uint8x8x4_t over = vld4_u8(s), under = vld4_u8(d);
    for (int c = 0; c < 4; c++) {
      uint16x8_t t = vmull_u8(under.val[c], vmvn_u8(over.val[3]));
      under.val[c] = vqadd_u8(over.val[c], vraddhn_u16(t, vrshrq_n_u16(t, 8)));
    }
    vst4_u8(d, under);
  }
}

// Eight loads of three Q registers each, all alive at once.
void edges(uint8_t *d, const uint8_t *s, int stride, int n) {
  for (; n > 0; n--, s += 48, d += 48) {
    const uint8_t *mid = s + stride, *low = mid + stride;
    uint8x16x3_t a = vld3q_u8(s), b = vld3q_u8(s + 3), c = vld3q_u8(s + 6), l = vld3q_u8(mid);
    uint8x16x3_t r = vld3q_u8(mid + 6), x = vld3q_u8(low), y = vld3q_u8(low + 3), z = vld3q_u8(low + 6), e;
    for (int i = 0; i < 3; i++) {
      uint8x16_t across = vqaddq_u8(vabdq_u8(l.val[i], r.val[i]), vabdq_u8(b.val[i], y.val[i]));
      e.val[2 - i] = vmaxq_u8(across, vhaddq_u8(vabdq_u8(a.val[i], z.val[i]), vabdq_u8(c.val[i], x.val[i])));
    }
    vst3q_u8(d, e);
  }
}

void transpose(float *m) {
  float32x4x2_t a = vtrnq_f32(vld1q_f32(m), vld1q_f32(m + 4)), b = vtrnq_f32(vld1q_f32(m + 8), vld1q_f32(m + 12));
  vst1q_f32(m, vcombine_f32(vget_low_f32(a.val[0]), vget_low_f32(b.val[0])));
  vst1q_f32(m + 4, vcombine_f32(vget_low_f32(a.val[1]), vget_low_f32(b.val[1])));
  vst1q_f32(m + 8, vcombine_f32(vget_high_f32(a.val[0]), vget_high_f32(b.val[0])));
  vst1q_f32(m + 12, vcombine_f32(vget_high_f32(a.val[1]), vget_high_f32(b.val[1])));
}

void multiply_matrices(float *d, const float *a, const float *b) {
  float32x4x4_t m = vld1q_f32_x4(a);
  for (int i = 0; i < 4; i++) {
    float32x4_t v = vld1q_f32(b + 4 * i), sum = vmulq_lane_f32(m.val[0], vget_low_f32(v), 0);
    sum = vmlaq_lane_f32(sum, m.val[1], vget_low_f32(v), 1);
    sum = vmlaq_lane_f32(sum, m.val[2], vget_high_f32(v), 0);
    vst1q_f32(d + 4 * i, vmlaq_lane_f32(sum, m.val[3], vget_high_f32(v), 1));
  }
}

void fir(int16_t *d, const int16_t *s, const int16_t *taps, int n) {
  int16x4_t k = vld1_s16(taps);
  for (; n > 0; n--, s += 4, d += 4) {
    int16x4_t a = vld1_s16(s), b = vld1_s16(s + 4);
    int32x4_t sum = vqdmull_lane_s16(a, k, 0);
    sum = vqdmlal_lane_s16(sum, vext_s16(a, b, 1), k, 1);
    sum = vqdmlal_lane_s16(sum, vext_s16(a, b, 2), k, 2);
    vst1_s16(d, vqrshrn_n_s32(vqdmlsl_lane_s16(sum, vext_s16(a, b, 3), k, 3), 16));
  }
}

uint64_t sum_of_differences(const uint8_t *a, const uint8_t *b, int stride, int n) {
  uint16x8_t sum = vdupq_n_u16(0);
  for (; n > 0; n--, a += stride, b += stride) sum = vabal_u8(sum, vld1_u8(a), vld1_u8(b));
  uint64x2_t wide = vpaddlq_u32(vpaddlq_u16(sum));
  return vgetq_lane_u64(wide, 0) + vgetq_lane_u64(wide, 1);
}

void complex_product(float *d, const float *a, const float *b, int n) {
  for (; n > 0; n--, a += 8, b += 8, d += 8) {
    float32x4x2_t x = vld2q_f32(a), y = vld2q_f32(b), z;
    z.val[0] = vmlsq_f32(vmulq_f32(x.val[0], y.val[0]), x.val[1], y.val[1]);
    z.val[1] = vmlaq_f32(vmulq_f32(x.val[0], y.val[1]), x.val[1], y.val[0]);
    vst2q_f32(d, z);
  }
}

float32x4_t inverse_root(float32x4_t x, float scale) {
  float32x4_t guess = vrsqrteq_f32(x);
  guess = vmulq_f32(guess, vrsqrtsq_f32(vmulq_f32(x, guess), guess));
  return vbslq_f32(vcgtq_f32(x, vdupq_n_f32(0.3f)), vmulq_n_f32(guess, scale), vdupq_n_f32(1));
}

void substitute(uint8_t *d, const uint8_t *table, int n) {
  uint8x8x4_t low = vld1_u8_x4(table);
  uint8x8x3_t high = vld1_u8_x3(table + 32);
  for (; n > 0; n--, d += 8) {
    uint8x8_t index = vand_u8(vld1_u8(d), vdup_n_u8(63));
    vst1_u8(d, vtbx3_u8(vtbl4_u8(low, index), high, vsub_u8(index, vdup_n_u8(32))));
  }
}

void pack_565(uint16_t *d, const uint8_t *s, int n) {
  for (; n > 0; n--, s += 24, d += 8) {
    uint8x8x3_t p = vld3_u8(s);
    uint16x8_t bits = vsriq_n_u16(vshll_n_u8(p.val[0], 8), vshll_n_u8(p.val[1], 8), 5);
    vst1q_u16(d, vsriq_n_u16(bits, vshll_n_u8(p.val[2], 8), 11));
  }
}

void gather_lanes(int16_t *d, const int16_t *s, int stride) {
  int16x8x3_t p = vld3q_dup_s16(s);
  p = vld3q_lane_s16(s + stride % 64, p, 1);
  int16x8x3_t q = vld3q_lane_s16(s + 9, p, 6);
  vst3q_s16(d, p);
  vst1q_s16_x3(d + 24, q);
  vst3q_lane_s16(d + 48, q, 6);
}

void zip_and_reverse(uint16_t *d, const uint16_t *a, const uint16_t *b) {
  uint16x8x2_t z = vzipq_u16(vld1q_u16(a), vrev64q_u16(vld1q_u16(b)));
  uint16x8x2_t u = vuzpq_u16(vextq_u16(z.val[0], z.val[1], 3), z.val[0]);
  vst1q_u16_x2(d, u);
  vst1q_u16(d + 16, __builtin_shufflevector(z.val[0], u.val[1], 9, 3, 3, 14, 0, 7, 12, 1));
}

int32x4_t many_arguments(int a, int32x2_t b, int32x4_t c, int64_t d, float e, int32x4_t f, int32x4_t g, int32x4_t h, int32x4_t i, short j) {
  int32x4_t sum = vqsubq_s32(vmlaq_lane_s32(c, f, b, 1), vshlq_s32(g, vdupq_n_s32(j % 8)));
  sum = vsetq_lane_s32(a + (int)(d >> 20), vrhaddq_s32(sum, vminq_s32(h, i)), 2);
  return veorq_s32(sum, vcvtq_n_s32_f32(vdupq_n_f32(e), 4));
}

int32_t pick_lane(const int32_t *s, int which) {
  int32_t scratch[400] __attribute__((aligned(16)));
  for (int i = 0; i < 400; i += 4) vst1q_s32(scratch + i, vclsq_s32(vld1q_s32(s + i)));
  int32x4_t v = vld1q_s32(scratch + 4 * (which & 63));
  return v[which & 3] + scratch[399 - (which & 7)];
}
