// Right: on every unit `scale` is vectorised and `smooth` is scalar, though it uses vector registers.
void scale(float *restrict d, const float *s, int n) {
  for (int i = 0; i < n; i++) d[i] = s[i] * 3;
}
float smooth(const float *s, int n) {
  float level = 0;
  for (int i = 0; i < n; i++) level = __builtin_copysignf(level * 0.5f + s[i], s[i]);
  return level;
}
int add(const float *s, float *sum, int n) {
  float total = 0;
  for (int i = 0; i < n; i++) total += s[i] * s[i] * s[i];
  return *sum = total;
}
