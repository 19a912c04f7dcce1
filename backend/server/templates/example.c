// clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2
//
// Edit these loops in Source, or paste your own.

void add(int *restrict out, const int *a, const int *b, int n) {
  for (int i = 0; i < n; i++)
    out[i] = a[i] + b[i];
}

float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void halve(float *x, int n) {
  for (int i = 0; i < n; i++)
    x[i] = x[i] * 0.3;
}
