// Virtual calls, templates, a lambda, destructors and exceptions, without any header.
void release(void *);
void *acquire(unsigned);
int may_throw(int);

struct Buffer {
  explicit Buffer(unsigned count) : data(static_cast<float *>(acquire(count))), count(count) {}
  ~Buffer() { release(data); }
  float *begin() const { return data; }
  float *end() const { return data + count; }
  float *data;
  unsigned count;
};

template <typename F> static void each(const Buffer &buffer, F visit) {
  for (float &value : buffer)
    visit(value);
}

struct Filter {
  virtual ~Filter();
  virtual float apply(float) const = 0;
};

struct Gain final : Filter {
  float apply(float value) const override;
  float gain, offset;
};

float Gain::apply(float value) const { return value * gain + offset; }

float energy(const Filter &filter, unsigned count) {
  Buffer buffer(count);
  float sum = 0;
  each(buffer, [&](float &value) { sum += filter.apply(value) * value; });
  return sum;
}

void amplify(const Gain &gain, Buffer &buffer) {
  const Gain copy = gain;
  each(buffer, [&](float &value) { value = copy.apply(value); });
}

int guarded(int kind, int value) {
  try {
    switch (kind) {
    case 0: return may_throw(value) + 3;
    case 1: return may_throw(value * 5) ^ value;
    case 2: return may_throw(may_throw(value));
    case 3: return value / 7;
    case 4: return may_throw(-value) * value;
    }
  } catch (int code) {
    return code;
  }
  return 0;
}
