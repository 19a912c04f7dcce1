// Plain loops for clang to vectorise. `n` is at most 40, and each pointer has 3,840 bytes.
#include <stdint.h>

void accumulate(int *restrict a, const short *b, const uint8_t *c, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i] * c[i];
}

int sum_of_magnitudes(const short *a, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] > 0 ? a[i] : -a[i];
  return sum;
}

void clamp(uint8_t *restrict d, const short *s, int n) {
  for (int i = 0; i < n; i++) d[i] = s[i] < 0 ? 0 : s[i] > 255 ? 255 : s[i];
}

void average(uint8_t *d, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) d[i] = (a[i] + b[i] + 1) >> 1;
}

int largest(const int *a, int n) {
  int most = -2147483647;
  for (int i = 0; i < n; i++) most = a[i] > most ? a[i] : most;
  return most;
}

void split_stereo(short *restrict left, short *restrict right, const short *s, int n) {
  for (int i = 0; i < n; i++) left[i] = s[2 * i], right[i] = s[2 * i + 1];
}

void brighten(uint8_t *restrict d, const uint8_t *s, int n) {
  for (int i = 0; i < n; i++) d[3 * i] = s[i] + 3, d[3 * i + 1] = s[i] ^ 0x55, d[3 * i + 2] = s[i] >> 2;
}

void reverse(uint16_t *restrict d, const uint16_t *s, int n) {
  for (int i = 0; i < n; i++) d[i] = s[n - 1 - i];
}

int64_t wide_dot(const int *a, const int *b, int n) {
  uint64_t sum = 0;
  for (int i = 0; i < n; i++) sum += (int64_t)a[i] * b[i];
  return sum;
}

int count_matches(const uint8_t *a, uint8_t wanted, int n) {
  int count = 0;
  for (int i = 0; i < n; i++) count += a[i] == wanted;
  return count;
}

void to_float(float *restrict d, const short *s, float scale, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) d[i] = s[i] * scale + 0.1f;
}

void ramp(unsigned *d, unsigned step, int n) {
  for (int i = 0; i < n; i++) d[i] = (i * step ^ 0x12345678) + __builtin_popcount(d[i]);
}

double weighted(const float *a, const signed char *kind, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) switch (kind[i] & 7) {
    case 0: sum += a[i]; break;
    case 1: sum -= a[i] * 0.3; break;
    case 5: sum = sum < a[i] ? sum / 3 : kind[i]; break;
    default: if (sum > 1e9) return sum;
  }
  return sum;
}

// More words are alive than there are core registers.
unsigned mix(const unsigned *s, int n) {
  unsigned v[16];
#pragma clang loop unroll(full)
  for (int i = 0; i < 16; i++) v[i] = s[i];
  for (; n > 0; n--)
#pragma clang loop unroll(full)
    for (int i = 0; i < 16; i++) v[i] = (v[i] + v[(i + 15) % 16]) * 33 ^ v[(i + 5) % 16] >> 3;
  return v[0] ^ v[7] ^ v[15];
}
