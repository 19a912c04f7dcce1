// Floats of several widths, and vectors in groups, make registers overlap. Calls clobber them.

double g(double);
float narrow(float *p, int n, double scale) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += p[i] > 0 ? (float)g(scale) : p[i];
  return sum;
}
void widen(long long *restrict out, short *restrict in, int n, int k) {
  for (int i = 0; i < n; i++) out[i] = (long long)in[i] * k + i;
}
int count(signed char *p, int n, int limit) {
  int found = 0;
  for (int i = 0; i < n; i++) found += p[i] > limit;
  return found;
}
double pick(int which, float a, double b, short c) {
  switch (which) {
  case 0: return a;
  case 1: return g(b) + a;
  case 2: return c * c;
  case 7: return g(a) * g(b);
  default: return b;
  }
}
