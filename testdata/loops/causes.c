// clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2
// Right: each loop has the verdict, the rule and the fix in the comment on its line.
float fabsf(float);
int outside(int);
void *memset(void *, int, unsigned);
struct buffer { int *data; int length; };
int g[400], h[400];

float dot(const float *x, const float *y, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) // scalar loops.carried.float-reduction `sum`, fix vectorize(enable)
    sum += x[i] * y[i];
  return sum;
}
float peak(const float *x, int n) {
  float top = 0;
  for (int i = 0; i < n; i++) // scalar loops.carried.float-extreme `top`, fix -ffinite-math-only
    if (x[i] > top) top = x[i];
  return top;
}
int peak_at(const float *x, int n) {
  float top = 0;
  int at = 0;
  for (int i = 0; i < n; i++) // scalar loops.carried.position `top`
    if (x[i] > top) top = x[i], at = i;
  return at;
}
void prefix(int *restrict d, const int *s, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) // scalar loops.carried.recurrence `total`
    d[i] = total += s[i];
}
void look_up(int *d, const int *table, const int *index, int n) {
  for (int i = 0; i < n; i++) // scalar loops.memory.overlap `d` and `table`, fix restrict
    d[i] = table[index[i]];
}
void look_up_fields(struct buffer *to, struct buffer *table, const short *index, int n) {
  int *d = to->data, *t = table->data;
  for (int i = 0; i < n; i++) // scalar loops.memory.overlap `d` and `t`, fix assume_safety
    d[i] = t[index[i]];
}
void histogram(int *bins, const int *index, int n) {
  for (int i = 0; i < n; i++) // scalar loops.memory.may-meet `bins[index[i]]`
    bins[index[i]]++;
}
void clear(struct buffer *b, int *d) {
  for (int i = 0; i < b->length; i++) // scalar loops.memory.overlap `b->length`, fix restrict
    d[i] = i;
}
void ahead(void) {
  for (int i = 0; i < 399; i++) { // scalar loops.memory.dependence `g[i + 1]`, fix at the top
    g[i] *= 3;
    h[i] += g[i + 1];
  }
}
void find(int *restrict d, const int *s, int n) {
  for (int i = 0; i < n; i++) { // scalar loops.body.early-exit `s[i]`
    if (s[i] < 0) break;
    d[i] = s[i];
  }
}
void call(int *restrict d, int n) {
  for (int i = 0; i < n; i++) // scalar loops.body.call `outside`
    d[i] = outside(i);
}
void port(volatile int *p, const int *s, int n) {
  for (int i = 0; i < n; i++) // scalar loops.body.volatile `*p`
    *p = s[i];
}
void third(float *restrict d, const float *s, int n) {
  for (int i = 0; i < n; i++) // scalar loops.body.promoted `double`, fix `0.3f`
    d[i] = (s[i] + 1.5) * (s[i] - 0.3) * s[i] + 2.5;
}
void ratio(int *restrict d, const int *s, int n) {
  for (int i = 0; i < n; i++) // scalar loops.cost.division MVE
    d[i] /= s[i];
}
void zero(int *d, int n) {
  for (int i = 0; i < n; i++) // gone loops.gone.replaced `memset`
    d[i] = 0;
}
int triangle(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) // gone loops.gone.deleted deleted
    sum += i;
  return sum;
}
void kept(int *restrict d, int n) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) // scalar loops.setup.switched-off pragma
    d[i] += i;
}
